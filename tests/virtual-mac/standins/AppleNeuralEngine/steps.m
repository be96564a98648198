/* Between Objective-C and the engine: arguments, errors and the account. */
#include "tests/virtual-mac/engine/cache.h"
#include "tests/virtual-mac/standins/AppleNeuralEngine/classes.h"

@implementation VirtualANEObject

- (id)init
{
    [self release];
    return nil;
}

@end

id ane_make(Class kind)
{
    bridge_require_pool("AppleNeuralEngine");
    return [[kind alloc] autorelease];
}

static cJSON *options_as_json(NSDictionary *options)
{
    cJSON *json = options ? cJSON_CreateObject() : cJSON_CreateNull();
    for (id key in [[options allKeys] sortedArrayUsingSelector:@selector(compare:)]) {
        id value = [options objectForKey:key];
        const char *name = [ARGUMENT(key, NSString) UTF8String];
        if (bridge_is_boolean(value))
            cJSON_AddBoolToObject(json, name, [value boolValue]);
        else if ([value isKindOfClass:[NSNumber class]])
            cJSON_AddNumberToObject(json, name, [value doubleValue]);
        else
            cJSON_AddStringToObject(json, name, [[value description] UTF8String]);
    }
    return json;
}

/* Checks the options, and finds the account's line for calls like this one. */
static SharedTally *request_tally(const char *step, _ANEModel *model, id options, unsigned qos)
{
    bridge_require_pool("AppleNeuralEngine");
    return account_request(step, model->model.subject.route, qos,
                           options_as_json(options ? ARGUMENT(options, NSDictionary) : nil));
}

/* The in-memory class adds the type itself, but only to a dictionary that it was given. */
static const char *text_name(_ANEModel *model, NSDictionary *options)
{
    bool is_mil = model->model.in_memory
                      ? options != nil
                      : [[options objectForKey:@"kANEFModelType"] isEqual:@"kANEFModelMIL"];
    if (!is_mil)
        return NULL;
    id filename = [options objectForKey:@"kANEFNetPlistFilenameKey"];
    return filename ? [ARGUMENT(filename, NSString) UTF8String] : "model.mil";
}

bool ane_compile(_ANEModel *model, id options, unsigned qos, NSError **error)
{
    ACCOUNT_AS("compile");
    account_add(request_tally("compile", model, options, qos), 0, 0);
    EngineError failure;
    return engine_compile(&model->model, text_name(model, options), &failure) ||
           bridge_report(&failure, error);
}

bool ane_load(_ANEModel *model, id options, unsigned qos, NSError **error)
{
    ACCOUNT_AS("load");
    account_add(request_tally("load", model, options, qos), 0, 0);
    EngineError failure;
    return engine_load(&model->model, &failure) || bridge_report(&failure, error);
}

bool ane_evaluate(_ANEModel *model, id options, id request, unsigned qos, NSError **error)
{
    ACCOUNT_AS("evaluate");
    if (!options || options != model->lastOptions || qos != model->lastQoS) {
        model->lastTally = request_tally("evaluate", model, options, qos);
        model->lastQoS = qos;
        ASSIGN(model->lastOptions, options);
    }
    account_add(model->lastTally, 0, 0);
    const Request *bound = &ARGUMENT(request, _ANERequest)->request;
    EngineError failure;
    return engine_evaluate(&model->model, bound, &failure) || bridge_report(&failure, error);
}

bool ane_unload(_ANEModel *model, id options, unsigned qos, NSError **error)
{
    ACCOUNT_AS("unload");
    account_add(request_tally("unload", model, options, qos), 0, 0);
    EngineError failure;
    return engine_unload(&model->model, &failure) || bridge_report(&failure, error);
}

void ane_purge(_ANEModel *model)
{
    ACCOUNT_AS("purge");
    cache_purge(model->model.identity);
}

NSDictionary *ane_attributes(_ANEModel *model)
{
    ACCOUNT_AS("attributes");
    bridge_require_pool("AppleNeuralEngine");
    if (!model->model.program || bridge_step_fails("attributes", &model->model.subject))
        return [NSDictionary dictionary];
    cJSON *json = program_attributes(model->model.program);
    NSDictionary *attributes = bridge_from_json(json);
    cJSON_Delete(json);
    return attributes;
}
