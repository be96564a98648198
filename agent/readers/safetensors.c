#include "agent/readers/safetensors.h"

#include <string.h>

#include "agent/mil/function.h"
#include "common/base/json.h"
#include "common/base/text.h"

#define MAX_BYTES (UINT64_C(1) << 53)

enum { LENGTH_BYTES = 8, MAX_VALUES = 2000000 };

/* The last word of the name of a tensor that has two dimensions or more, and is no weight. */
static const char *const not_weights[] = {
    "bias",         "biases",           "masked_bias",       "position_ids", "qzeros", "scales",
    "weight_scale", "weight_scale_inv", "weight_zero_point", "weight_g",     "pe",     "mask",
};

/* A convolution's kernel is shorter than this, and a matrix's side is not. */
enum { LEAST_SIDE = 128 };

typedef struct {
    Network *network;
    Interner keys;                      /* by layer */
    const char *packed, *unclear, *odd; /* the first tensor of each sort */
    bool has_wide_floats;
    bool is_gpt2; /* whose Conv1D layers are stored Cin first */
} Checkpoint;

bool safetensors_header_size(const Buf *head, size_t *size, Error *err)
{
    uint64_t length;

    if (head->size <= LENGTH_BYTES || head->data[LENGTH_BYTES] != '{')
        return error_set(err, MIL_BAD_MODEL, "it does not start with a safetensors header");
    memcpy(&length, head->data, sizeof length);
    if (length > SAFETENSORS_MAX_HEADER_BYTES)
        return error_set(err, "too_large", "its header is larger than the limit of %zu bytes",
                         SAFETENSORS_MAX_HEADER_BYTES);
    *size = LENGTH_BYTES + length;
    return true;
}

static bool read_tensor(const cJSON *tensor, MilType *type, uint64_t *bytes, Error *err)
{
    const cJSON *offsets = json_get_array(tensor, "data_offsets"), *item;
    const cJSON *shape = json_get_array(tensor, "shape");
    uint64_t start, end, size;

    bool ok = shape && json_get_text(tensor, "dtype") &&
              json_to_uint(cJSON_GetArrayItem(offsets, 0), 0, MAX_BYTES, &start) &&
              json_to_uint(cJSON_GetArrayItem(offsets, 1), start, MAX_BYTES, &end);
    *type = (MilType){0};
    cJSON_ArrayForEach(item, shape) {
        ok = ok && type->rank < MIL_MAX_RANK && json_to_uint(item, 0, MAX_BYTES, &size);
        if (ok)
            type->sizes[type->rank++] = (uint32_t)MIN_OF(size, MIL_UNKNOWN_SIZE);
    }
    if (!ok)
        return error_set(err, MIL_BAD_MODEL,
                         "the tensor %.100s has no proper dtype, shape and data_offsets",
                         tensor->string);
    *bytes = end - start;
    return true;
}

/* One with a first axis of 1 and more than two is added to activations, as a class token is. */
static bool is_weight(const char *name, const MilType *type)
{
    const char *dot = strrchr(name, '.');

    for (uint32_t i = 0; i < type->rank; i++)
        if (type->sizes[i] == 0)
            return false;
    return type->rank >= 2 &&
           (type->rank == 2 || type->sizes[0] > 1 || text_ends_with(name, "weight")) &&
           text_index(dot ? dot + 1 : name, not_weights, COUNT_OF(not_weights)) < 0;
}

static bool has_any(const char *name, const char *const *words)
{
    while (*words && !strstr(name, *words))
        words++;
    return *words;
}

#define HAS_ANY(name, ...) has_any(name, (const char *const[]){__VA_ARGS__, NULL})

static bool is_table(const char *name, const MilType *type)
{
    return type->rank == 2 && HAS_ANY(name, "embed", "wte.", "wpe.", "shared.weight") &&
           !HAS_ANY(name, "embedder", "embed_out", "proj", "linear", "mapping", "mlp");
}

