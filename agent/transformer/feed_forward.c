/* Feed-forward blocks, dense and of experts. blocks.h declares these. */
#include <inttypes.h>
#include <string.h>

#include "agent/transformer/blocks.h"
#include "common/base/text.h"

/* The name of a width that is worked out, so that no key of the file holds it. */
#define DERIVED_WIDTH "the feed-forward width"

typedef enum { FFN_PLAIN, FFN_GATED, FFN_PACKED /* gated, and stored fused */ } FfnKind;

bool blocks_look_gated(const Config *config)
{
    const char *activation = text_or(json_get_text(config->model, "hidden_act"), "");

    return json_get(config->model, "rms_norm_eps") ||
           json_get(config->model, "num_key_value_heads") || strstr(activation, "glu") ||
           text_equal(activation, "silu") || text_equal(activation, "swish");
}

static FfnKind guess_kind(Config *config)
{
    const bool gated = blocks_look_gated(config);

    config_note(config, NOTE_ASSUMED,
                "The model type%s%s is not known: took it for a plain transformer with separate Q, "
                "K and V and a feed-forward block %s a gate.",
                config->network->model_type[0] ? " " : "", config->network->model_type,
                gated ? "with" : "without");
    return gated ? FFN_GATED : FFN_PLAIN;
}

static FfnKind read_kind(Config *config)
{
    const char *t5_form = json_get_text(config->model, "feed_forward_proj");

    if (t5_form)
        return text_starts_with(t5_form, "gated") ? FFN_GATED : FFN_PLAIN;
    if (!config->family)
        return guess_kind(config);
    if (!config_flag(config, "ffn_with_glu", config_has_trait(config, "gated")))
        return FFN_PLAIN;
    return config_has_trait(config, "packed_gate_up") ? FFN_PACKED : FFN_GATED;
}

/* New rows of gate and up feed only the new, zero columns of down, so the width can be padded. */
static void add_block(const Blocks *blocks, Dimension width, FfnKind kind)
{
    const bool gate_is_guessed = !blocks->config->family;
    Layer up = {.paddable[AXIS_COUT] = width};

    if (width.size == 0 && !blocks->config->family)
        return;
    if (kind != FFN_PLAIN) {
        up.form = FORM_PART;
        up.optional = kind == FFN_PACKED;
    }

    Layer gate = up;
    gate.in_doubt = gate_is_guessed;
    if (kind != FFN_PLAIN)
        blocks_add(blocks, "gate_proj", width.size, blocks->hidden, gate);
    blocks_add(blocks, "up_proj", width.size, blocks->hidden, up);
    gate.form = FORM_FUSED;
    gate.optional = kind != FFN_PACKED;
    if (kind != FFN_PLAIN)
        blocks_add(blocks, "gate_up_proj", 2 * (uint64_t)width.size, blocks->hidden, gate);
    blocks_add(blocks, "down_proj", blocks->hidden, width.size,
               (Layer){.paddable[AXIS_CIN] = width});
}

static Dimension read_dimension(Config *config, Key key)
{
    return (Dimension){.name = config_name(config, key), .size = config_size(config, key)};
}

static Dimension need_dimension(Config *config, Key key)
{
    return (Dimension){.name = config_name(config, key), .size = config_need(config, key)};
}

void blocks_add_ffn(const Blocks *blocks, Key width_key)
{
    add_block(blocks, need_dimension(blocks->config, width_key), read_kind(blocks->config));
}

/* Rounds down, as Python's int() does. */
static Dimension derived(Config *config, const char *name, double size)
{
    if (size > SHAPE_MAX_CHANNELS)
        config_fail(config, "%s would be over %d", name, SHAPE_MAX_CHANNELS);
    return (Dimension){.name = name, .size = config->failed ? 0 : (uint32_t)size};
}

/* Llama's rule, which keeps a gated block about as large as a plain one of that width. */
static Dimension two_thirds(Config *config, uint64_t plain, double factor, uint64_t step)
{
    const uint64_t narrowed = 2 * plain / 3;
    const uint64_t scaled = (uint64_t)(factor * (double)narrowed);
    const uint64_t rounded = step ? (scaled + step - 1) / step * step : scaled;

    return derived(config, DERIVED_WIDTH, (double)rounded);
}

