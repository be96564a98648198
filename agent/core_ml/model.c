#include "agent/core_ml/model.h"

#include "agent/core_ml/block.h"
#include "agent/core_ml/features.h"
#include "agent/model/functions.h"
#include "common/base/json.h"
#include "common/base/text.h"

typedef ObjcId (*SendAsset)(ObjcId, ObjcSel, ObjcId url, ObjcId *error);
typedef ObjcId (*SendLoad)(ObjcId, ObjcSel, ObjcId url, ObjcId configuration, ObjcId *error);
typedef void (*SendUnits)(ObjcId, ObjcSel, int64_t units);
typedef ObjcId (*SendPredict)(ObjcId, ObjcSel, ObjcId inputs, ObjcId options, ObjcId *error);
typedef ObjcId (*SendPredictWithState)(ObjcId, ObjcSel, ObjcId inputs, ObjcId state, ObjcId options,
                                       ObjcId *error);

/* MLComputeUnits. */
static const int64_t compute_units[DEVICE_COUNT] = {
    [DEVICE_ANE] = 3, [DEVICE_GPU] = 1, [DEVICE_CPU] = 0};

/* Leaves the list NULL for an ordinary model, and for every model before macOS 15. If there is no
 * list, the load will say what is wrong with the model. */
static void list_functions(MlModel *model)
{
    static const Method needed[] = {METHOD_ML_ASSET_NEW, METHOD_ML_ASSET_FUNCTIONS,
                                    METHOD_ML_SET_FUNCTION};
    const Runtime *runtime = &model->core_ml->runtime;
    ObjcId asset = NULL, error = NULL;
    Block block;
    Error absent;
    Fault ignored;

    if (runtime_need(runtime, needed, COUNT_OF(needed), &absent))
        asset = ((SendAsset)runtime->objc_msgSend)(runtime_class(runtime, METHOD_ML_ASSET_NEW),
                                                   runtime->selectors[METHOD_ML_ASSET_NEW],
                                                   model->url, &error);
    if (!asset || !block_open(&block, model->core_ml, "model", &ignored))
        return;
    runtime_set(runtime, asset, METHOD_ML_ASSET_FUNCTIONS, &block);

    ObjcId names = block_wait(&block, &ignored);
    if (cf_count(&runtime->cf, names) > 0)
        model->functions = cf_to_json(&runtime->cf, names);
    runtime_release(runtime, names);
}

/* Only a private method names the default function. Without it we choose one, so as to know. */
static bool choose_function(MlModel *model, const char *wanted, Fault *fault)
{
    const Runtime *runtime = &model->core_ml->runtime;
    Error err;

    list_functions(model);

    const bool several = model->functions;
    if (!several)
        model->functions = cJSON_CreateStringArray((const char *[]){FUNCTIONS_USUAL}, 1);
    if (wanted && !functions_need(model->functions, wanted, &err))
        return fault_from_error(fault, "model", &err);
    if (!wanted && !(several && runtime_has(runtime, METHOD_ML_FUNCTION)))
        wanted = cJSON_GetStringValue(cJSON_GetArrayItem(model->functions, 0));
    text_copy(model->function, sizeof model->function, wanted);
    if (!several || !wanted)
        return true;

    CfRef name = cf_new_string(&runtime->cf, wanted);
    runtime_set(runtime, model->configuration, METHOD_ML_SET_FUNCTION, name);
    cf_release(&runtime->cf, name);
    return name || fault_no_memory(fault, "model");
}

bool ml_model_open(MlModel *model, const CoreMl *core_ml, const char *folder, Device units,
                   const char *function, Fault *fault)
{
    const Runtime *runtime = &core_ml->runtime;
    void *pool = runtime_push_pool(runtime);

    *model = (MlModel){
        .core_ml = core_ml,
        .url = cf_new_folder_url(&runtime->cf, folder),
        .configuration = runtime_new(runtime, METHOD_ML_SET_UNITS),
    };
    bool ok = (model->url && model->configuration) || fault_no_memory(fault, "model");
    if (ok)
        ((SendUnits)runtime->objc_msgSend)(
            model->configuration, runtime->selectors[METHOD_ML_SET_UNITS], compute_units[units]);
    ok = ok && choose_function(model, function, fault);
    runtime_pop_pool(runtime, pool);
    return ok;
}

void ml_model_close(MlModel *model)
{
    if (!model->core_ml)
        return;

    const Runtime *runtime = &model->core_ml->runtime;
    void *pool = runtime_push_pool(runtime);
    runtime_release(runtime, model->configuration);
    cf_release(&runtime->cf, model->url);
    runtime_pop_pool(runtime, pool);
    cJSON_Delete(model->functions);
    *model = (MlModel){0};
}

static ObjcId described(const MlModel *model, Method part)
{
    const Runtime *runtime = &model->core_ml->runtime;

    return runtime_has(runtime, part)
               ? runtime_get(runtime, runtime_get(runtime, model->object, METHOD_ML_DESCRIPTION),
                             part)
               : NULL;
}

