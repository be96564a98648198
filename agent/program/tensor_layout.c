#include "agent/program/tensor_layout.h"

#include <string.h>

#include "agent/model/functions.h"
#include "agent/model/half.h"
#include "common/base/json.h"
#include "common/base/text.h"

#define MAX_SURFACE_BYTES (UINT64_C(1) << 31)
#define BAD "bad_attributes"

enum { USUAL_ROW_BYTES = 64 };

/* The keys under which one side of a procedure is described. */
typedef struct {
    const char *what;
    const char *indices;
    const char *symbols;
    const char *lists[3];
} TensorSide;

static const TensorSide input_side = {
    "input",
    "ANEFModelInputSymbolIndexArray",
    "kANEFModelInputSymbolsArrayKey",
    {"LiveInputList", "LiveStateList", "LiveInputParamList"},
};

static const TensorSide output_side = {
    "output",
    "ANEFModelOutputSymbolIndexArray",
    "kANEFModelOutputSymbolsArrayKey",
    {"LiveOutputList"},
};

/* The three places that together describe a procedure. */
typedef struct {
    const cJSON *description;
    const cJSON *procedure; /* its entry in ANEFModelProcedures; may be NULL */
    const cJSON *status;    /* its entry in NetworkStatusList */
} TensorSources;

static uint32_t number_or(const cJSON *object, const char *name, uint32_t fallback)
{
    uint64_t number;

    return json_to_uint(json_get(object, name), 0, UINT32_MAX, &number) ? (uint32_t)number
                                                                        : fallback;
}

static bool read_tensor(const cJSON *entry, Tensor *tensor, Error *err)
{
    const char *name = text_or(json_get_text(entry, "Name"), "a tensor");

    if (json_get(entry, "4CCFormat") || json_get(entry, "PlaneDescriptor"))
        return error_set(err, BAD, "%s is an image, and only tensors are supported", name);
    text_copy(tensor->type, sizeof tensor->type, json_get_text(entry, "Type"));
    tensor->batches = number_or(entry, "Batches", 1);
    tensor->depth = number_or(entry, "Depth", 1);
    tensor->channels = number_or(entry, "Channels", 1);
    tensor->height = number_or(entry, "Height", 1);
    tensor->width = number_or(entry, "Width", 1);
    tensor->interleave = number_or(entry, "Interleave", 0);
    tensor->batch_stride = number_or(entry, "BatchStride", 0);
    tensor->depth_stride = number_or(entry, "DepthStride", 0);
    tensor->plane_stride = number_or(entry, "PlaneStride", 0);
    tensor->row_stride = number_or(entry, "RowStride", 0);

    /* A scalar parameter has no batches. */
    const uint64_t size = json_get(entry, "Batches")
                              ? (uint64_t)tensor->batches * tensor->batch_stride
                              : sizeof(int32_t);
    if (size == 0 || size > MAX_SURFACE_BYTES)
        return error_set(err, BAD, "%s has no usable size", name);
    tensor->size = size;
    return true;
}

/* An output's names may or may not have gained "@output". */
static bool same_symbol(const char *a, const char *b)
{
    const size_t length = a ? strcspn(a, "@") : 0;

    return a && b && length == strcspn(b, "@") && strncmp(a, b, length) == 0;
}

static const cJSON *entry_named(const TensorSources *sources, const TensorSide *side,
                                const char *symbol)
{
    for (size_t i = 0; i < COUNT_OF(side->lists) && side->lists[i]; i++) {
        const cJSON *list = json_get_array(sources->status, side->lists[i]), *entry;
        cJSON_ArrayForEach(entry, list) {
            if (same_symbol(symbol, json_get_text(entry, "Symbol")) ||
                same_symbol(symbol, json_get_text(entry, "Name")))
                return entry;
        }
    }
    return NULL;
}

static bool add_tensor(Tensors *tensors, const cJSON *list, const cJSON *entry,
                       uint64_t symbol_index, Error *err)
{
    Tensor *tensor = vec_push(tensors);
    const cJSON *member;

    if (!tensor)
        return error_no_memory(err);
    tensor->symbol_index = (uint32_t)symbol_index;
    cJSON_ArrayForEach(member, list)
        tensor->is_data |= member == entry;
    return read_tensor(entry, tensor, err);
}

