#include "agent/core_ml/plan.h"

#include <string.h>

#include "agent/core_ml/block.h"
#include "agent/model/functions.h"
#include "common/base/text.h"

#define STEP "plan"

/* Of loops within conditions within pipelines. */
enum { MAX_DEPTH = 32 };

typedef void (*SendLoadPlan)(ObjcId, ObjcSel, ObjcId url, ObjcId configuration, Block *handler);
typedef bool (*SendIsKind)(ObjcId, ObjcSel, ObjcId class);

static const char *const device_classes[DEVICE_COUNT] = {
    "MLNeuralEngineComputeDevice", "MLGPUComputeDevice", "MLCPUComputeDevice"};

typedef struct {
    const Runtime *runtime;
    ObjcId object;
    ComputePlan *plan;
} PlanWalk;

/* A method that this macOS lacks gives nothing, as does one sent to nothing. */
static ObjcId part_of(const PlanWalk *walk, ObjcId object, Method method)
{
    return runtime_has(walk->runtime, method) ? runtime_get(walk->runtime, object, method) : NULL;
}

/* An operator's name may have a prefix, as in "ios18.conv". A neural network spells it out. */
static bool is_convolution(const Runtime *runtime, ObjcId name)
{
    Buf text = buf_new(KIB);
    const char *dot = cf_add_text(&runtime->cf, name, &text) ? strrchr(buf_text(&text), '.') : NULL;
    const char *type = dot ? dot + 1 : buf_text(&text);
    const bool found = text_equal(type, "conv") || text_equal(type, "convolution");

    buf_free(&text);
    return found;
}

static void count(const PlanWalk *walk, ObjcId operation, Method usage_of, Method name_of)
{
    const Runtime *runtime = walk->runtime;
    ObjcId usage = runtime_has(runtime, usage_of)
                       ? runtime_get_with(runtime, walk->object, usage_of, operation)
                       : NULL;
    ObjcId device = part_of(walk, usage, METHOD_ML_USAGE_DEVICE);

    for (size_t i = 0; device && i < DEVICE_COUNT; i++) {
        ObjcId class = runtime->objc_getClass(device_classes[i]);
        if (class && ((SendIsKind)runtime->objc_msgSend)(
                         device, runtime->selectors[METHOD_OBJECT_IS_KIND], class)) {
            walk->plan->operations[i]++;
            walk->plan->convolutions[i] +=
                is_convolution(runtime, part_of(walk, operation, name_of));
        }
    }
}

/* NOLINTNEXTLINE(misc-no-recursion): at most MAX_DEPTH deep */
static void walk_block(const PlanWalk *walk, ObjcId block, int depth)
{
    const Cf *cf = &walk->runtime->cf;
    ObjcId operations = part_of(walk, block, METHOD_ML_BLOCK_OPERATIONS);

    for (size_t i = 0; i < cf_count(cf, operations); i++) {
        ObjcId operation = cf_item(cf, operations, i);
        ObjcId blocks = part_of(walk, operation, METHOD_ML_OPERATION_BLOCKS);

        count(walk, operation, METHOD_ML_PLAN_OPERATION, METHOD_ML_OPERATION_NAME);
        for (size_t j = 0; depth < MAX_DEPTH && j < cf_count(cf, blocks); j++)
            walk_block(walk, cf_item(cf, blocks, j), depth + 1);
    }
}

/* A model is a program, a neural network or a pipeline. NOLINTNEXTLINE(misc-no-recursion) */
static void walk_structure(const PlanWalk *walk, ObjcId structure, const char *name, int depth)
{
    const Cf *cf = &walk->runtime->cf;
    ObjcId functions = part_of(walk, part_of(walk, structure, METHOD_ML_STRUCTURE_PROGRAM),
                               METHOD_ML_PROGRAM_FUNCTIONS);
    ObjcId function = runtime_get_named(walk->runtime, functions, METHOD_DICTIONARY_GET, name);
    ObjcId layers = part_of(walk, part_of(walk, structure, METHOD_ML_STRUCTURE_NETWORK),
                            METHOD_ML_NETWORK_LAYERS);
    ObjcId stages = part_of(walk, part_of(walk, structure, METHOD_ML_STRUCTURE_PIPELINE),
                            METHOD_ML_PIPELINE_MODELS);

    walk_block(walk, part_of(walk, function, METHOD_ML_FUNCTION_BLOCK), depth);
    for (size_t i = 0; i < cf_count(cf, layers); i++)
        count(walk, cf_item(cf, layers, i), METHOD_ML_PLAN_LAYER, METHOD_ML_LAYER_TYPE);
    for (size_t i = 0; depth < MAX_DEPTH && i < cf_count(cf, stages); i++)
        walk_structure(walk, cf_item(cf, stages, i), FUNCTIONS_USUAL, depth + 1);
}

static ObjcId load_plan(const MlModel *model, Fault *fault)
{
    const Runtime *runtime = &model->core_ml->runtime;
    Block block;

    if (!runtime_has(runtime, METHOD_ML_PLAN_LOAD)) {
        fault_format(fault, STEP, "it came with macOS 14.4, and this one is older");
        return NULL;
    }
    if (!block_open(&block, model->core_ml, STEP, fault))
        return NULL;
    ((SendLoadPlan)runtime->objc_msgSend)(runtime_class(runtime, METHOD_ML_PLAN_LOAD),
                                          runtime->selectors[METHOD_ML_PLAN_LOAD], model->url,
                                          model->configuration, &block);
    return block_wait(&block, fault);
}

ComputePlan plan_read(const MlModel *model)
{
    const Runtime *runtime = &model->core_ml->runtime;
    void *pool = runtime_push_pool(runtime);
    ComputePlan plan = {0};
    const PlanWalk walk = {runtime, load_plan(model, &plan.fault), &plan};

    walk_structure(&walk, part_of(&walk, walk.object, METHOD_ML_PLAN_STRUCTURE), model->function,
                   0);
    if (walk.object &&
        plan.operations[DEVICE_ANE] + plan.operations[DEVICE_GPU] + plan.operations[DEVICE_CPU] ==
            0)
        fault_format(&plan.fault, STEP, "the plan names no device for any operation");
    runtime_release(runtime, walk.object);
    runtime_pop_pool(runtime, pool);
    return plan;
}

static void write_counts(const uint32_t counts[DEVICE_COUNT], JsonWriter *json, const char *name)
{
    json_open_object(json, name);
    for (size_t i = 0; i < DEVICE_COUNT; i++)
        json_put_uint(json, core_ml_device_names[i], counts[i]);
    json_close(json);
}

void plan_write(const ComputePlan *plan, JsonWriter *json)
{
    json_open_object(json, "plan");
    if (fault_is_set(&plan->fault)) {
        fault_write(&plan->fault, json, "error");
    } else {
        write_counts(plan->operations, json, "operations");
        write_counts(plan->convolutions, json, "convolutions");
    }
    json_close(json);
}
