#include "agent/config/blocks.h"

#include <inttypes.h>
#include <stdio.h>

#define SINGLE ((Layer){.form = FORM_SINGLE})

/* The rows of Q, K and V, and the columns of O. */
typedef struct {
    uint64_t q, k, v, o;
} Widths;

void blocks_add(const Blocks *blocks, const char *name, uint64_t cout, uint64_t cin, Layer layer)
{
    Config *config = blocks->config;

    snprintf(layer.name, sizeof layer.name, "%s%s", blocks->prefix, name);
    if (blocks->count == 0 || config->failed)
        return;
    if (MIN_OF(cout, cin) < 1 || MAX_OF(cout, cin) > SHAPE_MAX_CHANNELS) {
        config_fail(config, "%s would be %" PRIu64 "x%" PRIu64 ", and a side must be from 1 to %d",
                    layer.name, cout, cin, SHAPE_MAX_CHANNELS);
        return;
    }
    layer.weight = weight_of((uint32_t)cout, (uint32_t)cin);
    layer.count = blocks->count;
    layer.per_token = blocks->per_token;
    if (!vec_append(&config->network->layers, layer))
        config_fail_for_memory(config);
}

static uint32_t read_head_dim(const Blocks *blocks, uint32_t heads)
{
    Config *config = blocks->config;
    const uint32_t given = config_size(config, KEY_HEAD_DIM);

    if (given || heads == 0)
        return given;
    if (blocks->hidden % heads != 0)
        config_fail(config, "it gives no head_dim, and %" PRIu32 " heads do not divide %" PRIu32,
                    heads, blocks->hidden);
    config_note(config, NOTE_ASSUMED,
                "head_dim is not given: took %" PRIu32 ", the hidden size over the heads.",
                blocks->hidden / heads);
    return blocks->hidden / heads;
}

/* Falcon's first models carry a num_kv_heads that their code ignores, and so may ChatGLM's. */
static uint32_t read_kv_heads(Config *config, uint32_t heads)
{
    const uint32_t given = config_size(config, KEY_KV_HEADS);
    const bool can_share = config_has_trait(config, "multi_query");
    const bool grouped = config_flag(config, "new_decoder_architecture", false) ||
                         config_member(config, "n_head_kv");

    if (!grouped && config_flag(config, "multi_query", can_share)) {
        if (!config_member(config, "multi_query"))
            config_note(config, NOTE_ASSUMED, "multi_query is not given: took one K and V head.");
        return 1;
    }
    if ((can_share && !grouped) || !config_flag(config, "multi_query_attention", true))
        return heads;
    if (!given)
        config_note(config, NOTE_ASSUMED,
                    "num_key_value_heads is not given: took %" PRIu32 ", one for each head.",
                    heads);
    return given ? given : heads;
}

static Widths read_widths(const Blocks *blocks, Key heads_key)
{
    Config *config = blocks->config;
    const uint32_t heads = config_need(config, heads_key);
    const uint64_t kv_heads = read_kv_heads(config, heads);
    const uint64_t head_dim = read_head_dim(blocks, heads);
    const uint64_t given_value_dim = config_size(config, KEY_VALUE_DIM);
    const uint64_t value_dim = given_value_dim ? given_value_dim : head_dim;

    /* A gated Q holds each head's gate beside its query. */
    const bool gated =
        config_flag(config, "attn_output_gate", config_has_trait(config, "gated_query"));
    return (Widths){heads * head_dim * (gated ? 2 : 1), kv_heads * head_dim, kv_heads * value_dim,
                    heads * value_dim};
}

