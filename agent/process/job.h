/* The inside of a worker: a job, and how it reports to its parent (supervisor.h).
 *
 * A report is one line of JSON, an object whose only member names it:
 *
 *     step      {name, arm}       what is about to be tried, in case we do not live to tell
 *     progress  0 to 1
 *     folder    {path, route}     what to purge and delete if we are killed
 *     cleared   path              that is no longer needed
 *     rest      true or false     whether the compiler is owed a rest
 *     strides   an object         what modelAttributes said
 *     result    anything          the answer
 *     fault     a Fault           or why there is none
 *
 * Each report also resets the watchdog. To add a job, define a JobKind and list it in
 * agent/commands/worker.c. */
#ifndef ANEFLEET_AGENT_PROCESS_JOB_H
#define ANEFLEET_AGENT_PROCESS_JOB_H

#include "agent/darwin/fault.h"
#include "agent/darwin/system.h"

enum { JOB_NO_ARM = -1 };

#define JOB_MAX_REPORT (16 * MIB)

typedef struct {
    int fd;
    bool unheard;   /* a report was lost, most likely because the parent is gone */
    bool rest_owed; /* see program_compile */
    Buf line;
    JsonWriter json;
} Job;

typedef struct {
    const char *name;

    /* Sends a "result" report, or fails. It sends the result before it cleans up, so that a crash
     * there loses nothing. */
    bool (*run)(Job *job, const cJSON *input, Fault *fault);
} JobKind;

/* The life of a worker. Fails only if it cannot report. */
MUST_CHECK bool job_main(const JobKind *kind, const cJSON *input, Error *err);

/* Starts a report. Write its one member, then send it. */
JsonWriter *job_report(Job *job);
void job_send(Job *job);

void job_step(Job *job, const char *name, int arm);
void job_progress(Job *job, double share);

/* `route` is NULL for a folder that needs only deleting. */
void job_folder(Job *job, const char *path, const char *route);
void job_cleared(Job *job, const char *path);

/* Fails after Ctrl-C, or once nobody is listening. */
MUST_CHECK bool job_may_go_on(const Job *job, Fault *fault);

/* Pauses for any length of time without alarming the watchdog. Fails as job_may_go_on does. */
MUST_CHECK bool job_pause(Job *job, const System *system, const char *step, uint64_t duration_ns,
                          Fault *fault);

/* The job that the supervisor starts after a killed worker, to purge what that left. */
#define JOB_PURGE "purge"

#endif
