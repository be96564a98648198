#include "agent/ane/ane.h"

#include <stdlib.h>

#include "agent/ane/ane_route.h"

typedef ObjcId (*SendRequest)(ObjcId, ObjcSel, ObjcId inputs, ObjcId input_indices, ObjcId outputs,
                              ObjcId output_indices, ObjcId statistics, ObjcId procedure);
typedef ObjcId (*SendRequestWithWeights)(ObjcId, ObjcSel, ObjcId inputs, ObjcId input_indices,
                                         ObjcId outputs, ObjcId output_indices, ObjcId weights,
                                         ObjcId statistics, ObjcId procedure);

static const AneRouteOps *const route_ops[ANE_ROUTE_COUNT] = {&ane_client_ops, &ane_in_memory_ops};

const Library ane_library = {
    "AppleNeuralEngine",
    "/System/Library/PrivateFrameworks/AppleNeuralEngine.framework/AppleNeuralEngine",
    NULL,
};

/* The profiler's factory where it exists, else the one that most other projects use. */
static Method request_factory(const Runtime *runtime)
{
    return runtime_has(runtime, METHOD_REQUEST_NEW) ? METHOD_REQUEST_NEW
                                                    : METHOD_REQUEST_NEW_WITH_WEIGHTS;
}

bool ane_open(Ane *ane, AneRoute route, Fault *fault)
{
    Error err;

    ane->ops = route_ops[route];
    if (!system_open(&ane->system, &err) || !runtime_open(&ane->runtime, &err) ||
        !surface_open_kit(&ane->surfaces, &err) || !library_open(&ane_library, NULL, &err))
        return fault_from_error(fault, "libraries", &err);

    const Method shared[] = {METHOD_SURFACE_OBJECT_NEW, request_factory(&ane->runtime)};
    return (runtime_need(&ane->runtime, ane->ops->methods, ane->ops->method_count, &err) &&
            runtime_need(&ane->runtime, shared, COUNT_OF(shared), &err)) ||
           fault_from_error(fault, "classes", &err);
}

bool ane_model_open(AneModel *model, const Ane *ane, const char *folder, Fault *fault)
{
    Error err;

    *model = (AneModel){.ane = ane};
    if (!path_format(&model->folder, &err, "%s", folder))
        return fault_from_error(fault, "model", &err);

    void *pool = runtime_push_pool(&ane->runtime);
    const bool opened = ane->ops->open(model, fault);
    runtime_pop_pool(&ane->runtime, pool);
    return opened &&
           ((model->options && model->evaluate_options) || fault_no_memory(fault, "model"));
}

void ane_model_close(AneModel *model)
{
    if (!model->ane)
        return;

    const Runtime *runtime = &model->ane->runtime;
    void *pool = runtime_push_pool(runtime);
    if (model->object)
        model->ane->ops->purge(model);
    runtime_release(runtime, model->object);
    runtime_release(runtime, model->client);
    cf_release(&runtime->cf, model->options);
    cf_release(&runtime->cf, model->evaluate_options);
    runtime_pop_pool(runtime, pool);
    if (model->staged.text[0])
        file_discard_tree(model->staged.text);
    *model = (AneModel){0};
}

static bool take_step(const AneModel *model, const char *step, Method method, Fault *fault)
{
    const Runtime *runtime = &model->ane->runtime;
    void *pool = runtime_push_pool(runtime);
    ObjcId error = NULL;

    const bool ok =
        model->ane->ops->step(model, method, &error) || runtime_fault(runtime, error, step, fault);
    runtime_pop_pool(runtime, pool);
    return ok;
}

static bool stage(const AneModel *model, Fault *fault)
{
    const AneRouteOps *ops = model->ane->ops;
    Error err;

    return !ops->stage || ops->stage(model, &err) || fault_from_error(fault, "files", &err);
}

bool ane_compile(const AneModel *model, Fault *fault)
{
    return stage(model, fault) && take_step(model, "compile", model->ane->ops->compile, fault);
}

bool ane_load(const AneModel *model, Fault *fault)
{
    return stage(model, fault) && take_step(model, "load", model->ane->ops->load, fault);
}

bool ane_unload(const AneModel *model, Fault *fault)
{
    return take_step(model, "unload", model->ane->ops->unload, fault);
}

cJSON *ane_attributes(const AneModel *model)
{
    const Runtime *runtime = &model->ane->runtime;
    void *pool = runtime_push_pool(runtime);

    ObjcId attributes = runtime_get(runtime, model->object, model->ane->ops->attributes);
    cJSON *tree = cf_to_json(&runtime->cf, attributes);
    runtime_pop_pool(runtime, pool);
    return tree;
}

