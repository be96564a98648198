#include "agent/engine/program.h"

#include <sodium.h>

#include "common/base/json.h"
#include "common/base/text.h"

#define LOAD_PAUSE_NS NS_PER_SECOND

static void report_folder(Job *job, const char *path, const char *route)
{
    JsonWriter *json = job_report(job);

    json_open_object(json, "folder");
    json_put_text(json, "path", path);
    json_put_text(json, "route", route);
    json_close(json);
    job_send(job);
}

static void report_cleared(Job *job, const char *path)
{
    json_put_text(job_report(job), "cleared", path);
    job_send(job);
}

static void set_rest_owed(Job *job, bool owed)
{
    job->rest_owed = owed;
    json_put_bool(job_report(job), "rest", owed);
    job_send(job);
}

static void announce(const Program *program, const char *step)
{
    job_step(program->job, step, program->arm);
}

bool program_create(Program *program, Job *job, const Ane *ane, int arm, Fault *fault)
{
    uint8_t unique[12];
    char name[2 * sizeof unique + 1];
    Path folder;
    Error err;

    *program = (Program){.job = job, .ane = ane, .arm = arm};
    announce(program, "files");
    randombytes_buf(unique, sizeof unique);
    text_to_hex(name, unique, sizeof unique);
    if (!system_temporary_folder(&ane->system, &folder, &err) ||
        !path_format(&program->folder, &err, "%s/anefleet-%s", folder.text, name))
        return fault_from_error(fault, "files", &err);

    report_folder(job, program->folder.text, ane_route_names[ane->route]);

    /* The usual mode, in case the compiler service needs it. The folder above is private. */
    return file_make_folders(program->folder.text, 0755, &err) ||
           fault_from_error(fault, "files", &err);
}

static bool open_model(Program *program, Fault *fault)
{
    announce(program, "model");
    if (!ane_model_open(&program->model, program->ane, program->folder.text, fault))
        return false;
    if (program->model.staged.text[0])
        report_folder(program->job, program->model.staged.text, NULL);
    return true;
}

bool program_compile(Program *program, Fault *fault)
{
    Job *job = program->job;

    if (!program->model.ane && !open_model(program, fault))
        return false;
    if (job->rest_owed) {
        if (!job_pause(job, &program->ane->system, "rest", PROGRAM_REST_S * NS_PER_SECOND, fault))
            return false;
        set_rest_owed(job, false);
    }
    announce(program, "compile");
    if (ane_compile(&program->model, fault))
        return true;
    if (text_equal(fault->step, "compile"))
        set_rest_owed(job, true);
    return false;
}

static bool try_load(Program *program, Fault *fault)
{
    announce(program, "load");
    program->loaded = ane_load(&program->model, fault);
    return program->loaded;
}

bool program_load(Program *program, Fault *fault)
{
    Fault first, later;

    if (try_load(program, &first))
        return true;
    program->load_retries++;
    if (!job_pause(program->job, &program->ane->system, "pause", LOAD_PAUSE_NS, fault))
        return false;
    if (try_load(program, &later))
        return true;
    program->load_retries++;
    announce(program, "purge");
    ane_purge(&program->model);
    if (program_compile(program, &later) && try_load(program, &later))
        return true;
    *fault = first;
    return false;
}

bool program_read_layout(Program *program, const char *procedure, Fault *fault)
{
    Error err;

    announce(program, "attributes");
    cJSON *attributes = ane_attributes(&program->model);
    const bool ok = tensor_layout_read(&program->layout, attributes, procedure, &err);
    cJSON_Delete(attributes);
    return ok || fault_from_error(fault, "attributes", &err);
}

bool program_bind(Program *program, Fault *fault)
{
    const TensorLayout *layout = &program->layout;
    const size_t inputs = layout->inputs.count, count = inputs + layout->outputs.count;
    AneBinding *bindings = calloc(count, sizeof *bindings);

    announce(program, "surface");
    program->surfaces = calloc(count, sizeof *program->surfaces);
    bool ok = (bindings && program->surfaces) || fault_no_memory(fault, "surface");
    for (size_t i = 0; ok && i < count; i++) {
        const Tensor *tensor =
            i < inputs ? &layout->inputs.items[i] : &layout->outputs.items[i - inputs];
        bindings[i] = (AneBinding){&program->surfaces[i], tensor->symbol_index};
        ok = surface_new(&program->surfaces[i], &program->ane->surfaces, tensor->size, fault);
    }
    if (ok) {
        announce(program, "request");
        program->request = ane_new_request(program->ane, bindings, inputs, bindings + inputs,
                                           count - inputs, layout->procedure, fault);
    }
    free(bindings);
    return program->request;
}

static void unbind(Program *program)
{
    const size_t count = program->layout.inputs.count + program->layout.outputs.count;

    ane_free_request(program->ane, program->request);
    for (size_t i = 0; program->surfaces && i < count; i++)
        surface_free(&program->surfaces[i]);
    free(program->surfaces);
    tensor_layout_free(&program->layout);
    program->request = NULL;
    program->surfaces = NULL;
}

bool program_unload(Program *program, Fault *fault)
{
    if (!program->loaded)
        return true;
    announce(program, "unload");
    program->loaded = !ane_unload(&program->model, fault);
    unbind(program);
    return !program->loaded;
}

void program_free(Program *program)
{
    const Path staged = program->model.staged;
    Fault ignored;

    if (!program->job)
        return;
    /* If even this last try fails, the system unloads it when the worker exits. */
    program->loaded = !program_unload(program, &ignored);
    announce(program, "purge");
    ane_model_close(&program->model);
    if (staged.text[0])
        report_cleared(program->job, staged.text);
    if (program->folder.text[0]) {
        file_discard_tree(program->folder.text);
        if (!file_exists(program->folder.text))
            report_cleared(program->job, program->folder.text);
    }
    *program = (Program){0};
}

static bool purge_folders(Job *job, const cJSON *folders, Fault *fault)
{
    const cJSON *folder;

    cJSON_ArrayForEach(folder, folders) {
        const char *path = json_get_text(folder, "path");
        const int route =
            text_index(json_get_text(folder, "route"), ane_route_names, ANE_ROUTE_COUNT);
        AneModel model;
        Ane ane;

        if (!path || route < 0)
            continue;
        job_step(job, "purge", JOB_NO_ARM);
        if (!ane_open(&ane, (AneRoute)route, fault))
            return false;
        /* A folder that cannot be opened was never compiled, and closing is what purges. */
        if (!ane_model_open(&model, &ane, path, fault))
            *fault = (Fault){0};
        ane_model_close(&model);
    }
    json_put_bool(job_report(job), "result", true);
    job_send(job);
    return true;
}

const JobKind program_purge_job = {JOB_PURGE, purge_folders};
