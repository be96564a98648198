#include "agent/transformer/layout.h"

#include <inttypes.h>
#include <string.h>

#include "common/base/text.h"

#define PATTERN "hybrid_override_pattern"

typedef struct {
    bool has[CONFIG_MAX_LAYERS];
} LayerSet;

static LayerSet layers_in(const cJSON *list)
{
    LayerSet set = {{false}};
    const cJSON *item;
    uint64_t number;

    cJSON_ArrayForEach(item, list)
        if (json_to_uint(item, 0, CONFIG_MAX_LAYERS - 1, &number))
            set.has[number] = true;
    return set;
}

static const cJSON *listed_types(Config *config)
{
    const cJSON *blocks = config_member(config, "layers_block_type");
    const cJSON *types = config_member(config, "layer_types");

    return types ? types : blocks;
}

/* Where the layers are all alike, only the time estimate needs their number. */
static uint32_t read_count(Config *config, Key key)
{
    static const Key rules[] = {KEY_FULL_ATTENTION_INTERVAL, KEY_LEADING_DENSE_LAYERS,
                                KEY_SPARSE_STEP, KEY_SHARED_KV_LAYERS};
    const char *pattern = text_or(json_get_text(config->model, PATTERN), "");
    const size_t listed = MAX_OF((size_t)cJSON_GetArraySize(listed_types(config)), strlen(pattern));
    const bool stated = config_states(config, key);
    bool differ = config_has_trait(config, "scaled_layers");

    if (!stated && listed > 0 && listed <= CONFIG_MAX_LAYERS)
        return (uint32_t)listed;

    const uint32_t count = config_size(config, key);
    if (count)
        return count;
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        differ |= config_size(config, rules[i]) > 0;
    if (stated || differ) {
        config_need(config, key);
        return 0;
    }
    config->network->uncounted = true;
    config_note(config, NOTE_ASSUMED,
                "%s is not given: listed one layer, so there is no estimate of time.",
                config_name(config, key));
    return 1;
}

void layout_read_plain(Layout *layout, Config *config, Key layers_key)
{
    *layout = (Layout){.count = read_count(config, layers_key)};
    for (uint32_t i = 0; i < layout->count; i++) {
        layout->mixers[i] = MIXER_FULL;
        layout->dense[i] = true;
    }
}

/* What "linear_attention" stands for: transformers gives that name to all of these. */
static Mixer read_linear_mixer(Config *config)
{
    if (config_has_trait(config, "mamba"))
        return MIXER_MAMBA;
    if (config_has_trait(config, "mamba2"))
        return MIXER_MAMBA2;
    if (config_has_trait(config, "packed_conv"))
        return MIXER_CONV;
    return config_size(config, KEY_LINEAR_KEY_HEADS) ? MIXER_DELTA_NET : MIXER_STRANGE;
}

static Mixer mixer_named(const Config *config, const char *type, Mixer linear)
{
    if (text_equal(type, "attention") || text_equal(type, "full_attention"))
        return MIXER_FULL;
    if (text_equal(type, "sliding_attention") || text_equal(type, "chunked_attention"))
        return MIXER_LOCAL;
    if (text_equal(type, "linear_attention") ||
        (text_equal(type, "mamba") && (linear == MIXER_MAMBA || linear == MIXER_MAMBA2)))
        return linear;
    if (text_equal(type, "conv") && config_has_trait(config, "short_conv"))
        return MIXER_CONV;
    if (text_equal(type, "skip_attention") || text_equal(type, "mlp") || text_equal(type, "moe"))
        return MIXER_NONE;
    return MIXER_STRANGE;
}

static const char *type_of_letter(char letter)
{
    switch (letter) {
    case 'M':
        return "mamba";
    case '*':
        return "attention";
    case '-':
        return "mlp";
    case 'E':
        return "moe";
    default:
        return "another letter";
    }
}

/* From a list of types, or else from a pattern of letters. With `one_block`, a layer is a mixer or
 * a feed-forward block and never both. */
static void read_types(Layout *layout, Config *config, const cJSON *types, bool one_block)
{
    const char *pattern = one_block ? cJSON_GetStringValue(types) : NULL, *strange = NULL;
    const Mixer linear = read_linear_mixer(config);
    const cJSON *item = cJSON_IsArray(types) ? types->child : NULL;
    const size_t length = item ? (size_t)cJSON_GetArraySize(types) : strlen(text_or(pattern, ""));

    if (length < layout->count) {
        config_fail(config, "%s must list all %" PRIu32 " layers", types->string, layout->count);
        return;
    }
    for (uint32_t i = 0; i < layout->count && (item || pattern); i++) {
        const char *type =
            item ? text_or(cJSON_GetStringValue(item), "unnamed") : type_of_letter(pattern[i]);

        layout->mixers[i] = mixer_named(config, type, linear);
        strange = layout->mixers[i] == MIXER_STRANGE ? type : strange;
        if (one_block) {
            layout->dense[i] = text_equal(type, "mlp");
            layout->sparse[i] = text_equal(type, "moe");
        }
        item = item ? item->next : NULL;
    }
    if (strange)
        config_note(config, NOTE_NOT_CHECKED,
                    "%s has %" PRIu32 " layers of a kind that is not understood, such as %.60s. %s",
                    types->string, layout_count(layout, MIXER_STRANGE), strange,
                    one_block ? "They are not listed."
                              : "Only their feed-forward matrices are listed.");
}

