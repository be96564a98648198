/* Attention in its many forms. blocks.h declares these. */
#include <inttypes.h>

#include "agent/transformer/blocks.h"
#include "common/base/text.h"

/* Among a Variant's sizes: the rows of Q, K and V, and the columns of O. */
enum { Q, K, V, O };

typedef struct {
    LayerSizes heads, kv_heads, head_dim;
    uint32_t value_dim; /* 0 if it is head_dim */
    bool gated;         /* Q holds each head's gate beside its query */
    bool has_global;    /* layers of full attention have sizes of their own */
    bool global_k_is_v;
    uint32_t first_sharing; /* from this layer on, K and V are an earlier layer's */
} Attention;

static uint32_t derive_head_dim(const Blocks *blocks, uint32_t heads)
{
    Config *config = blocks->config;

    if (heads == 0)
        return 0;
    if (blocks->hidden % heads != 0 && !config->family)
        return config_need(config, KEY_HEAD_DIM);
    if (blocks->hidden % heads != 0)
        config_fail(config, "it gives no head_dim, and %" PRIu32 " heads do not divide %" PRIu32,
                    heads, blocks->hidden);
    config_note(config, NOTE_ASSUMED,
                "head_dim is not given: took %" PRIu32 ", the hidden size over the heads.",
                blocks->hidden / heads);
    return blocks->hidden / heads;
}

/* Falcon's first models carry a num_kv_heads that their code ignores, and so may ChatGLM's. */
static void read_kv_heads(Config *config, uint32_t count, Attention *attention)
{
    const bool can_share = config_has_trait(config, "multi_query");
    const bool grouped = config_flag(config, "new_decoder_architecture", false) ||
                         config_member(config, "n_head_kv");
    const bool single = !grouped && config_flag(config, "multi_query", can_share);
    const bool ignored =
        (can_share && !grouped) || !config_flag(config, "multi_query_attention", true);
    const uint32_t group = config_size(config, KEY_QUERY_GROUP);
    uint32_t *kv_heads = attention->kv_heads.of;

    config_layer_sizes(config, KEY_KV_HEADS, count, &attention->kv_heads);
    if (single && !config_member(config, "multi_query"))
        config_note(config, NOTE_ASSUMED, "multi_query is not given: took one K and V head.");
    if (!single && !ignored && !group && !kv_heads[0])
        config_note(config, NOTE_ASSUMED,
                    "num_key_value_heads is not given: took %" PRIu32 ", one for each head.",
                    attention->heads.of[0]);
    for (uint32_t i = 0; i < count; i++) {
        if (single)
            kv_heads[i] = 1;
        else if (ignored || !kv_heads[i])
            kv_heads[i] = MAX_OF(attention->heads.of[i] / MAX_OF(group, 1), 1);
    }
}

/* OpenELM's files may leave the heads to be worked out from multipliers of the hidden size. */
static void read_heads(const Blocks *stack, Key key, LayerSizes *heads)
{
    Config *config = stack->config;

    if (config_has_trait(config, "scaled_layers") && !config_states(config, key)) {
        const uint64_t head_dim = config_need(config, KEY_HEAD_DIM);
        const uint64_t step = head_dim * config_need(config, KEY_QUERY_GROUP);

        if (step && config_scaled_sizes(config, "qkv_multipliers", stack->hidden, step,
                                        stack->count, heads)) {
            for (uint32_t i = 0; i < stack->count; i++)
                heads->of[i] /= (uint32_t)head_dim;
            return;
        }
    }
    config_layer_sizes(config, key, stack->count, heads);
    if (heads->of[0] == 0)
        config_need(config, key);
}

/* How transformers 5 saves Gemma 4's global sizes: {"05": {"head_dim": 512}, ...}. */
static bool apply_overrides(const cJSON *overrides, uint32_t count, Attention *attention)
{
    const cJSON *layer, *member;
    uint64_t number, size;

    cJSON_ArrayForEach(layer, overrides) {
        if (!cJSON_IsObject(layer) || !text_to_uint(layer->string, count - 1, &number))
            return false;
        cJSON_ArrayForEach(member, layer) {
            if (!json_to_uint(member, 1, SHAPE_MAX_CHANNELS, &size))
                return false;
            if (text_equal(member->string, "head_dim"))
                attention->head_dim.of[number] = (uint32_t)size;
            else if (text_equal(member->string, "num_key_value_heads"))
                attention->kv_heads.of[number] = (uint32_t)size;
            else
                return false;
        }
    }
    return true;
}