/* Others have the same names for plain layers. These two always have more outputs than inputs. */
static bool is_gpt2(const cJSON *header)
{
    const cJSON *tensor;

    cJSON_ArrayForEach(tensor, header) {
        const cJSON *shape = json_get_array(tensor, "shape");
        if (HAS_ANY(tensor->string, "c_fc.weight", "c_attn.weight") &&
            cJSON_GetArraySize(shape) == 2)
            return cJSON_GetNumberValue(shape->child) < cJSON_GetNumberValue(shape->child->next);
    }
    return false;
}

/* Converters make FP16 of wider floats. Integers other than int8 hold several weights each. */
static void set_storage(Checkpoint *checkpoint, const cJSON *tensor, uint32_t bits, Layer *layer)
{
    const char *dtype = json_get_text(tensor, "dtype");
    const bool is_float = dtype[0] == 'F' || text_equal(dtype, "BF16");

    checkpoint->has_wide_floats |= is_float && bits > WEIGHT_USUAL_BITS;
    layer->weight.bits = is_float ? MIN_OF(bits, WEIGHT_USUAL_BITS) : bits;
    layer->weight.storage = is_float ? STORAGE_FLOAT : STORAGE_INTEGER;
    layer->in_doubt = !is_float && !text_equal(dtype, "I8");
    if (layer->in_doubt && !checkpoint->packed)
        checkpoint->packed = tensor->string;
}

/* Gives false if its sizes are out of range. Experts may be stacked along a first axis. */
static bool describe(Checkpoint *checkpoint, const cJSON *tensor, const MilType *type,
                     uint64_t bytes, Layer *layer)
{
    const bool is_expert =
        HAS_ANY(tensor->string, "experts", "switch_mlp", "moe.input_linear", "moe.output_linear");
    const uint32_t first = is_expert && type->rank > 2;
    const uint64_t count = mil_type_count(type), bits = count ? 8 * bytes / count : 0;
    const uint64_t kernel = mil_type_product(type, first + 2, type->rank);

    if (bits == 0 || bits > 64 || type->sizes[0] > SHAPE_MAX_CHANNELS ||
        !weight_has_sides(type->sizes[first], type->sizes[first + 1], kernel))
        return false;

    const uint32_t turned =
        checkpoint->is_gpt2 && HAS_ANY(tensor->string, "c_attn.", "c_fc.", "c_proj.");
    *layer =
        (Layer){.weight = weight_of(type->sizes[first + turned], type->sizes[first + 1 - turned]),
                .count = first ? type->sizes[0] : 1};
    layer->weight.kernel = (uint32_t)kernel;
    layer->stored = (Stored){.bytes = bytes / layer->count, .rank = type->rank};
    memcpy(layer->stored.sizes, type->sizes, sizeof type->sizes);
    text_copy(layer->name, sizeof layer->name, tensor->string);
    set_storage(checkpoint, tensor, (uint32_t)bits, layer);
    if (type->rank == 3 && layer->weight.cin > 1 && kernel >= LEAST_SIDE) {
        layer->in_doubt = true;
        checkpoint->unclear = text_or(checkpoint->unclear, tensor->string);
    }
    layer->optional = is_table(tensor->string, type);
    layer->form = layer->optional ? FORM_TABLE : FORM_SINGLE;
    layer->per_token = layer->optional ? 0 : layer->count;
    checkpoint->network->uncounted |= is_expert;
    return true;
}

static bool add_layer(Checkpoint *checkpoint, Layer *layer, const char *dtype, Error *err)
{
    Network *network = checkpoint->network;
    struct {
        char pattern[LAYER_NAME_CAPACITY];
        Weight weight;
    } key = {.weight = layer->weight};

    layer_name_pattern(layer->name, key.pattern);

    const uint32_t number = interner_add(&checkpoint->keys, &key, sizeof key);
    if (number == INTERNER_NONE)
        return error_no_memory(err);
    if (number == network->layers.count)
        return (layer->stored.type =
                    span_keep((Span){dtype, strlen(dtype)}, &network->texts, err)) &&
               network_add_layer(network, layer, err);

    Layer *same = &network->layers.items[number];
    if (layer->count > UINT32_MAX - same->count)
        return error_set(err, "too_large", "it has over 2^32 matrices like %s", same->name);
    memcpy(same->name, key.pattern, sizeof same->name);
    same->count += layer->count;
    same->per_token += same->optional ? 0 : layer->per_token;
    return true;
}