/* Without a list of types, a rule or a list of numbers says which layers have full attention. */
static void read_rule(Layout *layout, Config *config)
{
    const cJSON *numbers = config_member(config, "full_attn_idxs");

    numbers = numbers ? numbers : config_member(config, "attn_layer_indices");

    const LayerSet listed = layers_in(numbers);
    const uint32_t interval = config_size(config, KEY_FULL_ATTENTION_INTERVAL);
    const uint32_t period = config_size(config, KEY_ATTENTION_PERIOD);
    const uint32_t offset = config_size(config, KEY_ATTENTION_OFFSET);
    const bool usual = !config_has_trait(config, "mamba2");
    const Mixer other =
        config_has_trait(config, "global_layers") ? MIXER_LOCAL : read_linear_mixer(config);

    for (uint32_t i = 0; i < layout->count; i++) {
        const bool full = numbers    ? listed.has[i]
                          : interval ? (i + 1) % interval == 0
                          : period   ? i % period == offset
                                     : usual;
        layout->mixers[i] = full ? MIXER_FULL : other;
    }
    if (layout_count(layout, MIXER_STRANGE))
        config_note(config, NOTE_NOT_CHECKED,
                    "%" PRIu32 " layers have something else in place of attention. Only their "
                    "feed-forward matrices are listed.",
                    layout_count(layout, MIXER_STRANGE));
}

/* A list with "dense" or 0 for each layer that has no experts. */
static void drop_listed_dense(Layout *layout, const cJSON *list)
{
    const cJSON *item = list ? list->child : NULL;

    for (uint32_t i = 0; item && i < layout->count; i++, item = item->next)
        if (text_equal(cJSON_GetStringValue(item), "dense") || cJSON_GetNumberValue(item) == 0)
            layout->sparse[i] = false;
}

static void read_sparse_layers(Layout *layout, Config *config)
{
    const cJSON *sparse_list = json_get_array(config->model, "moe_layers");
    const cJSON *flags = json_get_array(config->model, "moe_layer_freq");
    const LayerSet dense = layers_in(config_member(config, "mlp_only_layers"));
    const LayerSet sparse = layers_in(sparse_list);
    const uint32_t first = config_size(config, KEY_LEADING_DENSE_LAYERS);
    const uint32_t step = config_size(config, KEY_SPARSE_STEP);
    const uint32_t frequency = flags ? 0 : config_size(config, KEY_SPARSE_FREQUENCY);
    const uint32_t period = config_size(config, KEY_SPARSE_PERIOD);
    const uint32_t offset = config_size(config, KEY_SPARSE_OFFSET);
    const bool beside = config_has_trait(config, "experts_beside_ffn");

    config_understand(config, sparse_list);
    config_understand(config, flags);
    for (uint32_t i = first; i < layout->count; i++)
        layout->sparse[i] = (sparse_list ? sparse.has[i] : !step || (i + 1) % step == 0) &&
                            (!frequency || i % frequency == 0) &&
                            (!period || i % period == offset) && !dense.has[i];
    drop_listed_dense(layout, flags);
    drop_listed_dense(layout, config_member(config, "mlp_layer_types"));
    for (uint32_t i = 0; i < layout->count; i++)
        layout->dense[i] = beside || !layout->sparse[i];
}

/* Gemma 4 and ExecuTorch have a switch, without which the number means nothing. */
static uint32_t read_experts(Config *config)
{
    const bool switched = config_has_trait(config, "expert_switch");
    const char *name = config_has_trait(config, "experts_beside_ffn") ? "enable_moe_block" : "moe";

    if (!switched)
        return config_size(config, KEY_EXPERTS);
    if (!json_get_object(config->model, name) && config_flag(config, name, false))
        return config_need(config, KEY_EXPERTS);
    return 0;
}

void layout_read(Layout *layout, Config *config, Key layers_key)
{
    const cJSON *pattern = config_member(config, PATTERN), *list = listed_types(config);
    const bool one_block = pattern || config_has_trait(config, "one_block_layers");

    layout_read_plain(layout, config, layers_key);
    if (list || pattern) {
        config_skip(config, KEY_FULL_ATTENTION_INTERVAL);
        config_skip(config, KEY_ATTENTION_PERIOD);
        read_types(layout, config, list ? list : pattern, one_block);
    } else if (one_block) {
        config_fail(config, "it gives neither " PATTERN " nor layers_block_type");
    } else {
        read_rule(layout, config);
    }
    if (layout->count && config_has_trait(config, "global_layers"))
        layout->mixers[layout->count - 1] = MIXER_FULL;
    if (!one_block)
        layout->experts = read_experts(config);
    else if (memchr(layout->sparse, true, layout->count))
        layout->experts = config_need(config, KEY_EXPERTS);
    if (layout->experts > 1 && !one_block)
        read_sparse_layers(layout, config);
}

uint32_t layout_count(const Layout *layout, Mixer mixer)
{
    uint32_t count = 0;

    for (uint32_t i = 0; i < layout->count; i++)
        count += layout->mixers[i] == mixer;
    return count;
}

uint32_t layout_first_sharing(Config *config, uint32_t count)
{
    const uint32_t sharing = config_size(config, KEY_SHARED_KV_LAYERS);

    if (sharing && sharing >= count)
        config_fail(config, "num_kv_shared_layers must be under the %" PRIu32 " layers", count);
    return sharing < count ? count - sharing : count;
}
