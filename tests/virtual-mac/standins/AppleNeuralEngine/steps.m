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

/* GNUstep's own description would lack the domain, the code and the user info. */
@interface VirtualANEError : NSError
@end

@implementation VirtualANEError

- (NSString *)description
{
    NSString *text = [self localizedDescription];
    if ([text hasPrefix:@"Error Domain="]) /* a whole description, from a volunteer's report */
        return text;
    return [NSString
        stringWithFormat:@"Error Domain=%@ Code=%ld \"%@\" UserInfo={NSLocalizedDescription=%@}",
                         [self domain], (long)[self code], text, text];
}

@end

static void require_pool(void)
{
    if (![NSAutoreleasePool currentPool])
        SESSION_CRASH("AppleNeuralEngine was called outside an autorelease pool");
}

id ane_make(Class kind)
{
    require_pool();
    return [[kind alloc] autorelease];
}

id ane_argument(id object, Class kind, const char *name)
{
    bridge_require_alive(object, name);
    if ([object isKindOfClass:kind])
        return object;
    const char *given = object ? object_getClassName(object) : "nil";
    session_finding("the argument `%s` must be %s, not %s", name, class_getName(kind), given);
    [NSException raise:NSInvalidArgumentException format:@"`%s` cannot be %s", name, given];
    return nil;
}

static void raise_for_profile(void)
{
    [NSException raise:NSInternalInconsistencyException format:@"raised by the profile"];
}

bool ane_step_fails(const char *step, const FailureSubject *subject)
{
    Effect effect = failure_at(step, subject).effect;
    if (effect == EFFECT_EXCEPTION)
        raise_for_profile();
    return effect != EFFECT_NONE;
}

static bool report(const EngineError *failure, NSError **error)
{
    if (failure->effect == EFFECT_EXCEPTION)
        raise_for_profile();
    if (!error || failure->effect == EFFECT_SILENT)
        return false;
    /* The text may have been cut inside a character. */
    NSString *text = [NSString stringWithUTF8String:failure->text];
    NSMutableDictionary *info = [NSMutableDictionary dictionary];
    [info setObject:text ? text : @"" forKey:NSLocalizedDescriptionKey];
    if (failure->status)
        [info setObject:[NSNumber numberWithUnsignedInt:failure->status]
                 forKey:@"_ANEErrorUnderlyingStatus"];
    *error = [VirtualANEError errorWithDomain:[NSString stringWithUTF8String:failure->domain]
                                         code:failure->code
                                     userInfo:info];
    return false;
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
    require_pool();
    cJSON *request = cJSON_CreateObject();
    cJSON_AddStringToObject(request, "step", step);
    cJSON_AddStringToObject(request, "route", model->model.subject.route);
    cJSON_AddNumberToObject(request, "qos", qos);
    cJSON_AddItemToObject(request, "options",
                          options_as_json(options ? ARGUMENT(options, NSDictionary) : nil));
    char *key = cJSON_PrintUnformatted(request);
    SharedTally *tally = account_tally(TALLY_REQUEST, key);
    free(key);
    cJSON_Delete(request);
    return tally;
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
           report(&failure, error);
}

bool ane_load(_ANEModel *model, id options, unsigned qos, NSError **error)
{
    ACCOUNT_AS("load");
    account_add(request_tally("load", model, options, qos), 0, 0);
    EngineError failure;
    return engine_load(&model->model, &failure) || report(&failure, error);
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
    return engine_evaluate(&model->model, bound, &failure) || report(&failure, error);
}

bool ane_unload(_ANEModel *model, id options, unsigned qos, NSError **error)
{
    ACCOUNT_AS("unload");
    account_add(request_tally("unload", model, options, qos), 0, 0);
    EngineError failure;
    return engine_unload(&model->model, &failure) || report(&failure, error);
}

void ane_purge(_ANEModel *model)
{
    ACCOUNT_AS("purge");
    cache_purge(model->model.identity);
}

NSDictionary *ane_attributes(_ANEModel *model)
{
    ACCOUNT_AS("attributes");
    require_pool();
    if (!model->model.program || ane_step_fails("attributes", &model->model.subject))
        return [NSDictionary dictionary];
    cJSON *json = program_attributes(model->model.program);
    NSDictionary *attributes = bridge_from_json(json);
    cJSON_Delete(json);
    return attributes;
}
