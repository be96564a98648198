#include "agent/config/leftovers.h"

#include <string.h>
#include <strings.h>

#include "common/base/text.h"

/* A file with thousands of strange keys should not give thousands of notes. */
enum { MAX_NOTES = 64 };

enum { MAX_BITS = 16 };

static bool holds_any(const char *name, const cJSON *words)
{
    const cJSON *word;

    cJSON_ArrayForEach(word, words)
        if (strstr(name, word->valuestring))
            return true;
    return false;
}

/* Whether the name holds a word of that list in families.json. */
static bool suggests(const Config *config, const char *name, const char *list)
{
    return holds_any(name, json_get(json_get(config->families, "words"), list));
}

static uint32_t bits_in(const cJSON *value)
{
    uint64_t bits;

    return json_to_uint(value, 1, MAX_BITS, &bits) ? (uint32_t)bits : 0;
}

/* compressed-tensors has groups of layers, each with its own bits. */
static uint32_t bits_of_groups(const cJSON *groups)
{
    const cJSON *group;
    uint32_t bits = 0;

    cJSON_ArrayForEach(group, groups) {
        const uint32_t own = bits_in(json_get(json_get_object(group, "weights"), "num_bits"));

        if (!own || (bits && own != bits))
            return 0;
        bits = own;
    }
    return bits;
}

/* 0 if it does not say, or for small floats such as FP8, which a converter expands to FP16. */
static uint32_t bits_of_scheme(const Config *config, const cJSON *scheme)
{
    static const char *const numbers[] = {"bits", "w_bit", "nbits", "weight_bits"};
    static const char *const formats[] = {"quant_algo", "weights", "quant_method"};
    const cJSON *groups = json_get_object(scheme, "config_groups");

    if (!cJSON_IsObject(scheme))
        return bits_in(scheme);
    if (groups)
        return bits_of_groups(groups);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        if (json_get(scheme, numbers[i]))
            return bits_in(json_get(scheme, numbers[i]));
    if (json_get_bool(scheme, "load_in_4bit", false))
        return 4;
    if (json_get_bool(scheme, "load_in_8bit", false))
        return 8;
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        const char *name = text_or(json_get_text(scheme, formats[i]), "");
        const cJSON *format;

        cJSON_ArrayForEach(format, json_get(config->families, "bits"))
            if (strcasecmp(format->string, name) == 0)
                return bits_in(format);
    }
    return 0;
}

/* MLX lists the layers that have other bits than the rest. */
static bool has_exceptions(const cJSON *scheme, uint32_t bits)
{
    const cJSON *member;

    cJSON_ArrayForEach(member, scheme) {
        const uint32_t own = cJSON_IsObject(member) ? bits_in(json_get(member, "bits")) : 0;

        if (own && own != bits)
            return true;
    }
    return false;
}

/* Others list the layers that they leave as they were. */
static bool leaves_layers_out(const cJSON *scheme)
{
    static const char *const lists[] = {"modules_to_not_convert", "ignore", "ignored_layers",
                                        "exclude_modules", "llm_int8_skip_modules"};
    const cJSON *name;

    for (size_t i = 0; i < COUNT_OF(lists); i++)
        cJSON_ArrayForEach(name, json_get_array(scheme, lists[i]))
            if (!text_equal(cJSON_GetStringValue(name), "lm_head"))
                return true;
    return false;
}

static void read_quantization(Config *config)
{
    static const char *const names[] = {"quantization_config", "quantization", "compression_config",
                                        "quantization_args", "quantization_bit"};
    const cJSON *first = NULL;
    uint32_t bits = 0;
    bool agree = true, mixed = false;

    for (size_t i = 0; i < config->depth * COUNT_OF(names); i++) {
        const cJSON *scheme =
            json_get(config->path[i / COUNT_OF(names)], names[i % COUNT_OF(names)]);

        config_understand(config, scheme);
        if (!scheme || !(scheme->child || cJSON_GetNumberValue(scheme) > 0))
            continue;

        const uint32_t own = bits_of_scheme(config, scheme);
        first = first ? first : scheme;
        agree &= !own || !bits || own == bits;
        mixed |= has_exceptions(scheme, own);
        config->network->bits_vary |= mixed || leaves_layers_out(scheme);
        bits = own ? own : bits;
    }
    config->network->stated_bits = agree ? bits : 0;
    if (first && !config->network->stated_bits)
        config_note(
            config, NOTE_ASSUMED,
            "%s gives no width of integers: sizes are judged as FP16 unless --bits is given.",
            first->string);
    else if (mixed)
        config_note(config, NOTE_ASSUMED,
                    "%s gives some layers bits of their own: took the model's for all.",
                    first->string);
}