static void read_global_sizes(Config *config, const Layout *layout, Attention *attention)
{
    const cJSON *overrides = json_get_object(config->model, "per_layer_config");

    attention->global_k_is_v = config_flag(config, "attention_k_eq_v", false);
    attention->has_global = attention->global_k_is_v;
    if (overrides) {
        attention->has_global = true;
        config_skip(config, KEY_GLOBAL_HEAD_DIM);
        config_skip(config, KEY_GLOBAL_KV_HEADS);
        if (apply_overrides(overrides, layout->count, attention))
            config_understand(config, overrides);
        return;
    }

    const uint32_t head_dim = config_size(config, KEY_GLOBAL_HEAD_DIM);
    const uint32_t kv_heads = config_size(config, KEY_GLOBAL_KV_HEADS);
    attention->has_global |= head_dim > 0;
    for (uint32_t i = 0; i < layout->count; i++) {
        if (layout->mixers[i] == MIXER_FULL && head_dim)
            attention->head_dim.of[i] = head_dim;
        if (layout->mixers[i] == MIXER_FULL && kv_heads && attention->global_k_is_v)
            attention->kv_heads.of[i] = kv_heads;
    }
}

/* False if the file says too little to list any of it. */
static bool read_attention(const Blocks *stack, Key heads_key, Attention *attention)
{
    Config *config = stack->config;

    read_heads(stack, heads_key, &attention->heads);
    if (attention->heads.of[0] == 0)
        return false;
    read_kv_heads(config, stack->count, attention);

    const uint32_t given = config_size(config, KEY_HEAD_DIM);
    const uint32_t head_dim = given ? given : derive_head_dim(stack, attention->heads.of[0]);
    for (uint32_t i = 0; i < stack->count; i++)
        attention->head_dim.of[i] = head_dim;
    attention->value_dim = config_size(config, KEY_VALUE_DIM);
    attention->gated =
        config_flag(config, "attn_output_gate",
                    config_flag(config, "use_q_gate", config_has_trait(config, "gated_query")));
    attention->first_sharing = layout_first_sharing(config, stack->count);
    return head_dim > 0 && !config->failed;
}

static Variant variant_of(const Attention *attention, uint32_t layer, bool full)
{
    static const char *const kinds[2][2] = {{"", "shared_kv."},
                                            {"full_attn.", "full_attn.shared_kv."}};
    const bool global = full && attention->has_global, shares = layer >= attention->first_sharing;
    const uint64_t heads = attention->heads.of[layer], head_dim = attention->head_dim.of[layer];
    const uint64_t kv_heads = shares ? 0 : attention->kv_heads.of[layer];
    const uint64_t value_dim = attention->value_dim ? attention->value_dim : head_dim;

    return (Variant){
        .kind = kinds[global][shares],
        .first = layer,
        .sizes = {[Q] = heads * head_dim * (attention->gated ? 2 : 1),
                  [K] = kv_heads * head_dim,
                  [V] = global && attention->global_k_is_v ? 0 : kv_heads * value_dim,
                  [O] = heads * value_dim},
    };
}

/* What an unknown model type does without a size is anyone's guess. */
static Blocks resting_on(const Blocks *blocks, Key key)
{
    Blocks result = *blocks;

    result.in_doubt |= !blocks->config->family && !config_states(blocks->config, key);
    return result;
}

static void add_grouped_attention(const Blocks *blocks, const Blocks *keys, const uint64_t *width)
{
    const bool packed = config_has_trait(blocks->config, "packed_qkv");
    const Layer part = {.form = FORM_PART, .optional = packed};

    blocks_add(blocks, "q_proj", width[Q], blocks->hidden, width[K] ? part : SINGLE);
    if (width[K])
        blocks_add(keys, "k_proj", width[K], blocks->hidden, part);
    if (width[V]) {
        blocks_add(keys, "v_proj", width[V], blocks->hidden, part);
        blocks_add(keys, "kv_proj", width[K] + width[V], blocks->hidden,
                   (Layer){.form = FORM_HALF_FUSED, .optional = true});
    }
    if (width[K])
        blocks_add(keys, width[V] ? "qkv_proj" : "qk_proj", width[Q] + width[K] + width[V],
                   blocks->hidden, (Layer){.form = FORM_FUSED, .optional = !packed});
    blocks_add(blocks, "o_proj", blocks->hidden, width[O], SINGLE);
}

