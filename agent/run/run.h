/* A whole run: detect this Mac, measure a preset, and have the result sealed, saved, shown and
 * sent. `run`, `watch` and `energy` all come through here. */
#ifndef ANEFLEET_AGENT_RUN_RUN_H
#define ANEFLEET_AGENT_RUN_RUN_H

#include "agent/engine/energy_blocks.h"
#include "agent/preset/preset.h"
#include "agent/program/route.h"
#include "agent/run/finish.h"

typedef struct {
    const Preset *preset; /* complete; NULL for the one that suits the chip */
    Protocol protocol;
    RouteChoice routes;
    FinishSettings finish;
    EnergyPlan energy; /* with any cycles, the first scan is metered after all have been timed */
} RunRequest;

/* Fails as host_check and finish_run do, or with `no_space`, `compiler_busy` or `interrupted`.
 * After Ctrl-C the scans that had finished are saved, and nothing is asked or sent. A busy compiler
 * is no result: the scans before it are a run of their own, unless it is scheduled and so comes
 * again. */
MUST_CHECK bool run_preset(const RunRequest *request, Error *err);

/* Prints this Mac and the shapes that run_preset would time, and times none. */
MUST_CHECK bool run_print_plan(const RunRequest *request, Error *err);

#endif
