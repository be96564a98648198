/* One attempt at a scan: all its arms, on one route and in one dialect, in one worker. */
#ifndef ANEFLEET_AGENT_MEASURE_ATTEMPT_H
#define ANEFLEET_AGENT_MEASURE_ATTEMPT_H

#include "agent/engine/energy_blocks.h"
#include "agent/engine/user_model.h"
#include "agent/host/conditions.h"
#include "agent/measure/ways.h"
#include "agent/preset/preset.h"
#include "agent/process/progress.h"

#define ATTEMPT_BUSY "compiler_busy"

/* An entry for a command's table, to read with cli_choice as a RouteChoice. */
#define OPTION_OF_ROUTE                                                                            \
    {                                                                                              \
        "route", ROUTE_CHOICES, "try only that route to the Neural Engine"                         \
    }

typedef struct {
    const PresetScan *scan; /* or NULL, and then the arms are these: */
    UserModels models;
    RouteChoice routes;

    RouteAndDialect way;
    UnitsList units;
    Protocol protocol;
    EnergyPlan schedule; /* with any cycles, the arms are metered and not timed */
    uint32_t cold_calls; /* with any, the arms are timed as rounds_run_cold does */
    uint32_t seed;       /* of the weights, the input and the order of the arms */
    bool rest_owed;      /* see program_compile; attempt_run brings it up to date */

    Progress *progress; /* follows the worker; may be NULL */
    bool notes_rests;   /* and says when the compiler is owed a rest */
} Attempt;

/* Someone's model is named in a result by "model", the position of its arm. With a schedule, a
 * result also has the "blocks" and "samples" of an energy record. */
typedef struct {
    cJSON *result;  /* an object with a bundle's "arms" and "refused"; NULL if it failed */
    cJSON *strides; /* of the first arm that loaded; may be NULL */
    Fault fault;
    int last_arm; /* that the worker named, or JOB_NO_ARM */
} AttemptOutcome;

AttemptOutcome attempt_run(Attempt *attempt);

size_t attempt_arm_count(const Attempt *attempt);

/* attempt_run with a progress line of its own, and the conditions meanwhile. Other people's models
 * take the first of attempt->routes that this macOS has, and attempt->way then says which. */
AttemptOutcome attempt_run_shown(Attempt *attempt, const System *system, const char *stage,
                                 double expected_s, Conditions *conditions);

/* Runs an attempt that has a schedule, with a progress line, and writes a bundle's "energy" under
 * `name`. A failure goes into the record. It fails, and writes nothing, only with ATTEMPT_BUSY. */
MUST_CHECK bool attempt_run_metered(Attempt *attempt, const System *system, JsonWriter *json,
                                    const char *name, Error *err);

/* Whether a compile or a load never came back. The service takes one at a time, so any other
 * attempt would wait in the same queue. If so, `why` has the code ATTEMPT_BUSY. */
bool attempt_met_busy_compiler(const AttemptOutcome *outcome, Error *why);

/* Whether it failed for want of a library, a class or a method. */
bool attempt_lacked_route(const AttemptOutcome *outcome);

void attempt_free_outcome(AttemptOutcome *outcome);

/* Whether the output of an arm in that result passed its check. If not, `fault` says how. */
bool attempt_arm_passed(const cJSON *arm, Fault *fault);

#endif