static void add_variants(const Blocks *stack, const Layout *layout, Key heads_key)
{
    Attention attention = {0};
    Variants variants = {0};

    if (!read_attention(stack, heads_key, &attention))
        return;
    read_global_sizes(stack->config, layout, &attention);
    for (uint32_t i = 0; i < layout->count; i++)
        if (layout->mixers[i] == MIXER_FULL || layout->mixers[i] == MIXER_LOCAL)
            variants_tally(&variants, stack->config,
                           variant_of(&attention, i, layout->mixers[i] == MIXER_FULL));

    const Blocks queries = resting_on(stack, KEY_HEAD_DIM);
    const bool keys_in_doubt = resting_on(&queries, KEY_KV_HEADS).in_doubt;
    for (size_t i = 0; i < variants.count; i++) {
        const Blocks blocks = variants_blocks(&variants, i, &queries);
        Blocks keys = blocks;

        keys.in_doubt = keys_in_doubt;
        add_grouped_attention(&blocks, &keys, variants.items[i].sizes);
    }
}

/* DeepSeek's: Q, K and V each pass through a narrow matrix first. */
static void add_latent_attention(const Blocks *blocks, uint64_t kv_rank)
{
    Config *config = blocks->config;
    const uint64_t heads = config_need(config, KEY_HEADS);
    const uint64_t q_rank = config_size(config, KEY_Q_RANK);
    const uint64_t nope = config_need(config, KEY_NOPE_DIM);
    const uint64_t rope = config_size(config, KEY_ROPE_DIM);
    const uint64_t value_dim =
        config_has_trait(config, "even_values") && !config_states(config, KEY_VALUE_DIM)
            ? blocks->hidden / MAX_OF(heads, 1)
            : config_need(config, KEY_VALUE_DIM);

    if (!heads || !nope || !value_dim)
        return;

    /* These follow from the sizes above, whatever the file says. */
    config_member(config, "num_key_value_heads");
    config_member(config, "head_dim");
    config_member(config, "qk_head_dim");

    if (q_rank) {
        blocks_add(blocks, "q_a_proj", q_rank, blocks->hidden, SINGLE);
        blocks_add(blocks, "q_b_proj", heads * (nope + rope), q_rank, SINGLE);
    } else {
        blocks_add(blocks, "q_proj", heads * (nope + rope), blocks->hidden, SINGLE);
    }
    blocks_add(blocks, "kv_a_proj", kv_rank + rope, blocks->hidden, SINGLE);
    blocks_add(blocks, "kv_b_proj", heads * (nope + value_dim), kv_rank, SINGLE);
    blocks_add(blocks, "o_proj", blocks->hidden, heads * value_dim, SINGLE);
}

void blocks_add_attention(const Blocks *stack, const Layout *layout, Key heads_key)
{
    const uint32_t count = layout_count(layout, MIXER_FULL) + layout_count(layout, MIXER_LOCAL);
    const Blocks all = blocks_each(stack, PART_MIXER, "", stack->count);
    const Blocks latent = blocks_each(stack, PART_MIXER, "", count);

    if (count == 0) {
        config_skip(stack->config, heads_key);
        config_skip(stack->config, KEY_KV_HEADS);
        config_skip(stack->config, KEY_HEAD_DIM);
        return;
    }

    const uint32_t kv_rank = config_size(stack->config, KEY_KV_RANK);
    if (kv_rank)
        add_latent_attention(&latent, kv_rank);
    else
        add_variants(&all, layout, heads_key);
}

void blocks_add_cross_attention(const Blocks *stack)
{
    const Blocks cross = blocks_each(stack, PART_MIXER, "cross_attn.", stack->count);
    const Blocks blocks = resting_on(&cross, KEY_HEAD_DIM);
    Blocks once = resting_on(&blocks, KEY_KV_HEADS);
    Attention attention = {0};

    if (!read_attention(stack, KEY_HEADS, &attention))
        return;

    const Variant width = variant_of(&attention, 0, false);
    once.per_token = 0;
    blocks_add(&blocks, "q_proj", width.sizes[Q], blocks.hidden, SINGLE);
    blocks_add(&once, "k_proj", width.sizes[K], blocks.hidden, SINGLE);
    blocks_add(&once, "v_proj", width.sizes[V], blocks.hidden, SINGLE);
    blocks_add(&blocks, "o_proj", blocks.hidden, width.sizes[O], SINGLE);
}
