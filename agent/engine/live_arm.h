/* An arm while it is being measured: a program, what it must compute, and its samples. For use in
 * a worker.
 *
 * live_arm_build makes one of our convolutions, whose output is checked. user_model_build makes
 * anyone else's model, which gets a seeded input, and whose first outputs are kept. */
#ifndef ANEFLEET_AGENT_ENGINE_LIVE_ARM_H
#define ANEFLEET_AGENT_ENGINE_LIVE_ARM_H

#include "agent/engine/agreement.h"
#include "agent/engine/output_check.h"
#include "agent/model/half.h"
#include "agent/model/model.h"
#include "agent/program/program.h"

typedef struct {
    Program program;
    bool optional; /* the others go on without it */
    Fault fault;   /* set once it has dropped out */

    /* For our own convolutions. Of anyone else's model there is only the seed. */
    Model model;
    Half *input;
    double *expected;
    OutputCheck check;

    Outputs outputs;
    uint32_t loads;
    uint64_t first_call_ns; /* after the latest load */
    VEC(uint64_t) samples_ns;
} LiveArm;

/* Each of these that fails sets arm->fault. */

/* Writes and compiles the model. A Cin split that is refused is tried with the other slice. The arm
 * must start zeroed, and be freed even after a failure. */
MUST_CHECK bool live_arm_build(LiveArm *arm, const Model *model, ProgramSetup setup);

/* Loads it, fills its input, poisons its output, and evaluates it once. */
MUST_CHECK bool live_arm_load(LiveArm *arm);

/* Evaluates it, and adds the time to its samples. */
MUST_CHECK bool live_arm_time(LiveArm *arm);

/* Checks its output and unloads it. */
MUST_CHECK bool live_arm_unload(LiveArm *arm);

/* Whether to go on after the arm took a step with that outcome. An optional arm that failed drops
 * out, and any other gives `fault` its own. Also fails as job_may_go_on does. */
MUST_CHECK bool live_arm_go_on(LiveArm *arm, bool stepped, const Job *job, Fault *fault);

void live_arm_free(LiveArm *arm);

static inline bool live_arm_is_running(const LiveArm *arm)
{
    return !fault_is_set(&arm->fault);
}

#endif