/* LFM2's. block_ff_dim overrides intermediate_size, and a null multiplier skips the rounding too.
 */
static Dimension read_adjusted_width(Config *config)
{
    const char *const multiplier = "block_ffn_dim_multiplier";
    const Dimension given = need_dimension(
        config, config_states(config, KEY_UNADJUSTED_FFN) ? KEY_UNADJUSTED_FFN : KEY_FFN);
    const double factor = config_factor(config, multiplier, 1);
    const bool rounds = !cJSON_IsNull(cJSON_GetObjectItemCaseSensitive(config->model, multiplier));

    config_skip(config, KEY_FFN);
    config_skip(config, KEY_FFN_MULTIPLE);
    if (!config_flag(config, "block_auto_adjust_ff_dim", true))
        return given;
    if (!config_member(config, "block_auto_adjust_ff_dim"))
        config_note(config, NOTE_ASSUMED,
                    "block_auto_adjust_ff_dim is not given: took true, the default of %s.",
                    config->network->model_type);
    return two_thirds(config, given.size, factor,
                      rounds ? config_need(config, KEY_FFN_MULTIPLE) : 0);
}

static Dimension read_width(const Blocks *stack)
{
    Config *config = stack->config;

    if (config_has_trait(config, "adjusted_ffn"))
        return read_adjusted_width(config);

    const Dimension width = read_dimension(config, KEY_FFN);
    if (width.size && config_has_trait(config, "doubled_ffn_size"))
        return (Dimension){.name = "half of intermediate_size", .size = width.size / 2};
    if (json_get_number(config->model, "mlp_ratio") * stack->hidden == width.size)
        config_member(config, "mlp_ratio");
    if (width.size)
        return width;
    if (config_has_trait(config, "two_thirds_ffn"))
        return two_thirds(config, 4 * (uint64_t)stack->hidden,
                          config_factor(config, "ffn_dim_multiplier", 1),
                          config_need(config, KEY_FFN_MULTIPLE));

    const double ratio =
        config_factor(config, "expansion_ratio", config_factor(config, "mlp_ratio", 0));
    if (ratio > 0)
        return derived(config, DERIVED_WIDTH, ratio * stack->hidden);
    if (!config_has_trait(config, "fourfold_ffn"))
        return need_dimension(config, KEY_FFN);
    config_note(config, NOTE_ASSUMED,
                "The feed-forward width is not given: took four times the hidden size, as %s does.",
                config->network->model_type);
    return derived(config, DERIVED_WIDTH, 4.0 * stack->hidden);
}

/* Returns what the widths are called. */
static const char *read_dense_widths(const Blocks *stack, LayerSizes *widths)
{
    Config *config = stack->config;
    const Key key =
        config_has_trait(config, "shared_ffn_is_dense") ? KEY_SHARED_FFN : KEY_DENSE_FFN;
    Dimension width = read_dimension(config, key);

    if (config_has_trait(config, "scaled_layers") &&
        config_scaled_sizes(config, "ffn_multipliers", stack->hidden,
                            config_need(config, KEY_FFN_MULTIPLE), stack->count, widths))
        return DERIVED_WIDTH;
    if (width.size) {
        config_skip(config, KEY_FFN);
    } else if (json_get_array(config->model, config_name(config, KEY_FFN))) {
        config_layer_sizes(config, KEY_FFN, stack->count, widths);
        return config_name(config, KEY_FFN);
    } else {
        width = read_width(stack);
    }
    for (uint32_t i = 0; i < stack->count; i++)
        widths->of[i] = width.size;
    return width.name;
}

static void add_dense(const Blocks *stack, const Layout *layout, FfnKind kind)
{
    Config *config = stack->config;
    const Blocks dense = blocks_each(stack, PART_FFN, "", stack->count);
    const uint32_t first_wide = config_flag(config, "use_double_wide_mlp", false)
                                    ? layout_first_sharing(config, layout->count)
                                    : layout->count;
    LayerSizes widths = {{0}};
    Variants variants = {0};
    const char *name = read_dense_widths(stack, &widths);

    for (uint32_t i = 0; i < layout->count; i++)
        if (layout->dense[i])
            variants_tally(&variants, config,
                           (Variant){.kind = i < first_wide ? "" : "wide.",
                                     .sizes = {widths.of[i]},
                                     .first = i});
    for (size_t i = 0; i < variants.count; i++) {
        const Blocks blocks = variants_blocks(&variants, i, &dense);
        const bool wide = variants.items[i].first >= first_wide;
        const double size = (double)variants.items[i].sizes[0] * (wide ? 2 : 1);

        add_block(&blocks, derived(config, wide ? "the doubled width" : name, size), kind);
    }
}

