/* Any model on the Neural Engine, from its private folder to its purge. For use in a worker.
 *
 *     program_create, then put the model's files in program.folder
 *     program_compile
 *     program_load, fill program.layout, program_bind, program_evaluate .., program_unload; again
 *     program_free
 *
 * Each step is reported before it is tried, and so is each folder before it exists. */
#ifndef ANEFLEET_AGENT_ENGINE_PROGRAM_H
#define ANEFLEET_AGENT_ENGINE_PROGRAM_H

#include "agent/darwin/ane.h"
#include "agent/engine/tensor_layout.h"
#include "agent/process/job.h"

/* sbryngelson/ane-guide advises about this long after a failed compile. */
enum { PROGRAM_REST_S = 15 };

typedef struct {
    Job *job;
    const Ane *ane;
    int arm; /* what the reports call it */
    Path folder;
    AneModel model;
    bool loaded;
    uint32_t load_retries;

    /* From a load until its unload. */
    TensorLayout layout;
    Surface *surfaces; /* the layout's inputs and then its outputs, zeroed at first */
    ObjcId request;
} Program;

/* Makes an empty folder whose name was never used before: the system's cache goes by path alone.
 * Call program_free even after a failure. */
MUST_CHECK bool program_create(Program *program, Job *job, const Ane *ane, int arm, Fault *fault);

/* Unloads, purges and deletes. A zeroed Program may be freed too. */
void program_free(Program *program);

/* The compiler service can hang if it is asked again too soon after a failure. So a failure sets
 * job->rest_owed, and a compile that finds it set waits first. */
MUST_CHECK bool program_compile(Program *program, Fault *fault);

/* Other programs share the engine's slots, so a failed load is tried again after a pause. The cache
 * may keep a program that will not load (incoai/splash), so the last try purges and compiles. */
MUST_CHECK bool program_load(Program *program, Fault *fault);

/* Fills the layout from the loaded model, as tensor_layout_read does. */
MUST_CHECK bool program_read_layout(Program *program, const char *procedure, Fault *fault);

/* Makes the surfaces and the request that the layout calls for. */
MUST_CHECK bool program_bind(Program *program, Fault *fault);

static inline MUST_CHECK bool program_evaluate(const Program *program, uint64_t *elapsed_ns,
                                               Fault *fault)
{
    return ane_evaluate(&program->model, program->request, elapsed_ns, fault);
}

/* Does nothing if it is not loaded. */
MUST_CHECK bool program_unload(Program *program, Fault *fault);

/* Purges the programs of a killed worker. Its input lists that worker's "folder" reports. */
extern const JobKind program_purge_job;

#endif
