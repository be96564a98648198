/* The client route: a model is a folder. */
#include "tests/virtual-mac/engine/cache.h"
#include "tests/virtual-mac/standins/AppleNeuralEngine/classes.h"

@implementation _ANEModel

+ (void)load
{
    bridge_apply_profile(self);
}

+ (id)modelAtURL:(id)url key:(id)key
{
    ACCOUNT_AS("model");
    _ANEModel *made = ane_make(self);
    if (![ARGUMENT(url, NSURL) isFileURL])
        return nil;
    const char *folder = [[url path] UTF8String];
    char *identity = support_format("%s (key %s)", folder, [ARGUMENT(key, NSString) UTF8String]);
    engine_model_init(&made->model, folder, identity, false);
    free(identity);
    return made;
}

- (void)dealloc
{
    engine_model_destroy(&model);
    [lastOptions release];
    [super dealloc];
}

- (id)modelAttributes
{
    return ane_attributes(self);
}

- (uint64_t)state
{
    return model.state;
}

@end

@interface _ANEClient : VirtualANEObject
@end

@implementation _ANEClient

+ (void)load
{
    bridge_apply_profile(self);
}

+ (id)sharedConnection
{
    static _ANEClient *connection;
    if (!connection)
        connection = [self alloc];
    return connection;
}

- (bool)compileModel:(id)model options:(id)options qos:(unsigned)qos error:(NSError **)error
{
    return ane_compile(ARGUMENT(model, _ANEModel), options, qos, error);
}

- (bool)loadModel:(id)model options:(id)options qos:(unsigned)qos error:(NSError **)error
{
    return ane_load(ARGUMENT(model, _ANEModel), options, qos, error);
}

- (bool)unloadModel:(id)model options:(id)options qos:(unsigned)qos error:(NSError **)error
{
    return ane_unload(ARGUMENT(model, _ANEModel), options, qos, error);
}

- (bool)evaluateWithModel:(id)model
                  options:(id)options
                  request:(id)request
                      qos:(unsigned)qos
                    error:(NSError **)error
{
    return ane_evaluate(ARGUMENT(model, _ANEModel), options, request, qos, error);
}

- (bool)doEvaluateDirectWithModel:(id)model
                          options:(id)options
                          request:(id)request
                              qos:(unsigned)qos
                            error:(NSError **)error
{
    return ane_evaluate(ARGUMENT(model, _ANEModel), options, request, qos, error);
}

- (bool)compiledModelExistsFor:(id)model
{
    return cache_has(ARGUMENT(model, _ANEModel)->model.identity);
}

- (void)purgeCompiledModel:(id)model
{
    ane_purge(ARGUMENT(model, _ANEModel));
}

@end
