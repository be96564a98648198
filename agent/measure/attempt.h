/* One attempt at a scan: all its arms, on one route and in one dialect, in one worker. */
#ifndef ANEFLEET_AGENT_MEASURE_ATTEMPT_H
#define ANEFLEET_AGENT_MEASURE_ATTEMPT_H

#include "agent/engine/energy_blocks.h"
#include "agent/engine/scan_job.h"
#include "agent/engine/user_model.h"
#include "agent/host/conditions.h"
#include "agent/preset/preset.h"
#include "agent/process/progress.h"

enum { WAY_COUNT = 4 };

/* In the order in which they are tried. */
extern const RouteAndDialect attempt_ways[WAY_COUNT];

typedef struct {
    const PresetScan *scan; /* or NULL, and then the arms are these: */
    UserModels models;

    RouteAndDialect way;
    Protocol protocol;
    EnergyPlan schedule; /* with any cycles, the arms are metered and not timed */
    uint32_t seed;       /* of the weights, the input and the order of the arms */
    bool rest_owed;      /* see program_compile; attempt_run brings it up to date */

    Progress *progress; /* follows the worker; may be NULL */
    bool notes_rests;   /* and says when the compiler is owed a rest */
} Attempt;

/* A compiled model is named in a result by "model", its position. With a schedule, a result also
 * has the "blocks" and "samples" of an energy record. */
typedef struct {
    cJSON *result;  /* an object with a bundle's "arms" and "refused"; NULL if it failed */
    cJSON *strides; /* of the first arm that loaded; may be NULL */
    Fault fault;
    int last_arm; /* that the worker named, or JOB_NO_ARM */
} AttemptOutcome;

AttemptOutcome attempt_run(Attempt *attempt);

/* attempt_run with a progress line of its own, and the conditions meanwhile. Compiled models take
 * the in-memory route if this macOS lacks the other, and attempt->way then says so. */
AttemptOutcome attempt_run_shown(Attempt *attempt, const System *system, const char *stage,
                                 double expected_s, Conditions *conditions);

/* Runs an attempt that has a schedule, with a progress line, and writes a bundle's "energy" under
 * `name`. A failure goes into the record. */
void attempt_run_metered(Attempt *attempt, const System *system, JsonWriter *json,
                         const char *name);

void attempt_free_outcome(AttemptOutcome *outcome);

/* Whether the output of an arm in that result passed its check. If not, `fault` says how. */
bool attempt_arm_passed(const cJSON *arm, Fault *fault);

/* Writes the members "route" and "dialect". */
void attempt_write_way(RouteAndDialect way, JsonWriter *json);

#endif