static uint32_t read_active_experts(Config *config, uint32_t experts)
{
    const uint32_t active = config_size(config, KEY_ACTIVE_EXPERTS);
    const char *name = config_name(config, KEY_ACTIVE_EXPERTS);

    if (active > experts)
        config_fail(config, "%s is %" PRIu32 ", and there are only %" PRIu32 " experts", name,
                    active, experts);
    if (active)
        return active;
    config->network->uncounted = true;
    config_note(config, NOTE_REMARK, "%s is not given, so there is no estimate of time.", name);
    return 1;
}

/* Shared experts are stored as one block, as wide as all of them. */
static void add_shared_expert(const Blocks *sparse, Dimension expert_width, FfnKind kind)
{
    Config *config = sparse->config;
    const Blocks shared = blocks_each(sparse, PART_EXPERTS, "shared_expert.", sparse->count);
    const double count = config_size(config, KEY_SHARED_EXPERTS);
    Dimension width = read_dimension(config, KEY_SHARED_FFN);

    if (width.size == 0)
        width = derived(config, "the shared expert's width", count * expert_width.size);
    if (width.size)
        add_block(&shared, width, kind);
}

static void add_experts(const Blocks *sparse, uint32_t experts, FfnKind kind)
{
    Config *config = sparse->config;
    const uint32_t latent = config_size(config, KEY_EXPERT_INPUT);
    Blocks routed = blocks_each(sparse, PART_EXPERTS, "expert.", sparse->count * experts);
    Dimension width = read_dimension(config, KEY_EXPERT_FFN);

    routed.per_token = sparse->per_token * read_active_experts(config, experts);
    if (width.size == 0) {
        routed.part |= PART_FFN;
        width = read_width(sparse);
    }
    config_skip(config, KEY_FFN); /* understood, even where no layer is dense */
    config_skip(config, KEY_DENSE_FFN);
    blocks_add(sparse, "router", experts, sparse->hidden, SINGLE);
    if (latent) {
        routed.hidden = latent;
        blocks_add(sparse, "latent_in_proj", latent, sparse->hidden, SINGLE);
        blocks_add(sparse, "latent_out_proj", sparse->hidden, latent, SINGLE);
    }
    add_block(&routed, width, config_has_trait(config, "packed_experts") ? FFN_PACKED : kind);
    add_shared_expert(sparse, width, kind);
}

/* In a model that could have experts and has none, their sizes shape nothing. */
static void skip_experts(Config *config)
{
    static const Key keys[] = {
        KEY_EXPERTS,          KEY_ACTIVE_EXPERTS, KEY_EXPERT_FFN,    KEY_EXPERT_INPUT,
        KEY_SHARED_EXPERTS,   KEY_SHARED_FFN,     KEY_SPARSE_PERIOD, KEY_SPARSE_OFFSET,
        KEY_SPARSE_FREQUENCY, KEY_SPARSE_STEP,
    };

    if (!config->family || !config_states(config, KEY_EXPERTS))
        return;
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        config_skip(config, keys[i]);
}

void blocks_add_feed_forward(const Blocks *stack, const Layout *layout)
{
    const FfnKind kind = read_kind(stack->config);
    uint32_t dense = 0, sparse = 0;

    for (uint32_t i = 0; i < layout->count; i++) {
        dense += layout->dense[i];
        sparse += layout->sparse[i];
    }

    const Blocks sparse_blocks = blocks_each(stack, PART_EXPERTS, "", sparse);
    if (dense)
        add_dense(stack, layout, kind);
    if (sparse && layout->experts)
        add_experts(&sparse_blocks, layout->experts, kind);
    else
        skip_experts(stack->config);
}
