#include "agent/core_ml/features.h"

#include "agent/core_ml/video.h"
#include "common/base/json.h"
#include "common/base/text.h"

#define STEP "features"

enum { FEATURE_INT64 = 1, FEATURE_DOUBLE = 2, FEATURE_IMAGE = 4, FEATURE_ARRAY = 5 };

typedef ObjcId (*SendInitArray)(ObjcId, ObjcSel, ObjcId shape, int64_t type, ObjcId *error);
typedef ObjcId (*SendInitProvider)(ObjcId, ObjcSel, ObjcId dictionary, ObjcId *error);

/* MLMultiArrayDataType, by Element. */
static const int64_t data_types[ELEMENT_COUNT] = {
    [ELEMENT_FP16] = 65552,  [ELEMENT_FP32] = 65568, [ELEMENT_FP64] = 65600,
    [ELEMENT_INT8] = 131080, [ELEMENT_UINT8] = -1,   [ELEMENT_INT32] = 131104,
};

/* The names of a dictionary of descriptions, in order. */
typedef struct {
    cJSON *keys;
    VEC(const char *) sorted;
} Names;

/* Call free_names either way. */
static bool list_names(const Runtime *runtime, ObjcId descriptions, Names *names)
{
    const cJSON *key;

    *names = (Names){.keys = cf_to_json(
                         &runtime->cf, runtime_get(runtime, descriptions, METHOD_DICTIONARY_KEYS))};
    cJSON_ArrayForEach(key, names->keys) {
        if (!cJSON_IsString(key) || !vec_append(&names->sorted, key->valuestring))
            return false;
    }
    vec_sort(&names->sorted, text_compare_items);
    return names->keys;
}

static void free_names(Names *names)
{
    cJSON_Delete(names->keys);
    vec_free(&names->sorted);
}

static ObjcId new_array(const Runtime *runtime, ObjcId constraint, Fault *fault)
{
    ObjcId shape = runtime_get(runtime, constraint, METHOD_ML_CONSTRAINT_SHAPE), error = NULL;
    const int64_t type = runtime_get_number(runtime, constraint, METHOD_ML_CONSTRAINT_TYPE);
    ObjcId array = ((SendInitArray)runtime->objc_msgSend)(
        runtime_alloc(runtime, METHOD_ML_ARRAY_INIT), runtime->selectors[METHOD_ML_ARRAY_INIT],
        shape, type, &error);

    if (!array)
        runtime_fault(runtime, error, STEP, fault);
    return array;
}

static uint32_t format_of(const Runtime *runtime, ObjcId description)
{
    return (uint32_t)runtime_get_number(runtime,
                                        runtime_get(runtime, description, METHOD_ML_FEATURE_IMAGE),
                                        METHOD_ML_IMAGE_FORMAT);
}

static ObjcId new_value_with(const Runtime *runtime, Method method, void *content)
{
    return content
               ? runtime_retain(runtime, runtime_get_with(runtime, runtime_class(runtime, method),
                                                          method, content))
               : NULL;
}

static ObjcId new_image_value(const Runtime *runtime, ObjcId description, Fault *fault)
{
    ObjcId constraint = runtime_get(runtime, description, METHOD_ML_FEATURE_IMAGE);
    Video video;

    if (!video_open(&video, fault))
        return NULL;

    PixelBuffer image = video_new_image(
        &video, (size_t)runtime_get_number(runtime, constraint, METHOD_ML_IMAGE_WIDTH),
        (size_t)runtime_get_number(runtime, constraint, METHOD_ML_IMAGE_HEIGHT),
        format_of(runtime, description), fault);
    ObjcId value = new_value_with(runtime, METHOD_ML_VALUE_WITH_IMAGE, image);
    if (image)
        video.CVPixelBufferRelease(image);
    return value;
}

/* What a provider takes for the feature, for the caller to release. It is NULL with no fault if the
 * feature may be left out. */
static ObjcId new_value(const Runtime *runtime, const char *name, ObjcId description, Fault *fault)
{
    const int64_t type = runtime_get_number(runtime, description, METHOD_ML_FEATURE_TYPE);

    if (type == FEATURE_ARRAY) {
        ObjcId array =
            new_array(runtime, runtime_get(runtime, description, METHOD_ML_FEATURE_ARRAY), fault);
        ObjcId value = new_value_with(runtime, METHOD_ML_VALUE_WITH_ARRAY, array);
        runtime_release(runtime, array);
        return value;
    }
    if (type == FEATURE_IMAGE)
        return new_image_value(runtime, description, fault);
    if (type == FEATURE_INT64 || type == FEATURE_DOUBLE)
        return cf_new_number(&runtime->cf, 1);
    if (!runtime_get_number(runtime, description, METHOD_ML_FEATURE_OPTIONAL))
        fault_format(fault, STEP, "the input %s is not an array, an image or a number", name);
    return NULL;
}

static ObjcId new_provider(const Runtime *runtime, CfRef dictionary, Fault *fault)
{
    ObjcId error = NULL;
    ObjcId provider = ((SendInitProvider)runtime->objc_msgSend)(
        runtime_alloc(runtime, METHOD_ML_PROVIDER_INIT),
        runtime->selectors[METHOD_ML_PROVIDER_INIT], dictionary, &error);

    if (!provider)
        runtime_fault(runtime, error, STEP, fault);
    return provider;
}

