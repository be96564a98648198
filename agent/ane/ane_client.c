/* The client route: _ANEClient and an _ANEModel that names our folder. It is the route of Anemll's
 * profiler, with its key and its options to the letter. */
#include "agent/ane/ane_route.h"

typedef ObjcId (*SendNew)(ObjcId, ObjcSel, ObjcId url, ObjcId key);
typedef bool (*SendStep)(ObjcId, ObjcSel, ObjcId model, ObjcId options, unsigned qos,
                         ObjcId *error);
typedef bool (*SendEvaluate)(ObjcId, ObjcSel, ObjcId model, ObjcId options, ObjcId request,
                             unsigned qos, ObjcId *error);
typedef void (*SendPurge)(ObjcId, ObjcSel, ObjcId model);

static const Method methods[] = {
    METHOD_CLIENT_SHARED, METHOD_CLIENT_COMPILE, METHOD_CLIENT_LOAD, METHOD_CLIENT_EVALUATE,
    METHOD_CLIENT_UNLOAD, METHOD_CLIENT_PURGE,   METHOD_MODEL_NEW,   METHOD_MODEL_ATTRIBUTES,
};

static ObjcId model_at(const Runtime *runtime, const char *folder)
{
    const Cf *cf = &runtime->cf;
    CfRef url = cf_new_folder_url(cf, folder), key = cf_new_string(cf, "ANE_model");
    ObjcId model = NULL;

    if (url && key)
        model = ((SendNew)runtime->objc_msgSend)(runtime_class(runtime, METHOD_MODEL_NEW),
                                                 runtime->selectors[METHOD_MODEL_NEW], url, key);
    cf_release(cf, url);
    cf_release(cf, key);
    return model;
}

/* The second type is named in freedomtan/ane_pmu_profiler. */
static const char *model_type(const AneModel *model)
{
    const char *folder = model->folder.text;

    return !file_is_in(folder, MODEL_TEXT) && file_is_in(folder, ANE_MODEL_ESPRESSO)
               ? "kANEFModelEspresso"
               : "kANEFModelMIL";
}

static bool open_model(AneModel *model, Fault *fault)
{
    const Runtime *runtime = &model->ane->runtime;
    const Cf *cf = &runtime->cf;
    const CfEntry options[] = {
        {"kANEFModelType", cf_new_string(cf, model_type(model))},
        {"kANEFModelIdentityStrKey", cf_new_string(cf, "kernel_dma_mib_probe")},
    };
    const CfEntry fences = {"kANEFDisableIOFencesUseSharedEventsKey", cf_new_number(cf, 0)};

    model->options = cf_new_dictionary(cf, options, COUNT_OF(options));
    model->evaluate_options = cf_new_dictionary(cf, &fences, 1);

    ObjcId class = runtime_class(runtime, METHOD_CLIENT_SHARED);
    model->client = runtime_retain(runtime, runtime_get(runtime, class, METHOD_CLIENT_SHARED));
    if (!model->client)
        return fault_set(fault, "model", "_ANEClient has no connection to the Neural Engine");
    model->object = runtime_retain(runtime, model_at(runtime, model->folder.text));
    return model->object || fault_set(fault, "model", "_ANEModel gave no model for our folder");
}

static bool send_step(const AneModel *model, Method method, ObjcId *error)
{
    const Runtime *runtime = &model->ane->runtime;

    return ((SendStep)runtime->objc_msgSend)(model->client, runtime->selectors[method],
                                             model->object, model->options, ANE_QOS_DEFAULT, error);
}

static bool evaluate(const AneModel *model, ObjcId request, ObjcId *error)
{
    const Runtime *runtime = &model->ane->runtime;

    return ((SendEvaluate)runtime->objc_msgSend)(
        model->client, runtime->selectors[METHOD_CLIENT_EVALUATE], model->object,
        model->evaluate_options, request, ANE_QOS_USER_INTERACTIVE, error);
}

static void purge(const AneModel *model)
{
    const Runtime *runtime = &model->ane->runtime;

    ((SendPurge)runtime->objc_msgSend)(model->client, runtime->selectors[METHOD_CLIENT_PURGE],
                                       model->object);
}

const AneRouteOps ane_client_ops = {
    .methods = methods,
    .method_count = COUNT_OF(methods),
    .compile = METHOD_CLIENT_COMPILE,
    .load = METHOD_CLIENT_LOAD,
    .unload = METHOD_CLIENT_UNLOAD,
    .attributes = METHOD_MODEL_ATTRIBUTES,
    .open = open_model,
    .step = send_step,
    .evaluate = evaluate,
    .purge = purge,
};
