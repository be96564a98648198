#include "agent/program/program_ops.h"

#include "common/base/text.h"

#define LOAD_PAUSE_NS NS_PER_SECOND

static void set_rest_owed(Job *job, bool owed)
{
    job->rest_owed = owed;
    json_put_bool(job_report(job), "rest", owed);
    job_send(job);
}

void program_announce(const Program *program, const char *step)
{
    job_step(program->setup.job, step, program->setup.arm);
}

static bool pause_for(const Program *program, const char *step, uint64_t duration_ns, Fault *fault)
{
    return job_pause(program->setup.job, &program->setup.frameworks->system, step, duration_ns,
                     fault);
}

bool program_create(Program *program, const ProgramSetup *setup, Fault *fault)
{
    *program = (Program){
        .setup = *setup,
        .ops = setup->frameworks->route == ROUTE_CORE_ML ? &program_core_ml_ops : &program_ane_ops,
    };
    program_announce(program, "files");
    return workspace_create(&program->workspace, setup->job, setup->frameworks, fault);
}

bool program_compile_package(const Program *program, Fault *fault)
{
    const Workspace *workspace = &program->workspace;
    Path compiled;
    Error err;

    if (!path_format(&compiled, &err, "%s/" WORKSPACE_COMPILED, workspace->folder.text))
        return fault_from_error(fault, "files", &err);
    program_announce(program, "package");

    const bool ok = core_ml_compile(&program->setup.frameworks->core_ml, workspace->package.text,
                                    compiled.text, fault);
    file_discard_tree(workspace->package.text);
    return ok;
}

bool program_compile(Program *program, Fault *fault)
{
    Job *job = program->setup.job;

    if (file_exists(program->workspace.package.text) && !program_compile_package(program, fault))
        return false;
    program_announce(program, "model");
    if (!program->ops->open(program, workspace_model(program->workspace.folder.text).text, fault))
        return false;
    if (job->rest_owed) {
        if (!pause_for(program, "rest", PROGRAM_REST_S * NS_PER_SECOND, fault))
            return false;
        set_rest_owed(job, false);
    }
    if (!program->ops->compile)
        return true;
    program_announce(program, "compile");
    if (program->ops->compile(program, fault))
        return true;
    if (text_equal(fault->step, "compile"))
        set_rest_owed(job, true);
    return false;
}

static bool try_load(Program *program, Fault *fault)
{
    program_announce(program, "load");
    program->loaded = program->ops->load(program, fault);
    return program->loaded;
}

static void close_model(Program *program)
{
    program_announce(program, "purge");
    program->ops->close(program);
}

/* The model is opened afresh: an in-memory one writes some of its files only once, and macOS 27
 * checks that they are there. */
static bool load_patiently(Program *program, Fault *fault)
{
    Fault first, later;

    if (try_load(program, &first))
        return true;
    program->load_retries++;
    if (!pause_for(program, "pause", LOAD_PAUSE_NS, fault))
        return false;
    if (try_load(program, &later))
        return true;
    program->load_retries++;
    close_model(program);
    if (program_compile(program, &later) && try_load(program, &later))
        return true;
    *fault = first;
    return false;
}

bool program_load(Program *program, Fault *fault)
{
    return load_patiently(program, fault) && program->ops->bind(program, fault);
}

bool program_visit(const Program *program, TensorSet set, TensorVisitor visitor, Fault *fault)
{
    return program->ops->visit(program, set, visitor, fault);
}

bool program_evaluate(Program *program, uint64_t *elapsed_ns, Fault *fault)
{
    return program->ops->evaluate(program, elapsed_ns, fault);
}

bool program_unload(Program *program, Fault *fault)
{
    if (!program->loaded)
        return true;
    program_announce(program, "unload");
    program->loaded = !program->ops->unload(program, fault);
    return !program->loaded;
}

void program_describe(const Program *program, JsonWriter *json)
{
    program->ops->describe(program, json);
}

void program_write_functions(const Program *program, const char *function, const cJSON *functions,
                             JsonWriter *json)
{
    if (program_is_ours(program))
        return;
    json_put_text(json, "function", function);
    json_put_value(json, "functions", functions);
}

void program_free(Program *program)
{
    Fault ignored;

    if (!program->ops)
        return;
    /* If even this last try fails, the system unloads it when the worker exits. */
    program->loaded = !program_unload(program, &ignored);
    close_model(program);
    workspace_remove(&program->workspace, program->setup.job);
    *program = (Program){0};
}
