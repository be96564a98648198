/* A whole run: detect this Mac, measure a preset, and hand the result over to be sealed, saved,
 * shown and sent. `run`, `watch` and `energy` all come through here. */
#ifndef ANEFLEET_AGENT_RUN_RUN_H
#define ANEFLEET_AGENT_RUN_RUN_H

#include "agent/host/host.h"
#include "agent/measure/fallbacks.h"
#include "agent/run/finish.h"

typedef struct {
    const Preset *preset; /* complete; NULL for the one that suits the chip */
    Protocol protocol;
    bool scheduled; /* started by launchd and not by a person */
    FinishSettings finish;

    /* May be NULL. Called after the scans, with the Mac kept awake and Ctrl-C caught, to measure
     * something more and add members to the payload. The fallbacks know which way works. */
    void (*add)(Fallbacks *fallbacks, const Host *host, JsonWriter *payload, void *context);
    void *context;
} RunRequest;

/* Fails as host_check and finish_run do, or with `interrupted`. After Ctrl-C the scans that
 * had finished are saved, and nothing is asked or sent. */
MUST_CHECK bool run_preset(const RunRequest *request, Error *err);

/* Prints this Mac and the shapes that run_preset would time, and times none. */
MUST_CHECK bool run_print_plan(const RunRequest *request, Error *err);

#endif
