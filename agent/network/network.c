#include "agent/network/network.h"

#include <string.h>

#include "common/base/text.h"

static bool parse_channels(const char *text, uint32_t *channels)
{
    uint64_t number;

    if (!text_to_uint(text, SHAPE_MAX_CHANNELS, &number) || number == 0)
        return false;
    *channels = (uint32_t)number;
    return true;
}

static bool parse_shape(const char *text, Shape *shape)
{
    static const char *const signs[] = {"x", "X", "×"};
    char copy[NETWORK_NAME_CAPACITY];

    if (strlen(text) >= sizeof copy)
        return false;
    text_copy(copy, sizeof copy, text);
    for (size_t i = 0; i < COUNT_OF(signs); i++) {
        char *sign = strstr(copy, signs[i]);
        if (sign) {
            *sign = '\0';
            return parse_channels(copy, &shape->cout) &&
                   parse_channels(sign + strlen(signs[i]), &shape->cin);
        }
    }
    return false;
}

bool network_of_shape(Network *network, const char *text, Error *err)
{
    Shape shape = shape_of(0, 0, KIND_FP16);

    *network = (Network){.is_bare_shape = true};
    if (!parse_shape(text, &shape))
        return error_set(err, ERROR_USAGE,
                         "--shape takes COUTxCIN, such as 4096x2048, each from 1 to %d, not %.60s",
                         SHAPE_MAX_CHANNELS, text);

    const Layer layer = {
        .name = "matrix",
        .shape = shape,
        .count = 1,
        .per_token = 1,
        .paddable =
            {[AXIS_CIN] = {"Cin", shape.cin, false}, [AXIS_COUT] = {"Cout", shape.cout, true}},
    };
    return vec_append(&network->layers, layer) || error_no_memory(err);
}

bool network_add_note(Network *network, NoteKind kind, const char *text)
{
    Note note = {.kind = kind};

    text_copy(note.text, sizeof note.text, text);
    for (size_t i = 0; i < network->notes.count; i++)
        if (text_equal(network->notes.items[i].text, note.text))
            return true;
    return vec_append(&network->notes, note);
}

void network_free(Network *network)
{
    vec_free(&network->layers);
    vec_free(&network->notes);
}

bool layer_is_fused(const Layer *layer)
{
    return layer->form == FORM_FUSED || layer->form == FORM_HALF_FUSED;
}

bool layer_counts(const Layer *layer, bool fused)
{
    return !layer->optional || (fused && layer_is_fused(layer));
}

bool layer_runs(const Layer *layer, bool fused)
{
    return fused ? layer->form == FORM_SINGLE || layer->form == FORM_FUSED : !layer->optional;
}