/* The inputs or the outputs of a request, as two arrays that the caller releases. */
typedef struct {
    CfRef surfaces;
    CfRef indices;
} RequestSide;

static RequestSide new_side(const Runtime *runtime, const AneBinding *bindings, size_t count)
{
    ObjcId class = runtime_class(runtime, METHOD_SURFACE_OBJECT_NEW);
    CfRef *items = calloc(count + 1, sizeof *items);
    RequestSide side = {0};

    if (!items)
        return side;
    for (size_t i = 0; i < count; i++)
        items[i] =
            runtime_retain(runtime, runtime_get_with(runtime, class, METHOD_SURFACE_OBJECT_NEW,
                                                     bindings[i].surface->ref));
    side.surfaces = cf_new_array(&runtime->cf, items, count);
    for (size_t i = 0; i < count; i++)
        items[i] = cf_new_number(&runtime->cf, bindings[i].symbol_index);
    side.indices = cf_new_array(&runtime->cf, items, count);
    free(items);
    return side;
}

static ObjcId send_request(const Runtime *runtime, RequestSide in, RequestSide out,
                           CfRef statistics, CfRef procedure)
{
    const Method factory = request_factory(runtime);
    ObjcId class = runtime_class(runtime, factory);
    ObjcSel selector = runtime->selectors[factory];

    if (!in.surfaces || !in.indices || !out.surfaces || !out.indices || !statistics || !procedure)
        return NULL;
    if (factory == METHOD_REQUEST_NEW)
        return ((SendRequest)runtime->objc_msgSend)(class, selector, in.surfaces, in.indices,
                                                    out.surfaces, out.indices, statistics,
                                                    procedure);
    return ((SendRequestWithWeights)runtime->objc_msgSend)(
        class, selector, in.surfaces, in.indices, out.surfaces, out.indices, NULL, NULL, procedure);
}

ObjcId ane_new_request(const Ane *ane, const AneBinding *inputs, size_t input_count,
                       const AneBinding *outputs, size_t output_count, uint32_t procedure,
                       Fault *fault)
{
    const Runtime *runtime = &ane->runtime;
    const Cf *cf = &runtime->cf;
    void *pool = runtime_push_pool(runtime);
    const RequestSide in = new_side(runtime, inputs, input_count);
    const RequestSide out = new_side(runtime, outputs, output_count);
    CfRef statistics = cf_new_array(cf, NULL, 0), number = cf_new_number(cf, procedure);
    const CfRef owned[] = {in.surfaces, in.indices, out.surfaces, out.indices, statistics, number};

    ObjcId request = runtime_retain(runtime, send_request(runtime, in, out, statistics, number));
    for (size_t i = 0; i < COUNT_OF(owned); i++)
        cf_release(cf, owned[i]);
    runtime_pop_pool(runtime, pool);
    if (!request)
        fault_format(fault, "request", "_ANERequest gave no request for our surfaces");
    return request;
}

void ane_free_request(const Ane *ane, ObjcId request)
{
    void *pool = runtime_push_pool(&ane->runtime);

    runtime_release(&ane->runtime, request);
    runtime_pop_pool(&ane->runtime, pool);
}

bool ane_evaluate(const AneModel *model, ObjcId request, uint64_t *elapsed_ns, Fault *fault)
{
    const Ane *ane = model->ane;
    void *pool = runtime_push_pool(&ane->runtime);
    ObjcId error = NULL;

    const uint64_t start_ns = system_clock_ns(&ane->system, SYSTEM_CLOCK_AWAKE);
    const bool ok = ane->ops->evaluate(model, request, &error);
    *elapsed_ns = system_clock_ns(&ane->system, SYSTEM_CLOCK_AWAKE) - start_ns;

    if (!ok)
        runtime_fault(&ane->runtime, error, "evaluate", fault);
    runtime_pop_pool(&ane->runtime, pool);
    return ok;
}

void ane_write_device_info(const Runtime *runtime, JsonWriter *json)
{
    void *pool = runtime_push_pool(runtime);

    for (Method method = METHOD_DEVICE_HAS_ANE; method <= METHOD_DEVICE_VARIANT; method++) {
        const MethodInfo *info = &runtime_methods[method];
        const char *name = info->selector + 1;
        ObjcId class = runtime_class(runtime, method);

        if (!runtime_has(runtime, method))
            json_put_null(json, name);
        else if (info->types[0] == '@')
            cf_write_json(&runtime->cf, runtime_get(runtime, class, method), json, name);
        else if (info->types[0] == 'B')
            json_put_bool(json, name, runtime_get_number(runtime, class, method));
        else
            json_put_int(json, name, runtime_get_number(runtime, class, method));
    }
    runtime_pop_pool(runtime, pool);
}