static bool is_switched_off(const cJSON *member)
{
    return cJSON_IsNull(member) || cJSON_IsFalse(member) || cJSON_GetNumberValue(member) == 0 ||
           ((cJSON_IsArray(member) || cJSON_IsObject(member)) && !member->child);
}

static bool is_other_model(const Config *config, const cJSON *member)
{
    return cJSON_IsObject(member) && suggests(config, member->string, "models") &&
           !suggests(config, member->string, "not_models");
}

/* A word, such as the name of an activation, is no size. It may still ask for a gate that the
 * family lacks, as in models that bring their own code. */
static bool may_shape_weights(const Config *config, const cJSON *member)
{
    const char *name = member->string;

    if (config->family && !config_has_trait(config, "gated") &&
        text_ends_with(text_or(cJSON_GetStringValue(member), ""), "glu"))
        return true;
    return suggests(config, name, "suspect") && !suggests(config, name, "harmless") &&
           (!cJSON_IsString(member) || strstr(name, "pattern") || strstr(name, "layers"));
}

static unsigned parts_changed_by(const Config *config, const char *name, bool has_experts)
{
    if (suggests(config, name, "elsewhere"))
        return 0;
    if (suggests(config, name, "every_layer"))
        return PART_MIXER | PART_FFN | PART_EXPERTS;
    if (suggests(config, name, "experts") && has_experts)
        return suggests(config, name, "widths") ? PART_EXPERTS : 0;
    if (suggests(config, name, "experts") || suggests(config, name, "feed_forward"))
        return PART_FFN;
    if (suggests(config, name, "mixer"))
        return PART_MIXER;
    return suggests(config, name, "head") ? PART_HEAD : 0;
}

/* Returns the parts that its members put in doubt. */
static unsigned note_members(Config *config, const cJSON *object, bool has_experts)
{
    const cJSON *ignored = json_get(config->family, "ignores"), *member;
    unsigned doubted = 0;

    cJSON_ArrayForEach(member, object) {
        const char *name = member->string;

        if (is_switched_off(member) || config_is_understood(config, member) ||
            config_lists(ignored, name))
            continue;

        const bool is_model = is_other_model(config, member);
        if (!is_model && (object != config->model || !may_shape_weights(config, member)))
            continue;
        if (object == config->model)
            doubted |= parts_changed_by(config, name, has_experts);
        if (config->network->notes.count >= MAX_NOTES)
            config_note(config, NOTE_NOT_CHECKED, "There may be more that is not understood.");
        else
            config_note(config, NOTE_NOT_CHECKED, "%.60s is not %s.", name,
                        is_model ? "read, and its layers are not listed"
                                 : "understood, and may add or change layers");
    }
    return doubted;
}

/* MPT keeps the settings of its attention in an object, and only their type changes a size. */
static void read_attention_settings(Config *config)
{
    const cJSON *settings = json_get_object(config->model, "attn_config");
    const char *const plain = "multihead_attention";

    if (config->family && text_equal(text_or(json_get_text(settings, "attn_type"), plain), plain))
        config_understand(config, settings);
}

void leftovers_read(Config *config)
{
    Network *network = config->network;
    unsigned present = 0, doubted = 0;

    read_quantization(config);
    read_attention_settings(config);
    for (size_t i = 0; i < config->parts.count; i++)
        present |= config->parts.items[i];
    for (size_t i = 0; i < config->depth; i++)
        doubted |= note_members(config, config->path[i], present & PART_EXPERTS);
    for (size_t i = 0; i < network->layers.count; i++)
        network->layers.items[i].in_doubt |= (config->parts.items[i] & doubted) != 0;
}
