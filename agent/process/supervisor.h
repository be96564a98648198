/* Running a job (job.h) in a process of its own, under a watchdog.
 *
 * Apple's private frameworks raise exceptions, which end a C program, and its compiler can hang.
 * In a worker either costs one job. Whatever a killed worker leaves, a fresh one purges.
 *
 * Call interrupt_catch first, so that Ctrl-C lets the worker clean up. */
#ifndef ANEFLEET_AGENT_PROCESS_SUPERVISOR_H
#define ANEFLEET_AGENT_PROCESS_SUPERVISOR_H

#include "agent/process/job.h"

enum {
    /* The framework's own calls time out after 30 s, and its error says more than our watchdog. */
    WORKER_PATIENCE_MS = 45000,
    WORKER_SHORT_PATIENCE_MS = 10000,
};

typedef struct {
    const char *job;  /* a JobKind's name */
    const Buf *input; /* JSON; NULL if the job takes none */

    /* How long it may go without a report. ANEFLEET_WATCHDOG_MS overrides this. */
    uint32_t patience_ms;

    /* Hears each report as it comes. May be NULL. */
    void (*listen)(const cJSON *report, void *context);
    void *context;
} WorkerCall;

/* The job's result, for the caller to free with cJSON_Delete. Otherwise NULL, and the job's own
 * fault, or else FAULT_CRASH, FAULT_HANG or FAULT_INTERRUPTED at the step that it last named. */
cJSON *supervisor_run(const WorkerCall *call, Fault *fault);

/* Has a fresh worker purge what an array of "folder" reports names, and deletes those folders. */
void supervisor_clear_folders(const cJSON *folders);

#endif
