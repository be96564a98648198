/* Other people's models: .mlmodelc and .mlpackage folders. They are only ever read. Each arm gets a
 * private copy, since the framework may delete the files that it was given. */
#ifndef ANEFLEET_AGENT_ENGINE_USER_MODEL_H
#define ANEFLEET_AGENT_ENGINE_USER_MODEL_H

#include "agent/engine/live_arm.h"
#include "agent/model/folder.h"

/* Compiling an unlucky model has taken over 200 s, and a killed worker does not stop the system's
 * compiler, so giving up early gains nothing. */
enum { USER_MODEL_PATIENCE_MS = 15 * 60 * 1000 };

typedef struct {
    char *const *paths;
    size_t count;
    const char *function; /* of each model; NULL for its default */
} UserModels;

/* Checks that each is a model of a kind that we can run, and adds up their sizes. Only Core ML runs
 * a pipeline. Fails with `not_found`, `unreadable` or `bad_model`. */
MUST_CHECK bool user_model_inspect(const UserModels *models, bool through_core_ml, uint64_t *bytes,
                                   Error *err);

/* As workspace_prepare. It then tells the user what a compile may cost. */
MUST_CHECK bool user_model_prepare(const System *system, uint64_t bytes, Error *err);

/* Copies a model's folder on a program's behalf. For use in a worker, as is the next. */
MUST_CHECK bool user_model_copy(Program *program, const char *from, const char *to, Fault *fault);

/* As live_arm_build, for the model at `path`. */
MUST_CHECK bool user_model_build(LiveArm *arm, const char *path, uint32_t seed,
                                 const ProgramSetup *setup);

#endif
