#include "agent/engine/live_arm.h"

#include <string.h>

#include "agent/model/pattern.h"
#include "common/base/text.h"

enum { INPUT_SURFACE, OUTPUT_SURFACE };

static bool write_files(const Model *model, const char *folder, Error *err)
{
    Buf text = buf_new(MIB);
    Path path;

    model_add_mil(model, &text);
    const bool ok = buf_check(&text, err) &&
                    path_format(&path, err, "%s/" ANE_MODEL_TEXT, folder) &&
                    file_write(path.text, text.data, text.size, err) &&
                    path_format(&path, err, "%s/" ANE_MODEL_WEIGHTS_FOLDER, folder) &&
                    file_make_folders(path.text, 0755, err) &&
                    path_format(&path, err, "%s/" ANE_MODEL_WEIGHTS, folder) &&
                    model_write_weights(model, path.text, err);
    buf_free(&text);
    return ok;
}

static bool compile(LiveArm *arm, Job *job, const Ane *ane, int index)
{
    Error err;

    if (!program_create(&arm->program, job, ane, index, &arm->fault))
        return false;
    if (!write_files(&arm->model, arm->program.folder.text, &err))
        return fault_from_error(&arm->fault, "files", &err);
    return program_compile(&arm->program, &arm->fault);
}

bool live_arm_build(LiveArm *arm, const Model *model, Job *job, const Ane *ane, int index)
{
    Conv *conv = &arm->model.conv;

    arm->model = *model;
    arm->input = calloc(conv->shape.cin, sizeof *arm->input);
    arm->expected = calloc(conv->shape.cout, sizeof *arm->expected);
    if (!arm->input || !arm->expected)
        return fault_no_memory(&arm->fault, "files");
    pattern_input(conv, model->seed, arm->input);
    pattern_expected(conv, model->seed, arm->expected);
    if (compile(arm, job, ane, index))
        return true;

    /* slice_by_index on an input is sometimes refused: hollance/neural-engine issue 44. */
    if (conv->shape.kind != KIND_SPLIT_CIN || !text_equal(arm->fault.step, "compile"))
        return false;
    program_free(&arm->program);
    arm->fault = (Fault){0};
    conv->slice_by_size = true;
    return compile(arm, job, ane, index);
}

/* Sent before the first evaluation, since they may be what explains a crash or a hang in it. */
static void report_strides(Job *job, const TensorLayout *layout, const Fault *doubt)
{
    JsonWriter *json = job_report(job);

    json_open_object(json, "strides");
    if (layout) {
        tensor_layout_write_tensor(layout->inputs.items, json, "input");
        tensor_layout_write_tensor(layout->outputs.items, json, "output");
    }
    if (fault_is_set(doubt))
        fault_write(doubt, json, "error");
    json_close(json);
    job_send(job);
}

/* If the attributes make no sense we go on with the usual layout, which the check will judge. */
static bool find_layout(LiveArm *arm)
{
    const Shape shape = arm->model.conv.shape;
    TensorLayout *layout = &arm->program.layout;
    Fault doubt = {0};
    Error err;

    const bool read = program_read_layout(&arm->program, NULL, &doubt);
    if (read && !tensor_layout_fits(layout, shape))
        fault_format(&doubt, "attributes", "the tensors are not the ones we declared");
    report_strides(arm->program.job, read ? layout : NULL, &doubt);
    if (!fault_is_set(&doubt))
        return true;
    tensor_layout_free(layout);
    return tensor_layout_assume(layout, shape, &err) ||
           fault_from_error(&arm->fault, "attributes", &err);
}

static bool fill_input(LiveArm *arm)
{
    const Shape shape = arm->model.conv.shape;
    const Surface *surface = &arm->program.surfaces[INPUT_SURFACE];
    uint8_t *bytes = surface_lock(surface, SURFACE_WRITE, &arm->fault);

    if (!bytes)
        return false;
    for (uint32_t i = 0; i < shape.cin * shape.width; i++) {
        const Half half = arm->input[i / shape.width] ^
                          (pattern_column_is_negated(i % shape.width) ? HALF_SIGN : 0);
        memcpy(bytes + tensor_layout_offset(arm->program.layout.inputs.items, i), &half,
               sizeof half);
    }
    surface_unlock(surface, SURFACE_WRITE);
    return true;
}

static bool poison_output(LiveArm *arm)
{
    const Surface *surface = &arm->program.surfaces[OUTPUT_SURFACE];
    uint8_t *bytes = surface_lock(surface, SURFACE_WRITE, &arm->fault);

    if (!bytes)
        return false;
    output_check_poison(bytes, surface->size);
    surface_unlock(surface, SURFACE_WRITE);
    return true;
}

static bool check_output(LiveArm *arm)
{
    const Surface *surface = &arm->program.surfaces[OUTPUT_SURFACE];

    job_step(arm->program.job, "output", arm->program.arm);
    const uint8_t *bytes = surface_lock(surface, SURFACE_READ, &arm->fault);
    if (!bytes)
        return false;
    output_check_compare(&arm->check, bytes, arm->program.layout.outputs.items, arm->expected,
                         arm->model.conv.shape);
    surface_unlock(surface, SURFACE_READ);
    return true;
}

static bool bind(LiveArm *arm)
{
    Program *program = &arm->program;

    if (!arm->expected)
        return program_read_layout(program, arm->procedure, &arm->fault) &&
               program_bind(program, &arm->fault);
    return find_layout(arm) && program_bind(program, &arm->fault) && fill_input(arm) &&
           poison_output(arm);
}

bool live_arm_load(LiveArm *arm)
{
    uint64_t elapsed_ns;

    if (!program_load(&arm->program, &arm->fault) || !bind(arm))
        return false;

    /* Later calls go unreported, so this one shows which arm is to blame for a crash. */
    job_step(arm->program.job, "evaluate", arm->program.arm);
    return program_evaluate(&arm->program, &elapsed_ns, &arm->fault);
}

bool live_arm_unload(LiveArm *arm)
{
    return (!arm->expected || check_output(arm)) && program_unload(&arm->program, &arm->fault);
}

bool live_arm_go_on(LiveArm *arm, bool stepped, const Job *job, Fault *fault)
{
    if (!stepped && !arm->optional) {
        *fault = arm->fault;
        return false;
    }
    if (!stepped)
        program_free(&arm->program);
    return job_may_go_on(job, fault);
}

void live_arm_free(LiveArm *arm)
{
    program_free(&arm->program);
    free(arm->input);
    free(arm->expected);
    vec_free(&arm->samples_ns);
}