/* Indices count over the symbols of the whole model, which are in order of name. So an index gives
 * a symbol, and the symbol its entry. A lone tensor needs no name, nor even an index. */
static bool read_side(const TensorSources *sources, const TensorSide *side, Tensors *tensors,
                      Error *err)
{
    const cJSON *indices = json_get_array(sources->procedure, side->indices), *item;
    const cJSON *symbols = json_get_array(sources->description, side->symbols);
    const cJSON *list = json_get_array(sources->status, side->lists[0]);
    const bool lone = cJSON_GetArraySize(list) == 1 && cJSON_GetArraySize(indices) <= 1;

    if (lone && cJSON_GetArraySize(indices) == 0)
        return add_tensor(tensors, list, list->child, 0, err);
    cJSON_ArrayForEach(item, indices) {
        uint64_t index;
        if (!json_to_uint(item, 0, INT32_MAX, &index))
            return error_set(err, BAD, "%s holds something other than an index", side->indices);

        const char *symbol = cJSON_GetStringValue(cJSON_GetArrayItem(symbols, (int)index));
        const cJSON *entry = lone ? list->child : entry_named(sources, side, symbol);
        if (!entry)
            return error_set(err, BAD, "the %s %s is not described", side->what,
                             text_or(symbol, "with no name"));
        if (!add_tensor(tensors, list, entry, index, err))
            return false;
    }
    return tensors->count > 0 || error_set(err, BAD, "modelAttributes lists no %s", side->what);
}

static const cJSON *procedure_ids(const cJSON *attributes)
{
    return json_get_object(json_get_object(attributes, "ANEFModelDescription"),
                           "kANEFModelProcedureNameToIDMapKey");
}

cJSON *tensor_layout_procedures(const cJSON *attributes, uint32_t id, const char **name)
{
    cJSON *names = cJSON_CreateArray();
    const cJSON *item;

    *name = NULL;
    cJSON_ArrayForEach(item, (names ? procedure_ids(attributes) : NULL)) {
        cJSON *copy = cJSON_CreateString(item->string);
        if (cJSON_AddItemToArray(names, copy) && item->valuedouble == id)
            *name = copy->valuestring;
    }
    return names;
}

static bool need_procedure(const cJSON *attributes, const char *name, Error *err)
{
    const char *ignored;
    cJSON *names = tensor_layout_procedures(attributes, 0, &ignored);
    const bool found = functions_need(names, name, err);

    cJSON_Delete(names);
    return found;
}

/* Finds the procedure by its name, or else takes the first and finds its name. */
static bool find_sources(const cJSON *attributes, const char *name, TensorSources *sources,
                         uint32_t *id, Error *err)
{
    const cJSON *description = json_get_object(attributes, "ANEFModelDescription");
    const cJSON *ids = procedure_ids(attributes);
    const cJSON *procedures = json_get_array(description, "ANEFModelProcedures");
    const cJSON *statuses = json_get_array(attributes, "NetworkStatusList"), *item;

    if (name && !need_procedure(attributes, name, err))
        return false;
    *sources = (TensorSources){description, cJSON_GetArrayItem(procedures, 0),
                               cJSON_GetArrayItem(statuses, 0)};
    *id = name ? number_or(ids, name, 0) : number_or(sources->procedure, "ANEFModelProcedureID", 0);
    cJSON_ArrayForEach(item, ids) {
        if (!name && item->valuedouble == *id)
            name = item->string;
    }
    cJSON_ArrayForEach(item, procedures) {
        if (json_get_number(item, "ANEFModelProcedureID") == *id)
            sources->procedure = item;
    }
    cJSON_ArrayForEach(item, statuses) {
        if (name && text_equal(json_get_text(item, "Name"), name))
            sources->status = item;
    }
    return sources->status || error_set(err, BAD, "modelAttributes has no NetworkStatusList");
}