/* DeepSeek's: Q, K and V each pass through a narrow matrix first. */
static void add_latent_attention(const Blocks *blocks, uint64_t kv_rank)
{
    Config *config = blocks->config;
    const uint64_t heads = config_need(config, KEY_HEADS);
    const uint64_t q_rank = config_size(config, KEY_Q_RANK);
    const uint64_t nope = config_need(config, KEY_NOPE_DIM);
    const uint64_t rope = config_size(config, KEY_ROPE_DIM);
    const uint64_t value_dim = config_need(config, KEY_VALUE_DIM);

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

static void add_grouped_attention(const Blocks *blocks, Widths width)
{
    const bool packed = config_has_trait(blocks->config, "packed_qkv");
    const Layer part = {.form = FORM_PART, .optional = packed};

    blocks_add(blocks, "q_proj", width.q, blocks->hidden, part);
    blocks_add(blocks, "k_proj", width.k, blocks->hidden, part);
    blocks_add(blocks, "v_proj", width.v, blocks->hidden, part);
    blocks_add(blocks, "kv_proj", width.k + width.v, blocks->hidden,
               (Layer){.form = FORM_HALF_FUSED, .optional = true});
    blocks_add(blocks, "qkv_proj", width.q + width.k + width.v, blocks->hidden,
               (Layer){.form = FORM_FUSED, .optional = !packed});
    blocks_add(blocks, "o_proj", blocks->hidden, width.o, SINGLE);
}

void blocks_add_attention(const Blocks *blocks, Key heads_key)
{
    if (blocks->count == 0)
        return;

    const uint32_t kv_rank = config_size(blocks->config, KEY_KV_RANK);
    if (kv_rank)
        add_latent_attention(blocks, kv_rank);
    else
        add_grouped_attention(blocks, read_widths(blocks, heads_key));
}

void blocks_add_cross_attention(const Blocks *blocks)
{
    const Widths width = read_widths(blocks, KEY_HEADS);
    Blocks once = *blocks;

    once.per_token = 0;
    blocks_add(blocks, "q_proj", width.q, blocks->hidden, SINGLE);
    blocks_add(&once, "k_proj", width.k, blocks->hidden, SINGLE);
    blocks_add(&once, "v_proj", width.v, blocks->hidden, SINGLE);
    blocks_add(blocks, "o_proj", blocks->hidden, width.o, SINGLE);
}

void blocks_add_linear_attention(const Blocks *blocks)
{
    if (blocks->count == 0)
        return;

    Config *config = blocks->config;
    const uint64_t key_heads = config_need(config, KEY_LINEAR_KEY_HEADS);
    const uint64_t value_heads = config_need(config, KEY_LINEAR_VALUE_HEADS);
    const uint64_t keys = key_heads * config_need(config, KEY_LINEAR_KEY_DIM);
    const uint64_t values = value_heads * config_need(config, KEY_LINEAR_VALUE_DIM);
    const bool packed = config_has_trait(config, "packed_linear_attention");
    const Layer part = {.form = FORM_PART, .optional = packed};
    const Layer fused = {.form = FORM_FUSED, .optional = !packed};

    blocks_add(blocks, "in_proj_qkv", 2 * keys + values, blocks->hidden, part);
    blocks_add(blocks, "in_proj_z", values, blocks->hidden, part);
    blocks_add(blocks, "in_proj_qkvz", 2 * keys + 2 * values, blocks->hidden, fused);
    blocks_add(blocks, "in_proj_b", value_heads, blocks->hidden, part);
    blocks_add(blocks, "in_proj_a", value_heads, blocks->hidden, part);
    blocks_add(blocks, "in_proj_ba", 2 * value_heads, blocks->hidden, fused);
    blocks_add(blocks, "out_proj", blocks->hidden, values, SINGLE);
}

/* New rows of gate and up feed only the new, zero columns of down, so the width can be padded. */
void blocks_add_ffn(const Blocks *blocks, Dimension width, FfnKind kind)
{
    Layer rows = {.paddable[AXIS_COUT] = width};

    if (kind != FFN_PLAIN) {
        rows.form = FORM_PART;
        rows.optional = kind == FFN_PACKED;
        blocks_add(blocks, "gate_proj", width.size, blocks->hidden, rows);
    }
    blocks_add(blocks, "up_proj", width.size, blocks->hidden, rows);
    if (kind != FFN_PLAIN) {
        rows.form = FORM_FUSED;
        rows.optional = kind != FFN_PACKED;
        blocks_add(blocks, "gate_up_proj", 2 * (uint64_t)width.size, blocks->hidden, rows);
    }
    blocks_add(blocks, "down_proj", blocks->hidden, width.size,
               (Layer){.paddable[AXIS_CIN] = width});
}