ObjcId features_new(const Runtime *runtime, ObjcId descriptions, Fault *fault)
{
    Names names;
    const bool listed = list_names(runtime, descriptions, &names);
    CfEntry *entries = listed ? calloc(names.sorted.count + 1, sizeof *entries) : NULL;
    size_t count = 0;
    Fault own = {0};

    for (size_t i = 0; entries && i < names.sorted.count && !fault_is_set(&own); i++) {
        const char *name = names.sorted.items[i];
        ObjcId description = runtime_get_named(runtime, descriptions, METHOD_DICTIONARY_GET, name);
        entries[count] = (CfEntry){name, new_value(runtime, name, description, &own)};
        count += entries[count].value != NULL;
    }

    CfRef dictionary = entries ? cf_new_dictionary(&runtime->cf, entries, count) : NULL;
    if (!dictionary && !fault_is_set(&own))
        fault_format(&own, STEP, "the model's description cannot be read");

    ObjcId provider = fault_is_set(&own) ? NULL : new_provider(runtime, dictionary, &own);
    if (!provider)
        *fault = own;
    cf_release(&runtime->cf, dictionary);
    free(entries);
    free_names(&names);
    return provider;
}

CfRef features_new_backings(const Runtime *runtime, ObjcId descriptions, ObjcId provider)
{
    Names names;
    const bool listed = list_names(runtime, descriptions, &names);
    CfEntry *entries = listed ? calloc(names.sorted.count + 1, sizeof *entries) : NULL;

    for (size_t i = 0; entries && i < names.sorted.count; i++) {
        const char *name = names.sorted.items[i];
        ObjcId value = runtime_get_named(runtime, provider, METHOD_ML_PROVIDER_VALUE, name);
        entries[i] = (CfEntry){
            name, runtime_retain(runtime, runtime_get(runtime, value, METHOD_ML_VALUE_ARRAY))};
    }

    CfRef backings = entries ? cf_new_dictionary(&runtime->cf, entries, names.sorted.count) : NULL;
    free(entries);
    free_names(&names);
    return backings;
}

/* Returns how many there are, or more than TENSOR_MAX_RANK if they are not a few whole numbers. */
static uint32_t read_numbers(const Runtime *runtime, ObjcId array, Method method, size_t factor,
                             size_t numbers[TENSOR_MAX_RANK])
{
    cJSON *list = cf_to_json(&runtime->cf, runtime_get(runtime, array, method));
    uint32_t count = cJSON_IsArray(list) ? 0 : TENSOR_MAX_RANK + 1;
    const cJSON *item;
    uint64_t number;

    cJSON_ArrayForEach(item, list) {
        if (count < TENSOR_MAX_RANK && json_to_uint(item, 0, UINT32_MAX, &number))
            numbers[count++] = factor * number;
        else
            count = TENSOR_MAX_RANK + 1;
    }
    cJSON_Delete(list);
    return count;
}

static bool visit_array(const Runtime *runtime, ObjcId array, TensorVisitor visitor, Fault *fault)
{
    const int64_t type = runtime_get_number(runtime, array, METHOD_ML_ARRAY_TYPE);
    TensorView view = {.bytes = runtime_get(runtime, array, METHOD_ML_ARRAY_BYTES)};

    while (view.element < ELEMENT_COUNT && data_types[view.element] != type)
        view.element++;
    view.rank = read_numbers(runtime, array, METHOD_ML_ARRAY_SHAPE, 1, view.sizes);
    if (!view.bytes || view.element == ELEMENT_COUNT || view.rank > TENSOR_MAX_RANK ||
        view.rank != read_numbers(runtime, array, METHOD_ML_ARRAY_STRIDES,
                                  tensor_element_size(view.element), view.strides))
        return fault_set(fault, STEP, "an array has a type or a shape that we cannot read");
    visitor.visit(&view, visitor.context);
    return true;
}

bool features_visit(const Runtime *runtime, ObjcId descriptions, ObjcId provider, TensorSet set,
                    TensorVisitor visitor, Fault *fault)
{
    Names names;
    Video video;

    bool ok = list_names(runtime, descriptions, &names) ||
              fault_set(fault, STEP, "the model's description cannot be read");
    for (size_t i = 0; ok && i < names.sorted.count; i++) {
        const char *name = names.sorted.items[i];
        ObjcId description = runtime_get_named(runtime, descriptions, METHOD_DICTIONARY_GET, name);
        ObjcId value = runtime_get_named(runtime, provider, METHOD_ML_PROVIDER_VALUE, name);
        ObjcId array = runtime_get(runtime, value, METHOD_ML_VALUE_ARRAY);
        PixelBuffer image = array ? NULL : runtime_get(runtime, value, METHOD_ML_VALUE_IMAGE);

        if (array)
            ok = visit_array(runtime, array, visitor, fault);
        else if (image)
            ok = video_open(&video, fault) &&
                 video_visit(&video, image, format_of(runtime, description), set, visitor, fault);
    }
    free_names(&names);
    return ok;
}
