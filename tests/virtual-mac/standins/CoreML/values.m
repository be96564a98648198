/* What goes into a prediction and comes out of it. */
#include "tests/virtual-mac/standins/CoreML/classes.h"

/* Never defined. Its name is part of a type encoding. */
struct __CVBuffer;

static bool read_shape(id dims, int64_t type, ArrayShape *shape, EngineError *failure)
{
    *shape = (ArrayShape){(ArrayType)type, .rank = 0};
    if (array_element_size(type) == 0)
        return error_set(failure, ERROR_GENERAL, "%lld is not a data type.", (long long)type);
    for (id dimension in ARGUMENT(dims, NSArray)) {
        long long size = [ARGUMENT(dimension, NSNumber) longLongValue];
        if (shape->rank == MIL_RANK_MAX || size < 1 ||
            (size_t)size > INT32_MAX / array_count(shape))
            return error_set(failure, ERROR_GENERAL, "The shape is out of range.");
        shape->dims[shape->rank++] = (size_t)size;
    }
    return shape->rank > 0 || error_set(failure, ERROR_GENERAL, "The shape is empty.");
}

@implementation MLMultiArray

FOLLOWS_PROFILE()

- (id)initWithShape:(id)dims dataType:(int64_t)type error:(NSError **)error
{
    ACCOUNT_AS("array");
    bridge_require_pool("Core ML");
    ArrayShape shape;
    EngineError failure;
    if (!read_shape(dims, type, &shape, &failure) || !error_spares("surface", NULL, &failure))
        return ml_fail_init(self, &failure, error);
    array = array_new(&shape, 1);
    return self;
}

- (id)initWithPixelBuffer:(struct __CVBuffer *)reference shape:(id)dims
{
    ACCOUNT_AS("array");
    id buffer = (id)reference;
    const Image *image = &ARGUMENT(buffer, CVPixelBuffer)->image;
    ArrayShape shape;
    EngineError failure;
    if (!read_shape(dims, ARRAY_FLOAT16, &shape, &failure) || image->format != IMAGE_GREY_HALF ||
        shape.dims[shape.rank - 1] != image->surface.width ||
        array_count(&shape) != image->surface.width * image->surface.height)
        SESSION_CRASH("an MLMultiArray needs an FP16 pixel buffer of its own shape");
    pixels = [buffer retain];
    array = (Array){shape, image->surface.bytes_per_row, image->surface.bytes};
    return self;
}

- (void)dealloc
{
    if (!pixels)
        free(array.bytes);
    [pixels release];
    [super dealloc];
}

- (void *)dataPointer
{
    return array.bytes;
}

- (id)shape
{
    return ml_shape(&array.shape);
}

- (id)strides
{
    ArrayShape strides = array.shape;
    for (size_t axis = 0; axis < strides.rank; axis++)
        strides.dims[axis] = array_stride(&array, axis);
    return ml_shape(&strides);
}

- (int64_t)dataType
{
    return array.shape.type;
}

- (int64_t)count
{
    return (int64_t)array_count(&array.shape);
}

@end

MLMultiArray *ml_array(const ArrayShape *shape, size_t alignment)
{
    MLMultiArray *made = ml_make([MLMultiArray class], nil);
    made->array = array_new(shape, alignment);
    return made;
}

MLFeatureValue *ml_array_value(MLMultiArray *array)
{
    return ml_make([MLFeatureValue class], @"type", ml_number(TYPE_ARRAY), @"multiArrayValue",
                   array, nil);
}

@implementation MLFeatureValue

FOLLOWS_PROFILE()
NUMBER_GETTER(int64_t, type)
OBJECT_GETTER(multiArrayValue)

+ (id)featureValueWithMultiArray:(id)array
{
    return ml_array_value(ARGUMENT(array, MLMultiArray));
}

+ (id)featureValueWithPixelBuffer:(struct __CVBuffer *)reference
{
    id buffer = (id)reference;
    return ml_make(self, @"type", ml_number(TYPE_IMAGE), @"imageBufferValue",
                   ARGUMENT(buffer, CVPixelBuffer), nil);
}

- (struct __CVBuffer *)imageBufferValue
{
    return (struct __CVBuffer *)[fields objectForKey:@"imageBufferValue"];
}

@end

/* Its fields are its features. */
@implementation VirtualMLFeatureProvider

FOLLOWS_PROFILE()

- (id)featureNames
{
    return [NSSet setWithArray:[fields allKeys]];
}

- (id)featureValueForName:(id)name
{
    return [fields objectForKey:ARGUMENT(name, NSString)];
}

@end

/* Nil if the object cannot become one. No model here takes a number or a string. */
static MLFeatureValue *feature_value_of(id object)
{
    if ([object isKindOfClass:[MLFeatureValue class]])
        return object;
    if ([object isKindOfClass:[MLMultiArray class]])
        return ml_array_value(object);
    if ([object isKindOfClass:[NSString class]])
        return ml_make([MLFeatureValue class], @"type", ml_number(TYPE_STRING), nil);
    if (![object isKindOfClass:[NSNumber class]])
        return nil;
    return ml_make([MLFeatureValue class], @"type",
                   ml_number(strchr("fd", *[object objCType]) ? TYPE_DOUBLE : TYPE_INT64), nil);
}

@interface MLDictionaryFeatureProvider : VirtualMLFeatureProvider
@end

@implementation MLDictionaryFeatureProvider

FOLLOWS_PROFILE()

- (id)initWithDictionary:(id)dictionary error:(NSError **)error
{
    ACCOUNT_AS("provider");
    bridge_require_pool("Core ML");
    EngineError failure;
    for (id name in [ARGUMENT(dictionary, NSDictionary) allKeys]) {
        id value = feature_value_of([dictionary objectForKey:ARGUMENT(name, NSString)]);
        if (!value) {
            error_set(&failure, ERROR_FEATURE_TYPE, "%s cannot become a feature value.",
                      [name UTF8String]);
            return ml_fail_init(self, &failure, error);
        }
        [fields setObject:value forKey:name];
    }
    return error_spares("request", NULL, &failure) ? self : ml_fail_init(self, &failure, error);
}

@end

@implementation MLPredictionOptions

FOLLOWS_PROFILE()
OBJECT_GETTER(outputBackings)

- (id)init
{
    return self;
}

- (void)setOutputBackings:(id)backings
{
    WITH_POOL();
    [fields setObject:[NSDictionary dictionaryWithDictionary:ARGUMENT(backings, NSDictionary)]
               forKey:@"outputBackings"];
}

@end
