/* Protocol 2: timing arms against each other in mirrored rounds. For use in a worker. */
#ifndef ANEFLEET_AGENT_ENGINE_ROUNDS_H
#define ANEFLEET_AGENT_ENGINE_ROUNDS_H

#include "agent/engine/live_arm.h"
#include "agent/preset/protocol.h"
#include "common/base/rng.h"

/* Gives each of at most PROTOCOL_MAX_ARMS compiled arms rounds x timed samples, and reports
 * progress after each round. An optional arm that fails drops out; any other failure ends it. */
MUST_CHECK bool rounds_run(Job *job, const System *system, LiveArm *arms, size_t count,
                           Protocol protocol, Rng *rng, Fault *fault);

/* Instead of rounds: lets the engine cool, then times every call of one arm from its load on, with
 * no warm-up; and so for each arm. */
MUST_CHECK bool rounds_run_cold(Job *job, const System *system, LiveArm *arms, size_t count,
                                uint32_t calls, Fault *fault);

/* Writes the member "ns": an arm's samples, as one array for each round. */
void rounds_write_samples(const LiveArm *arm, uint32_t per_round, JsonWriter *json);

/* Fills `order` with 0 to count - 1 at random, and then with the same backwards. */
void rounds_shuffle_and_mirror(Rng *rng, uint32_t count, uint32_t *order);

#endif
