/* A model's structure, its functions' names, and the compute plan. */
#include "tests/virtual-mac/standins/CoreML/classes.h"

// clang-format off
@RECORD(MLCPUComputeDevice)
@end

@RECORD(MLGPUComputeDevice)
@end

@RECORD(MLNeuralEngineComputeDevice)
@end

@RECORD(MLComputePlanDeviceUsage)
OBJECT_GETTER(preferredComputeDevice)
OBJECT_GETTER(supportedComputeDevices)
@end

@RECORD(MLComputePlanCost)
NUMBER_GETTER(double, weight)
@end

@RECORD(MLModelStructureProgram)
OBJECT_GETTER(functions)
@end

@RECORD(MLModelStructureProgramFunction)
OBJECT_GETTER(block)
@end

@RECORD(MLModelStructureProgramBlock)
OBJECT_GETTER(operations)
@end

@RECORD(MLModelStructureProgramOperation)
OBJECT_GETTER(operatorName)
OBJECT_GETTER(outputs)
OBJECT_GETTER(blocks)
@end

@RECORD(MLModelStructureProgramNamedValueType)
OBJECT_GETTER(name)
@end

/* Every model here is a program, so these three have no instances. */
@RECORD(MLModelStructureNeuralNetwork)
OBJECT_GETTER(layers)
@end

@RECORD(MLModelStructureNeuralNetworkLayer)
OBJECT_GETTER(name)
OBJECT_GETTER(type)
@end

@RECORD(MLModelStructurePipeline)
OBJECT_GETTER(subModels)
OBJECT_GETTER(subModelNames)
@end
    // clang-format on

    @interface MLModelStructure : VirtualMLObject
@end

static id field(VirtualMLObject *object, NSString *key)
{
    return [object->fields objectForKey:key];
}

/* The prefix is the operation set that last changed the operation, and some have none. */
static NSString *operator_name(const MilFunction *function, const MilStatement *step)
{
    if (support_equal(step->name, "const") || support_equal(step->name, "identity"))
        return ml_string(step->name);
    bool is_old = support_equal(step->name, "relu") ||
                  support_equal(step->name, "constexpr_affine_dequantize");
    return [NSString stringWithFormat:@"ios%u.%s", is_old ? 16 : function->opset, step->name];
}

static NSArray *operations_of(const MilFunction *function)
{
    NSMutableArray *operations = [NSMutableArray array];
    for (const MilStatement *step = function->statements; step; step = step->next) {
        NSMutableArray *outputs = [NSMutableArray array];
        if (step->result)
            [outputs addObject:ml_make([MLModelStructureProgramNamedValueType class], @"name",
                                       ml_string(step->result->name), nil)];
        [operations addObject:ml_make([MLModelStructureProgramOperation class], @"operatorName",
                                      operator_name(function, step), @"outputs", outputs, @"blocks",
                                      [NSArray array], nil)];
    }
    return operations;
}

static id structure_of(const MilProgram *mil)
{
    NSMutableDictionary *functions = [NSMutableDictionary dictionary];
    for (const MilFunction *function = mil->functions; function; function = function->next) {
        id block = ml_make([MLModelStructureProgramBlock class], @"operations",
                           operations_of(function), nil);
        [functions setObject:ml_make([MLModelStructureProgramFunction class], @"block", block, nil)
                      forKey:ml_string(function->name)];
    }
    return ml_make([MLModelStructure class], @"program",
                   ml_make([MLModelStructureProgram class], @"functions", functions, nil), nil);
}

static id usage_of(Unit preferred, ComputeUnits units)
{
    const Class kinds[UNIT_KINDS] = {[UNIT_ANE] = [MLNeuralEngineComputeDevice class],
                                     [UNIT_GPU] = [MLGPUComputeDevice class],
                                     [UNIT_CPU] = [MLCPUComputeDevice class]};
    NSMutableArray *supported = [NSMutableArray array];
    for (Unit unit = 0; unit < UNIT_KINDS; unit++) {
        if (placement_permits(units, unit))
            [supported addObject:ml_make(kinds[unit], nil)];
    }
    return ml_make([MLComputePlanDeviceUsage class], @"preferredComputeDevice",
                   ml_make(kinds[preferred], nil), @"supportedComputeDevices", supported, nil);
}

/* The elements that an operation reads from its weights or writes. A constant costs nothing. */
static double cost_of(const MilStatement *step)
{
    if (!step->result)
        return 1;
    const MilValue *weight = step->layer.weight;
    const MilValue *largest = weight ? weight : step->result;
    return step->result->is_constant ? 0 : (double)mil_element_count(&largest->type);
}