static bool add_tensor(Checkpoint *checkpoint, const cJSON *tensor, Error *err)
{
    MilType type;
    uint64_t bytes;
    Layer layer;

    if (!read_tensor(tensor, &type, &bytes, err))
        return false;
    if (!is_weight(tensor->string, &type))
        return true;
    if (describe(checkpoint, tensor, &type, bytes, &layer))
        return add_layer(checkpoint, &layer, json_get_text(tensor, "dtype"), err);
    checkpoint->odd = checkpoint->odd ? checkpoint->odd : tensor->string;
    return true;
}

static bool add_notes(const Checkpoint *checkpoint, Error *err)
{
    Network *network = checkpoint->network;

    return (!checkpoint->packed ||
            network_note(network, NOTE_NOT_CHECKED, err,
                         "Tensors such as %.60s pack several weights into an integer, so their "
                         "sizes are in doubt. Check the config.json or the converted model.",
                         checkpoint->packed)) &&
           (!checkpoint->unclear ||
            network_note(
                network, NOTE_NOT_CHECKED, err,
                "Tensors such as %.60s may be convolutions or stacks of matrices, so their "
                "sizes are in doubt.",
                checkpoint->unclear)) &&
           (!checkpoint->odd ||
            network_note(network, NOTE_NOT_CHECKED, err,
                         "Tensors such as %.60s have sizes that no layer has, and are not listed.",
                         checkpoint->odd)) &&
           (!checkpoint->has_wide_floats ||
            network_note(
                network, NOTE_ASSUMED, err,
                "Floats of over 16 bits are judged as the FP16 that a converter makes of them.")) &&
           (!network->uncounted ||
            network_note(network, NOTE_REMARK, err,
                         "A checkpoint does not say how many experts run for a token, so the time "
                         "lost is not known."));
}

bool safetensors_read(Network *network, const Buf *head, Error *err)
{
    Checkpoint checkpoint = {.network = network};
    const cJSON *tensor;
    size_t size;

    if (!safetensors_header_size(head, &size, err))
        return false;
    if (head->size < size)
        return error_set(err, MIL_BAD_MODEL, "its header is cut short");

    cJSON *header =
        json_parse_within(head->data + LENGTH_BYTES, size - LENGTH_BYTES, MAX_VALUES, err);
    checkpoint.is_gpt2 = is_gpt2(header);

    bool ok = header;
    cJSON_ArrayForEach(tensor, header)
        ok = ok &&
             (text_equal(tensor->string, "__metadata__") || add_tensor(&checkpoint, tensor, err));
    ok = ok && add_notes(&checkpoint, err);
    cJSON_Delete(header);
    interner_free(&checkpoint.keys);
    return ok;
}

bool safetensors_note_tied_head(Network *network, Error *err)
{
    const Layer *table = NULL;

    for (size_t i = 0; i < network->layers.count; i++) {
        const Layer *layer = &network->layers.items[i];
        if (layer->stored.type && (HAS_ANY(layer->name, "lm_head", "embed_out") ||
                                   text_equal(layer->name, "output.weight")))
            return true;
        if (layer->form == FORM_TABLE && !weight_is_clear(layer->weight))
            table = layer;
    }
    return !table ||
           network_note(network, NOTE_NOT_CHECKED, err,
                        "%.60s is an embedding, and does not count. If it is also the LM head it "
                        "meets the notch: the config.json or the converted model shows that.",
                        table->name);
}
