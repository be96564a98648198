/* CoreML.framework, Apple's public way to run a model: opening it, and compiling a package.
 * docs/core-ml.md has the facts. As with the private framework, only a worker calls it. */
#ifndef ANEFLEET_AGENT_CORE_ML_CORE_ML_H
#define ANEFLEET_AGENT_CORE_ML_CORE_ML_H

#include "agent/darwin/runtime.h"
#include "agent/darwin/system.h"

/* What runs an operation. As a choice of units, the first two also allow the CPU. */
typedef enum { DEVICE_ANE, DEVICE_GPU, DEVICE_CPU, DEVICE_COUNT } Device;

extern const char *const core_ml_device_names[DEVICE_COUNT];

/* It must not move while a model uses it. */
typedef struct {
    System system;
    Runtime runtime;
} CoreMl;

extern const Library core_ml_library;

/* Fails unless the framework can compile a package, and with `to_run` unless it has all the other
 * methods that are not optional. There is nothing to close. */
MUST_CHECK bool core_ml_open(CoreMl *core_ml, bool to_run, Fault *fault);

/* Compiles an .mlpackage into the new folder `compiled`. On its way the result is in the temporary
 * folder, under a name that begins with the package's. */
MUST_CHECK bool core_ml_compile(const CoreMl *core_ml, const char *package, const char *compiled,
                                Fault *fault);

/* Deletes the copies of loaded models that Core ML keeps for a program of our name. */
void core_ml_clear_cache(const CoreMl *core_ml);

#endif
