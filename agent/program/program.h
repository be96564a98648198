/* Any model on any route, from its private folder to its purge. For use in a worker.
 *
 *     program_create, then put the model's files in its workspace's folder or package
 *     program_compile
 *     program_load, program_visit, program_evaluate .., program_unload; and again
 *     program_free
 *
 * Each step is reported before it is tried, and so is each folder before it exists. */
#ifndef ANEFLEET_AGENT_PROGRAM_PROGRAM_H
#define ANEFLEET_AGENT_PROGRAM_PROGRAM_H

#include "agent/core_ml/plan.h"
#include "agent/program/tensor_layout.h"
#include "agent/program/workspace.h"

/* sbryngelson/ane-guide advises about this long after a failed compile. */
enum { PROGRAM_REST_S = 15 };

typedef struct {
    Job *job;
    const Frameworks *frameworks;
    int arm;              /* what the reports call it */
    const char *function; /* NULL for the model's default */
    Device units;         /* for ROUTE_CORE_ML */
    Shape declared;       /* of one of our convolutions; 0x0 for anyone else's model */
} ProgramSetup;

typedef struct ProgramOps ProgramOps;

typedef struct {
    ProgramSetup setup;
    const ProgramOps *ops;
    Workspace workspace;
    bool loaded;
    uint32_t load_retries;

    /* On the private routes. The last three are there from a load until its unload. */
    AneModel model;
    cJSON *procedures; /* their names */
    const char *procedure;
    TensorLayout layout;
    Surface *surfaces; /* the layout's inputs and then its outputs, zeroed at first */
    ObjcId request;

    /* Through Core ML. */
    MlModel ml;
    ComputePlan plan;
    bool planned;
} Program;

/* Call program_free even after a failure. */
MUST_CHECK bool program_create(Program *program, const ProgramSetup *setup, Fault *fault);

/* Unloads, purges and deletes. A zeroed Program may be freed too. */
void program_free(Program *program);

/* Reports the step that it is about to take. */
void program_announce(const Program *program, const char *step);

/* Has Core ML compile the package into WORKSPACE_COMPILED. */
MUST_CHECK bool program_compile_package(const Program *program, Fault *fault);

/* Does that if there is a package, and then compiles for the engine.
 *
 * The compiler service can hang if it is asked again too soon after a failure. So a failure sets
 * job->rest_owed, and a compile that finds it set waits first. */
MUST_CHECK bool program_compile(Program *program, Fault *fault);

/* Loads it and makes its inputs and outputs.
 *
 * Other programs share the engine's slots, so a failed load is tried again after a pause. The cache
 * may keep a program that will not load (incoai/splash), so the last try purges and compiles. */
MUST_CHECK bool program_load(Program *program, Fault *fault);

/* States and scalar parameters are not visited, and start as zeros. */
MUST_CHECK bool program_visit(const Program *program, TensorSet set, TensorVisitor visitor,
                              Fault *fault);

MUST_CHECK bool program_evaluate(Program *program, uint64_t *elapsed_ns, Fault *fault);

/* Does nothing if it is not loaded. */
MUST_CHECK bool program_unload(Program *program, Fault *fault);

/* Writes what loading it has shown: "plan" through Core ML, and for anyone else's model "function"
 * and "functions". */
void program_describe(const Program *program, JsonWriter *json);

static inline bool program_is_ours(const Program *program)
{
    return program->setup.declared.cout > 0;
}

#endif
