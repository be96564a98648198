/* Compiling, loading and predicting. */
#include "tests/virtual-mac/core/vclock.h"
#include "tests/virtual-mac/standins/CoreML/classes.h"

enum { HEIGHT = 2, WIDTH = 3 };

@interface MLModel : VirtualMLObject {
  @public
    Loaded loaded;
}
@end

/* A loaded model is of a private subclass. */
@interface MLDelegateModel : MLModel
@end

@implementation MLDelegateModel
@end

/* Its fields are an array for each state. */
@interface MLState : VirtualMLObject {
  @public
    const MLModel *maker; /* only compared */
}
@end

@implementation MLState
FOLLOWS_PROFILE()
@end

static void require_unlocked(const CVPixelBuffer *buffer, const Feature *feature)
{
    if (buffer && buffer->image.surface.read_locks + buffer->image.surface.write_locks > 0)
        SESSION_CRASH("the pixel buffer for %s is locked during a prediction",
                      feature->value->name);
}

static bool bind_array(Feature *feature, MLMultiArray *given, EngineError *failure)
{
    if (![given isKindOfClass:[MLMultiArray class]] ||
        !array_has_shape(&given->array, &feature->shape))
        return error_set(failure, ERROR_FEATURE_TYPE,
                         "%s needs a multi-array of the shape and data type in its description.",
                         feature->value->name);
    require_unlocked(given->pixels, feature);
    feature->array = &given->array;
    return true;
}

static bool bind_image(Feature *feature, CVPixelBuffer *given, EngineError *failure)
{
    if (!given || given->image.format != feature->pixel_format ||
        given->image.surface.width != feature->shape.dims[WIDTH] ||
        given->image.surface.height != feature->shape.dims[HEIGHT])
        return error_set(failure, ERROR_FEATURE_TYPE,
                         "%s needs an image of the size and pixel format in its description.",
                         feature->value->name);
    require_unlocked(given, feature);
    feature->image = &given->image;
    return true;
}

static bool bind_input(Feature *feature, MLFeatureValue *given, EngineError *failure)
{
    if (!given)
        return error_set(failure, ERROR_GENERAL, "Feature %s is required but not specified.",
                         feature->value->name);
    if (feature->pixel_format)
        return bind_image(feature, [given->fields objectForKey:@"imageBufferValue"], failure);
    return bind_array(feature, [given->fields objectForKey:@"multiArrayValue"], failure);
}

/* Returns the array that the output will be in, or nil. */
static MLMultiArray *bind_output(const Loaded *loaded, Feature *feature, id backing,
                                 EngineError *failure)
{
    if (backing && !bind_array(feature, backing, failure))
        return nil;
    if (backing && cJSON_IsTrue(support_member(session_part("core_ml"), "uses_backings")))
        return backing;
    MLMultiArray *made = ml_array(&feature->shape, loaded_row_alignment(loaded));
    feature->array = &made->array;
    return made;
}

static bool bind_state(const MLModel *model, Feature *feature, MLState *state, EngineError *failure)
{
    if (!state || state->maker != model)
        return error_set(failure, ERROR_GENERAL, "The input feature for %s must be an MLState.",
                         feature->value->name);
    return bind_array(feature, [state->fields objectForKey:ml_string(feature->value->name)],
                      failure);
}

static id predict(MLModel *model, id features, MLState *state, id options, NSError **error)
{
    ACCOUNT_AS("predict");
    uint64_t started_ns = vclock_uptime_ns();
    VirtualMLFeatureProvider *outputs = ml_make([VirtualMLFeatureProvider class], nil);
    NSDictionary *inputs = ARGUMENT(features, VirtualMLFeatureProvider)->fields;
    NSDictionary *backings =
        [ARGUMENT(options, MLPredictionOptions)->fields objectForKey:@"outputBackings"];
    Loaded *loaded = &model->loaded;
    EngineError failure;
    bool is_bound = true;
    for (size_t i = 0; is_bound && i < loaded->feature_count; i++) {
        Feature *feature = &loaded->features[i];
        NSString *name = ml_string(feature->value->name);
        if (feature->role == FEATURE_INPUT) {
            is_bound = bind_input(feature, [inputs objectForKey:name], &failure);
        } else if (feature->role == FEATURE_STATE) {
            is_bound = bind_state(model, feature, state, &failure);
        } else {
            id array = bind_output(loaded, feature, [backings objectForKey:name], &failure);
            is_bound = array != nil;
            [outputs->fields setObject:ml_array_value(array) forKey:name];
        }
    }
    if (is_bound && loaded_predict(loaded, started_ns, &failure))
        return outputs;
    bridge_report(&failure, error);
    return nil;
}

@implementation MLModel

FOLLOWS_PROFILE()

+ (id)compileModelAtURL:(id)url error:(NSError **)error
{
    ACCOUNT_AS("package");
    EngineError failure;
    const char *package = ml_path(url, &failure);
    char *folder = package ? compiled_make(package, &failure) : NULL;
    if (!folder) {
        bridge_report(&failure, error);
        return nil;
    }
    NSURL *compiled = [NSURL fileURLWithPath:ml_string(folder) isDirectory:YES];
    free(folder);
    return compiled;
}

+ (id)modelWithContentsOfURL:(id)url configuration:(id)configuration error:(NSError **)error
{
    ACCOUNT_AS("core_ml_load");
    MLModel *made = ml_make([MLDelegateModel class], nil);
    EngineError failure;
    const char *folder = ml_path(url, &failure);
    if (folder && loaded_open(&made->loaded, folder, ml_configuration(configuration), &failure))
        return made;
    bridge_report(&failure, error);
    return nil;
}

- (void)dealloc
{
    loaded_close(&loaded);
    [super dealloc];
}

- (id)modelDescription
{
    if (![fields objectForKey:@"modelDescription"])
        [fields setObject:ml_description(&loaded) forKey:@"modelDescription"];
    return [fields objectForKey:@"modelDescription"];
}

- (id)newState
{
    WITH_POOL();
    MLState *state = ml_make([MLState class], nil);
    state->maker = self;
    for (size_t i = 0; i < loaded.feature_count; i++) {
        const Feature *feature = &loaded.features[i];
        if (feature->role != FEATURE_STATE)
            continue;
        MLMultiArray *zeros = ml_array(&feature->shape, 1);
        memset(zeros->array.bytes, 0, mil_byte_count(&feature->value->type));
        [state->fields setObject:zeros forKey:ml_string(feature->value->name)];
    }
    return [state retain];
}

- (id)predictionFromFeatures:(id)features options:(id)options error:(NSError **)error
{
    return predict(self, features, nil, options, error);
}

- (id)predictionFromFeatures:(id)features
                  usingState:(id)state
                     options:(id)options
                       error:(NSError **)error
{
    return predict(self, features, ARGUMENT(state, MLState), options, error);
}

@end
