#include "agent/fix/compile.h"

#include "agent/engine/user_model.h"
#include "agent/process/interrupt.h"
#include "agent/process/supervisor.h"
#include "common/base/json.h"
#include "common/base/text.h"

static bool run_compile(Job *job, const cJSON *input, Fault *fault)
{
    const char *package = text_or(json_get_text(input, "package"), "");
    const char *compiled = json_get_text(input, "compiled");
    Frameworks frameworks;
    Program program = {0};

    if (!compiled)
        return fault_set(fault, "files", "the job names no folder for its result");
    if (!route_open(&frameworks, ROUTE_CORE_ML, fault))
        return false;

    const ProgramSetup setup = {.job = job, .frameworks = &frameworks, .arm = JOB_NO_ARM};
    const bool ok = program_create(&program, &setup, fault) &&
                    user_model_copy(&program, package, program.workspace.package.text, fault) &&
                    program_compile_package(&program, fault) &&
                    user_model_copy(&program, workspace_model(program.workspace.folder.text).text,
                                    compiled, fault);
    if (ok) {
        json_put_bool(job_report(job), "result", true);
        job_send(job);
    }
    program_free(&program);
    route_close(&frameworks);
    return ok;
}

const JobKind compile_job = {"compile", run_compile};

bool compile_is_possible(const char *package, Error *err)
{
    System system;

    return system_open(&system, err) ||
           error_set(err, "not_a_mac",
                     "%s is a package, which only a Mac can compile. Run this there, or bring the "
                     ".mlmodelc that `xcrun coremlcompiler compile PACKAGE FOLDER` makes",
                     package);
}

static bool run_worker(const char *package, const char *compiled, Error *err)
{
    Buf input = buf_new(MIB);
    JsonWriter json = json_writer(&input, 0);
    const WorkerCall call = {compile_job.name, &input, .patience_ms = USER_MODEL_PATIENCE_MS};
    Fault fault = {0};

    json_open_object(&json, NULL);
    json_put_text(&json, "package", package);
    json_put_text(&json, "compiled", compiled);
    json_close(&json);

    cJSON *result = supervisor_run(&call, &fault);
    const bool ok =
        interrupt_check(err) &&
        (result || error_set(err, "bad_model", "%s was not compiled: the step \"%s\" failed: %s",
                             package, fault.step, fault.text));
    cJSON_Delete(result);
    buf_free(&input);
    return ok;
}

bool compile_package(const char *package, const char *compiled, Error *err)
{
    ModelFolder folder = {0};
    System system;

    const bool ok = system_open(&system, err) && model_folder_list(&folder, package, err) &&
                    workspace_prepare(&system, folder.bytes, 0, err) &&
                    run_worker(package, compiled, err);
    model_folder_free(&folder);
    return ok;
}
