/* Other people's compiled models: .mlmodelc folders. They are only ever read. The engine gets a
 * private copy, since the framework may delete the files that it was given. */
#ifndef ANEFLEET_AGENT_ENGINE_USER_MODEL_H
#define ANEFLEET_AGENT_ENGINE_USER_MODEL_H

#include "agent/engine/live_arm.h"

/* Compiling an unlucky model has taken over 200 s, and a killed worker does not stop the system's
 * compiler, so giving up early gains nothing. */
enum { USER_MODEL_PATIENCE_MS = 15 * 60 * 1000 };

typedef struct {
    char *const *paths;
    size_t count;
    const char *function; /* of each model; NULL for its first */
} UserModels;

/* Checks that each is a compiled model of a kind that we can run, and adds up their sizes. Fails
 * with `not_found`, `unreadable` or `bad_model`. */
MUST_CHECK bool user_model_inspect(const UserModels *models, uint64_t *bytes, Error *err);

/* Fails with `no_space` unless the disk has room to compile that much. Otherwise it tells the user
 * what a compile may cost. */
MUST_CHECK bool user_model_prepare(const System *system, uint64_t bytes, Error *err);

/* As live_arm_build, for the model at `path`. For use in a worker. */
MUST_CHECK bool user_model_build(LiveArm *arm, const char *path, Job *job, const Ane *ane,
                                 int index);

#endif