bool ml_model_load(MlModel *model, Fault *fault)
{
    const Runtime *runtime = &model->core_ml->runtime;
    void *pool = runtime_push_pool(runtime);
    ObjcId error = NULL;

    model->object = runtime_retain(
        runtime, ((SendLoad)runtime->objc_msgSend)(runtime_class(runtime, METHOD_ML_LOAD),
                                                   runtime->selectors[METHOD_ML_LOAD], model->url,
                                                   model->configuration, &error));
    if (!model->object) {
        runtime_fault(runtime, error, "load", fault);
    } else if (!model->function[0]) {
        cJSON *name = cf_to_json(&runtime->cf, described(model, METHOD_ML_FUNCTION));
        text_copy(model->function, sizeof model->function,
                  text_or(cJSON_GetStringValue(name), FUNCTIONS_USUAL));
        cJSON_Delete(name);
    }
    runtime_pop_pool(runtime, pool);
    return model->object;
}

void ml_model_unload(MlModel *model)
{
    const Runtime *runtime = &model->core_ml->runtime;
    ObjcId *const owned[] = {&model->outputs,  &model->state,  &model->options,
                             &model->backings, &model->inputs, &model->object};
    void *pool = runtime_push_pool(runtime);

    for (size_t i = 0; i < COUNT_OF(owned); i++) {
        runtime_release(runtime, *owned[i]);
        *owned[i] = NULL;
    }
    runtime_pop_pool(runtime, pool);
}

static bool back_outputs(MlModel *model, Fault *fault)
{
    const Runtime *runtime = &model->core_ml->runtime;
    ObjcId descriptions = described(model, METHOD_ML_OUTPUTS);

    if (!(model->backings = features_new(runtime, descriptions, fault)))
        return false;

    CfRef arrays = features_new_backings(runtime, descriptions, model->backings);
    if (!arrays)
        return fault_set(fault, "features", "the outputs are not the ones we declared");
    runtime_set(runtime, model->options, METHOD_ML_SET_BACKINGS, arrays);
    cf_release(&runtime->cf, arrays);
    return true;
}

static bool make_state(MlModel *model, Fault *fault)
{
    static const Method needed[] = {METHOD_ML_NEW_STATE, METHOD_ML_PREDICT_WITH_STATE};
    const Runtime *runtime = &model->core_ml->runtime;
    ObjcId names = runtime_get(runtime, described(model, METHOD_ML_STATES), METHOD_DICTIONARY_KEYS);
    Error err;

    if (cf_count(&runtime->cf, names) == 0)
        return true;
    if (!runtime_need(runtime, needed, COUNT_OF(needed), &err))
        return fault_from_error(fault, "features", &err);
    model->state = runtime_get(runtime, model->object, METHOD_ML_NEW_STATE);
    return model->state || fault_set(fault, "features", "Core ML gave no state for the model");
}

bool ml_model_bind(MlModel *model, bool backed, Fault *fault)
{
    const Runtime *runtime = &model->core_ml->runtime;
    void *pool = runtime_push_pool(runtime);

    model->options = runtime_new(runtime, METHOD_ML_SET_BACKINGS);
    model->inputs = features_new(runtime, described(model, METHOD_ML_INPUTS), fault);

    const bool ok = model->inputs && (model->options || fault_no_memory(fault, "features")) &&
                    (!backed || back_outputs(model, fault)) && make_state(model, fault);
    runtime_pop_pool(runtime, pool);
    return ok;
}

/* A backing is only a proposal, so outputs are read from what the prediction returned. */
bool ml_model_visit(const MlModel *model, TensorSet set, TensorVisitor visitor, Fault *fault)
{
    const Runtime *runtime = &model->core_ml->runtime;
    ObjcId provider = set == TENSORS_IN    ? model->inputs
                      : set == TENSORS_OUT ? model->outputs
                                           : model->backings;
    void *pool = runtime_push_pool(runtime);

    const bool ok = features_visit(
        runtime, described(model, set == TENSORS_IN ? METHOD_ML_INPUTS : METHOD_ML_OUTPUTS),
        provider, set, visitor, fault);
    runtime_pop_pool(runtime, pool);
    return ok;
}

static ObjcId send_prediction(const MlModel *model, ObjcId *error)
{
    const Runtime *runtime = &model->core_ml->runtime;

    if (model->state)
        return ((SendPredictWithState)runtime->objc_msgSend)(
            model->object, runtime->selectors[METHOD_ML_PREDICT_WITH_STATE], model->inputs,
            model->state, model->options, error);
    return ((SendPredict)runtime->objc_msgSend)(
        model->object, runtime->selectors[METHOD_ML_PREDICT], model->inputs, model->options, error);
}

bool ml_model_predict(MlModel *model, uint64_t *elapsed_ns, Fault *fault)
{
    const CoreMl *core_ml = model->core_ml;
    const Runtime *runtime = &core_ml->runtime;
    void *pool = runtime_push_pool(runtime);
    ObjcId error = NULL;

    runtime_release(runtime, model->outputs);

    const uint64_t start_ns = system_clock_ns(&core_ml->system, SYSTEM_CLOCK_AWAKE);
    ObjcId outputs = send_prediction(model, &error);
    *elapsed_ns = system_clock_ns(&core_ml->system, SYSTEM_CLOCK_AWAKE) - start_ns;

    model->outputs = runtime_retain(runtime, outputs);
    if (!outputs)
        runtime_fault(runtime, error, "evaluate", fault);
    runtime_pop_pool(runtime, pool);
    return outputs;
}