bool tensor_layout_read(TensorLayout *layout, const cJSON *attributes, const char *procedure,
                        Error *err)
{
    TensorSources sources;

    *layout = (TensorLayout){0};
    return find_sources(attributes, procedure, &sources, &layout->procedure, err) &&
           read_side(&sources, &input_side, &layout->inputs, err) &&
           read_side(&sources, &output_side, &layout->outputs, err);
}

static bool assume_vector(Tensors *tensors, uint32_t length, uint32_t width, Error *err)
{
    const uint32_t halfs_in_a_row = USUAL_ROW_BYTES / sizeof(Half);
    const uint32_t row_bytes = (width + halfs_in_a_row - 1) / halfs_in_a_row * USUAL_ROW_BYTES;
    const Tensor tensor = {
        .is_data = true,
        .batches = 1,
        .depth = 1,
        .channels = length,
        .height = 1,
        .width = width,
        .plane_stride = row_bytes,
        .row_stride = row_bytes,
        .size = (size_t)length * row_bytes,
    };

    return vec_append(tensors, tensor) || error_no_memory(err);
}

bool tensor_layout_assume(TensorLayout *layout, Shape shape, Error *err)
{
    *layout = (TensorLayout){0};
    return assume_vector(&layout->inputs, shape.cin, shape.width, err) &&
           assume_vector(&layout->outputs, shape.cout, shape.width, err);
}

bool tensor_layout_view(const Tensor *tensor, TensorView *view)
{
    static const char *const types[ELEMENT_COUNT] = {"Float16", "Float32", "Float64",
                                                     "Int8",    "UInt8",   "Int32"};
    const int element =
        text_index(text_or(tensor->type, types[ELEMENT_FP16]), types, ELEMENT_COUNT);

    if (element < 0)
        return false;
    *view = (TensorView){
        .element = (Element)element,
        .rank = 5,
        .sizes = {tensor->batches, tensor->depth, tensor->channels, tensor->height, tensor->width},
        .strides = {tensor->batch_stride, tensor->depth_stride, tensor->plane_stride,
                    tensor->row_stride, tensor_element_size((Element)element)},
    };

    /* In floating point, since the sizes may be anything. A stride of 0 was not given. */
    double end = (double)tensor_element_size(view->element), count = 1;
    for (uint32_t axis = 0; axis < view->rank; axis++) {
        if (view->sizes[axis] == 0 || (view->sizes[axis] > 1 && view->strides[axis] == 0))
            return false;
        end += (double)(view->sizes[axis] - 1) * (double)view->strides[axis];
        count *= (double)view->sizes[axis];
    }
    return MAX_OF(end, count) <= (double)tensor->size;
}

static bool is_vector(const Tensors *tensors, uint32_t length)
{
    TensorView view;

    return tensors->count == 1 && tensors->items->is_data &&
           tensor_layout_view(tensors->items, &view) && view.element == ELEMENT_FP16 &&
           tensor_count(&view) == length;
}

bool tensor_layout_fits(const TensorLayout *layout, Shape shape)
{
    return is_vector(&layout->inputs, shape.cin * shape.width) &&
           is_vector(&layout->outputs, shape.cout * shape.width);
}

void tensor_layout_free(TensorLayout *layout)
{
    vec_free(&layout->inputs);
    vec_free(&layout->outputs);
}

void tensor_layout_write_tensor(const Tensor *tensor, JsonWriter *json, const char *name)
{
    json_open_object(json, name);
    json_put_text(json, "type", text_or(tensor->type, NULL));
    json_open_array(json, "shape");
    json_put_uint(json, NULL, tensor->batches);
    json_put_uint(json, NULL, tensor->channels);
    json_put_uint(json, NULL, tensor->height);
    json_put_uint(json, NULL, tensor->width);
    json_close(json);
    json_put_uint(json, "batch", tensor->batch_stride);
    json_put_uint(json, "depth", tensor->depth_stride);
    json_put_uint(json, "plane", tensor->plane_stride);
    json_put_uint(json, "row", tensor->row_stride);
    json_put_uint(json, "interleave", tensor->interleave);
    json_close(json);
}
