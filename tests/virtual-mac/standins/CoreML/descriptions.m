/* What a loaded model says about its inputs, outputs and states. */
#include "tests/virtual-mac/standins/CoreML/classes.h"

enum { HEIGHT = 2, WIDTH = 3 };

// clang-format off
@RECORD(MLModelDescription)
OBJECT_GETTER(inputDescriptionsByName)
OBJECT_GETTER(outputDescriptionsByName)
OBJECT_GETTER(stateDescriptionsByName)
OBJECT_GETTER(functionName)
@end

@RECORD(MLFeatureDescription)
OBJECT_GETTER(name)
NUMBER_GETTER(int64_t, type)
NUMBER_GETTER(bool, isOptional)
OBJECT_GETTER(multiArrayConstraint)
OBJECT_GETTER(imageConstraint)
OBJECT_GETTER(stateConstraint)
@end

@RECORD(MLMultiArrayConstraint)
OBJECT_GETTER(shape)
NUMBER_GETTER(int64_t, dataType)
@end

@RECORD(MLImageConstraint)
NUMBER_GETTER(int64_t, pixelsWide)
NUMBER_GETTER(int64_t, pixelsHigh)
NUMBER_GETTER(uint32_t, pixelFormatType)
@end

@RECORD(MLStateConstraint)
OBJECT_GETTER(bufferShape)
NUMBER_GETTER(int64_t, dataType)
@end
    // clang-format on

    static id description_with(const Feature *feature, int type, NSString *key, id constraint)
{
    return ml_make([MLFeatureDescription class], @"name", ml_string(feature->value->name), @"type",
                   ml_number(type), key, constraint, nil);
}

static id describe(const Feature *feature)
{
    const ArrayShape *shape = &feature->shape;
    if (feature->pixel_format)
        return description_with(feature, TYPE_IMAGE, @"imageConstraint",
                                ml_make([MLImageConstraint class], @"pixelsWide",
                                        ml_number(shape->dims[WIDTH]), @"pixelsHigh",
                                        ml_number(shape->dims[HEIGHT]), @"pixelFormatType",
                                        ml_number(feature->pixel_format), nil));
    if (feature->role == FEATURE_STATE)
        return description_with(feature, TYPE_STATE, @"stateConstraint",
                                ml_make([MLStateConstraint class], @"bufferShape", ml_shape(shape),
                                        @"dataType", ml_number(shape->type), nil));
    return description_with(feature, TYPE_ARRAY, @"multiArrayConstraint",
                            ml_make([MLMultiArrayConstraint class], @"shape", ml_shape(shape),
                                    @"dataType", ml_number(shape->type), nil));
}

static NSDictionary *describe_all(const Loaded *loaded, size_t count, FeatureRole role)
{
    NSMutableDictionary *by_name = [NSMutableDictionary dictionary];
    for (const Feature *feature = loaded->features; feature < loaded->features + count; feature++) {
        if (feature->role == role)
            [by_name setObject:describe(feature) forKey:ml_string(feature->value->name)];
    }
    return by_name;
}

id ml_description(const Loaded *loaded)
{
    const Compiled *compiled = &loaded->compiled;
    size_t count = bridge_step_fails("attributes", &compiled->subject) ? 0 : loaded->feature_count;
    return ml_make([MLModelDescription class], @"inputDescriptionsByName",
                   describe_all(loaded, count, FEATURE_INPUT), @"outputDescriptionsByName",
                   describe_all(loaded, count, FEATURE_OUTPUT), @"stateDescriptionsByName",
                   describe_all(loaded, count, FEATURE_STATE), @"functionName",
                   compiled->has_functions ? ml_string(loaded->placement.function->name) : nil,
                   nil);
}
