/* A program that the private framework runs. */
#include "agent/program/program_ops.h"

static bool open_model(Program *program, const char *folder, Fault *fault)
{
    if (!ane_model_open(&program->model, &program->setup.frameworks->ane, folder, fault))
        return false;
    if (program->model.staged.text[0])
        job_folder(program->setup.job, program->model.staged.text, NULL);
    return true;
}

static void close_model(Program *program)
{
    const Path staged = program->model.staged;

    ane_model_close(&program->model);
    if (staged.text[0])
        job_cleared(program->setup.job, staged.text);
    cJSON_Delete(program->procedures);
    program->procedures = NULL;
}

static bool compile(Program *program, Fault *fault)
{
    return ane_compile(&program->model, fault);
}

static bool load(Program *program, Fault *fault)
{
    return ane_load(&program->model, fault);
}

static bool read_layout(Program *program, Fault *fault)
{
    Error err;

    program_announce(program, "attributes");
    cJSON *attributes = ane_attributes(&program->model);
    const bool ok = tensor_layout_read(&program->layout, attributes, program->setup.function, &err);
    if (ok && !program->procedures)
        program->procedures =
            tensor_layout_procedures(attributes, program->layout.procedure, &program->procedure);
    cJSON_Delete(attributes);
    return ok || fault_from_error(fault, "attributes", &err);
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
static bool find_own_layout(Program *program, Fault *fault)
{
    const Shape shape = program->setup.declared;
    TensorLayout *layout = &program->layout;
    Fault doubt = {0};
    Error err;

    const bool read = read_layout(program, &doubt);
    if (read && !tensor_layout_fits(layout, shape))
        fault_format(&doubt, "attributes", "the tensors are not the ones we declared");
    report_strides(program->setup.job, read ? layout : NULL, &doubt);
    if (!fault_is_set(&doubt))
        return true;
    tensor_layout_free(layout);
    return tensor_layout_assume(layout, shape, &err) || fault_from_error(fault, "attributes", &err);
}

static bool make_request(Program *program, Fault *fault)
{
    const Ane *ane = &program->setup.frameworks->ane;
    const TensorLayout *layout = &program->layout;
    const size_t inputs = layout->inputs.count, count = inputs + layout->outputs.count;
    AneBinding *bindings = calloc(count, sizeof *bindings);

    program_announce(program, "surface");
    program->surfaces = calloc(count, sizeof *program->surfaces);
    bool ok = (bindings && program->surfaces) || fault_no_memory(fault, "surface");
    for (size_t i = 0; ok && i < count; i++) {
        const Tensor *tensor =
            i < inputs ? &layout->inputs.items[i] : &layout->outputs.items[i - inputs];
        bindings[i] = (AneBinding){&program->surfaces[i], tensor->symbol_index};
        ok = surface_new(&program->surfaces[i], &ane->surfaces, tensor->size, fault);
    }
    if (ok) {
        program_announce(program, "request");
        program->request = ane_new_request(ane, bindings, inputs, bindings + inputs, count - inputs,
                                           layout->procedure, fault);
    }
    free(bindings);
    return program->request;
}

static bool bind(Program *program, Fault *fault)
{
    return (program_is_ours(program) ? find_own_layout : read_layout)(program, fault) &&
           make_request(program, fault);
}

static bool visit(const Program *program, TensorSet set, TensorVisitor visitor, Fault *fault)
{
    const Tensors *inputs = &program->layout.inputs;
    const Tensors *tensors = set == TENSORS_IN ? inputs : &program->layout.outputs;
    const Surface *surfaces = program->surfaces + (set == TENSORS_IN ? 0 : inputs->count);
    const SurfaceAccess access = set == TENSORS_OUT ? SURFACE_READ : SURFACE_WRITE;
    TensorView view;

    for (size_t i = 0; i < tensors->count; i++) {
        if (tensors->items[i].is_data && tensor_layout_view(&tensors->items[i], &view)) {
            if (!(view.bytes = surface_lock(&surfaces[i], access, fault)))
                return false;
            visitor.visit(&view, visitor.context);
            surface_unlock(&surfaces[i], access);
        }
    }
    return true;
}

static bool evaluate(Program *program, uint64_t *elapsed_ns, Fault *fault)
{
    return ane_evaluate(&program->model, program->request, elapsed_ns, fault);
}

static bool unload(Program *program, Fault *fault)
{
    const size_t count = program->layout.inputs.count + program->layout.outputs.count;
    const bool ok = ane_unload(&program->model, fault);

    ane_free_request(program->model.ane, program->request);
    for (size_t i = 0; program->surfaces && i < count; i++)
        surface_free(&program->surfaces[i]);
    free(program->surfaces);
    tensor_layout_free(&program->layout);
    program->request = NULL;
    program->surfaces = NULL;
    return ok;
}

static void describe(const Program *program, JsonWriter *json)
{
    program_write_functions(program, program->procedure, program->procedures, json);
}

const ProgramOps program_ane_ops = {
    .open = open_model,
    .close = close_model,
    .compile = compile,
    .load = load,
    .bind = bind,
    .visit = visit,
    .evaluate = evaluate,
    .unload = unload,
    .describe = describe,
};
