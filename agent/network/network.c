#include "agent/network/network.h"

#include <stdarg.h>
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

static bool parse_shape(const char *text, Weight *shape)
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
    Weight shape = weight_of(0, 0);

    *network = (Network){0};
    if (!parse_shape(text, &shape))
        return error_set(err, ERROR_USAGE,
                         "--shape takes COUTxCIN, such as 4096x2048, each from 1 to %d, not %.60s",
                         SHAPE_MAX_CHANNELS, text);

    const Layer layer = {
        .name = "matrix",
        .weight = shape,
        .count = 1,
        .per_token = 1,
        .paddable =
            {[AXIS_CIN] = {"Cin", shape.cin, false}, [AXIS_COUT] = {"Cout", shape.cout, true}},
    };
    return network_add_layer(network, &layer, err);
}

bool network_add_layer(Network *network, const Layer *layer, Error *err)
{
    if (network->layers.count == NETWORK_MAX_LAYERS)
        return error_set(err, "too_large", "there are over %d weights: check fewer at once",
                         NETWORK_MAX_LAYERS);
    return vec_append(&network->layers, *layer) || error_no_memory(err);
}

static bool keep(Network *network, const char **text, Error *err)
{
    if (*text && !file_names_add(&network->texts, *text, err))
        return false;
    *text = *text ? network->texts.items[network->texts.count - 1] : NULL;
    return true;
}

static bool absorb_notes(Network *whole, const Network *part, SourceKind kind, const char *label,
                         Error *err)
{
    for (size_t i = 0; i < part->notes.count; i++) {
        const Note *note = &part->notes.items[i];
        const bool is_own = label && (kind == SOURCE_CONFIG || note->kind == NOTE_NOT_CHECKED);
        if (!network_note(whole, note->kind, err, "%.60s%s%s", is_own ? label : "",
                          is_own ? ": " : "", note->text))
            return false;
    }
    return true;
}

bool network_absorb(Network *whole, Network *part, Source source, const char *label, Error *err)
{
    source.first_layer = whole->layers.count;
    source.layer_count = part->layers.count;
    for (size_t i = 0; i < part->layers.count; i++) {
        part->layers.items[i].source = (uint32_t)whole->sources.count;
        if (!network_add_layer(whole, &part->layers.items[i], err))
            return false;
    }
    for (; part->texts.count > 0; part->texts.count--)
        if (!vec_append(&whole->texts, part->texts.items[part->texts.count - 1]))
            return error_no_memory(err);
    if (!whole->model_type[0])
        memcpy(whole->model_type, part->model_type, sizeof whole->model_type);
    whole->uncounted |= part->uncounted;
    whole->has_functions |= part->has_functions;
    return absorb_notes(whole, part, source.kind, label, err) && keep(whole, &source.path, err) &&
           keep(whole, &source.fix_target, err) &&
           (vec_append(&whole->sources, source) || error_no_memory(err));
}

const char *source_short_name(const char *path)
{
    const char *name = path_name(path);

    if (name > path && (text_equal(name, "config.json") || text_equal(name, "model.mil")))
        for (name--; name > path && name[-1] != '/';)
            name--;
    return name;
}

bool network_has(const Network *network, SourceKind kind)
{
    for (size_t i = 0; i < network->sources.count; i++)
        if (network->sources.items[i].kind == kind)
            return true;
    return false;
}

bool network_add_note(Network *network, NoteKind kind, const char *text)
{
    Note note = {.kind = kind};

    network->incomplete |= kind == NOTE_NOT_CHECKED;
    text_copy(note.text, sizeof note.text, text);
    for (size_t i = 0; i < network->notes.count; i++)
        if (text_equal(network->notes.items[i].text, note.text))
            return true;
    return network->notes.count >= NETWORK_MAX_NOTES || vec_append(&network->notes, note);
}

bool network_note(Network *network, NoteKind kind, Error *err, const char *format, ...)
{
    char text[2 * NOTE_CAPACITY];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    return network_add_note(network, kind, text) || error_no_memory(err);
}

void network_free(Network *network)
{
    vec_free(&network->layers);
    vec_free(&network->notes);
    vec_free(&network->sources);
    file_names_free(&network->texts);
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

void layer_name_pattern(const char *name, char pattern[LAYER_NAME_CAPACITY])
{
    size_t length = 0;

    for (const char *c = name; *c && length + 1 < LAYER_NAME_CAPACITY;) {
        const size_t digits = c > name && strchr("._", c[-1]) ? strspn(c, "0123456789") : 0;
        const bool is_number = digits > 0 && strchr("._", c[digits]);
        pattern[length++] = (char)(is_number ? '*' : *c);
        c += is_number ? digits : 1;
    }
    pattern[length] = '\0';
}