/* `costs` has an entry for each operation that has a device, by its address. */
static id plan_of(Class kind, const MilProgram *mil, Placement placement, ComputeUnits units)
{
    id structure = structure_of(mil);
    id function = [field(field(structure, @"program"), @"functions")
        objectForKey:ml_string(placement.function->name)];
    const MilStatement *first = placement.function->statements;
    double total = 0;
    for (const MilStatement *step = first; step; step = step->next)
        total += cost_of(step);

    NSMutableDictionary *costs = [NSMutableDictionary dictionary];
    const MilStatement *step = first;
    for (id operation in field(field(function, @"block"), @"operations")) {
        if (cost_of(step) > 0)
            [costs setObject:ml_make([MLComputePlanCost class], @"weight",
                                     ml_number(cost_of(step) / total), nil)
                      forKey:[NSValue valueWithPointer:operation]];
        step = step->next;
    }
    return ml_make(kind, @"modelStructure", structure, @"costs", costs, @"usage",
                   usage_of(placement.unit, units), nil);
}

static NSError *error_of(const EngineError *failure)
{
    NSError *error = nil;
    bridge_report(failure, &error);
    return error;
}

/* `compiled` must be closed in any case. NULL if the model cannot be opened, or else its path. */
static const char *open_model(Compiled *compiled, id url, EngineError *failure)
{
    *compiled = (Compiled){0};
    const char *folder = ml_path(url, failure);
    return folder && compiled_open(compiled, folder, failure) ? folder : NULL;
}

@implementation MLModelStructure

FOLLOWS_PROFILE()
OBJECT_GETTER(program)
OBJECT_GETTER(neuralNetwork)
OBJECT_GETTER(pipeline)

+ (void)loadContentsOfURL:(id)url completionHandler:(void *)block
{
    ACCOUNT_AS("structure");
    Handler *handler = handler_take(block);
    WITH_POOL();
    Compiled compiled;
    EngineError failure;
    if (open_model(&compiled, url, &failure))
        handler_call_later(handler, structure_of(compiled.mil), nil);
    else
        handler_call_now(handler, nil, error_of(&failure));
    compiled_close(&compiled);
}

@end

static void answer_with_plan(Class kind, Handler *handler, const Compiled *compiled,
                             const char *folder, Configuration configuration)
{
    Placement placement;
    EngineError failure;
    if (!placement_prepare(compiled, folder, configuration, "plan", &placement, &failure)) {
        handler_call_later(handler, nil, error_of(&failure));
        return;
    }
    Failure fault = failure_due("plan", &compiled->subject);
    if (fault.effect == EFFECT_HANG || engine_is_busy()) {
        handler_abandon(handler);
    } else if (fault.effect != EFFECT_NONE) {
        error_set(&failure, ERROR_GENERAL, "Failed to construct compute plan, internal failure.");
        engine_fail_as(&failure, fault);
        handler_call_later(handler, nil, error_of(&failure));
    } else {
        handler_call_later(handler, plan_of(kind, compiled->mil, placement, configuration.units),
                           nil);
    }
}

@interface MLComputePlan : VirtualMLObject
@end

static id cost_in(MLComputePlan *plan, id operation)
{
    WITH_POOL();
    return [field(plan, @"costs")
        objectForKey:[NSValue
                         valueWithPointer:ARGUMENT(operation, MLModelStructureProgramOperation)]];
}

@implementation MLComputePlan

FOLLOWS_PROFILE()
OBJECT_GETTER(modelStructure)

+ (void)loadContentsOfURL:(id)url configuration:(id)configuration completionHandler:(void *)block
{
    ACCOUNT_AS("plan");
    Handler *handler = handler_take(block);
    WITH_POOL();
    Compiled compiled;
    EngineError failure;
    const char *folder = open_model(&compiled, url, &failure);
    if (folder)
        answer_with_plan(self, handler, &compiled, folder, ml_configuration(configuration));
    else
        handler_call_now(handler, nil, error_of(&failure));
    compiled_close(&compiled);
}

- (id)computeDeviceUsageForMLProgramOperation:(id)operation
{
    return cost_in(self, operation) ? field(self, @"usage") : nil;
}

- (id)estimatedCostOfMLProgramOperation:(id)operation
{
    return cost_in(self, operation);
}

- (id)computeDeviceUsageForNeuralNetworkLayer:(id)layer
{
    (void)ARGUMENT(layer, MLModelStructureNeuralNetworkLayer);
    return nil;
}

@end

@interface MLModelAsset : VirtualMLObject
@end

@implementation MLModelAsset

FOLLOWS_PROFILE()

+ (id)modelAssetWithURL:(id)url error:(NSError **)error
{
    ACCOUNT_AS("asset");
    Compiled compiled;
    EngineError failure;
    NSMutableArray *names = open_model(&compiled, url, &failure) ? [NSMutableArray array] : nil;
    const MilFunction *function = names && compiled.has_functions ? compiled.mil->functions : NULL;
    for (; function; function = function->next)
        [names addObject:ml_string(function->name)];
    compiled_close(&compiled);
    if (names)
        return ml_make(self, @"names", names, nil);
    bridge_report(&failure, error);
    return nil;
}

- (void)functionNamesWithCompletionHandler:(void *)block
{
    Handler *handler = handler_take(block);
    WITH_POOL();
    handler_call_later(handler, [NSArray arrayWithArray:field(self, @"names")], nil);
}

@end
