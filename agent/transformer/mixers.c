/* What hybrids have in place of attention. blocks.h declares it. */
#include "agent/transformer/blocks.h"
#include "common/base/text.h"

/* A gated delta net, as in Qwen3-Next and Qwen3.5. */
static void add_delta_net(const Blocks *blocks)
{
    Config *config = blocks->config;
    const uint64_t key_heads = config_need(config, KEY_LINEAR_KEY_HEADS);
    const uint64_t value_heads = config_need(config, KEY_LINEAR_VALUE_HEADS);
    const uint64_t keys = key_heads * config_need(config, KEY_LINEAR_KEY_DIM);
    const uint64_t values = value_heads * config_need(config, KEY_LINEAR_VALUE_DIM);
    const bool packed = config_has_trait(config, "packed_linear_attention");
    const Layer part = {.form = FORM_PART, .optional = packed};
    const Layer fused = {.form = FORM_FUSED, .optional = !packed};

    if (!keys || !values)
        return;
    blocks_add(blocks, "in_proj_qkv", 2 * keys + values, blocks->hidden, part);
    blocks_add(blocks, "in_proj_z", values, blocks->hidden, part);
    blocks_add(blocks, "in_proj_qkvz", 2 * keys + 2 * values, blocks->hidden, fused);
    blocks_add(blocks, "in_proj_b", value_heads, blocks->hidden, part);
    blocks_add(blocks, "in_proj_a", value_heads, blocks->hidden, part);
    blocks_add(blocks, "in_proj_ba", 2 * value_heads, blocks->hidden, fused);
    blocks_add(blocks, "out_proj", blocks->hidden, values, SINGLE);
}

/* LFM2's. The depthwise filter between these is no matrix. */
static void add_short_conv(const Blocks *blocks)
{
    const bool packed = config_has_trait(blocks->config, "packed_conv");
    const Layer part = {.form = FORM_PART, .optional = packed};
    const uint64_t hidden = blocks->hidden;

    blocks_add(blocks, "b_proj", hidden, hidden, part);
    blocks_add(blocks, "c_proj", hidden, hidden, part);
    blocks_add(blocks, "x_proj", hidden, hidden, part);
    blocks_add(blocks, "in_proj", 3 * hidden, hidden,
               (Layer){.form = FORM_FUSED, .optional = !packed});
    blocks_add(blocks, "out_proj", hidden, hidden, SINGLE);
}

static void add_mamba(const Blocks *blocks)
{
    Config *config = blocks->config;
    const uint64_t inner = (uint64_t)blocks->hidden * config_need(config, KEY_MAMBA_EXPANSION);
    const uint64_t state = config_need(config, KEY_MAMBA_STATE);
    const bool automatic = !config_states(config, KEY_MAMBA_RANK) ||
                           text_equal(json_get_text(config->model, "mamba_dt_rank"), "auto");
    const uint64_t rank =
        automatic ? (blocks->hidden + 15) / 16 : config_need(config, KEY_MAMBA_RANK);

    blocks_add(blocks, "in_proj", 2 * inner, blocks->hidden, SINGLE);
    blocks_add(blocks, "x_proj", rank + 2 * state, inner, SINGLE);
    blocks_add(blocks, "dt_proj", inner, rank, SINGLE);
    blocks_add(blocks, "out_proj", blocks->hidden, inner, SINGLE);
}

/* One matrix gives the gate, the input, B and C for each group, and a time step for each head. */
static void add_mamba2(const Blocks *blocks)
{
    Config *config = blocks->config;
    const uint64_t heads = config_need(config, KEY_MAMBA_HEADS);
    const uint64_t head_dim = config_size(config, KEY_MAMBA_HEAD_DIM);
    const uint64_t groups = config_need(config, KEY_MAMBA_GROUPS);
    const uint64_t states = groups * config_need(config, KEY_MAMBA_STATE);
    const uint64_t inner =
        head_dim ? heads * head_dim
                 : (uint64_t)blocks->hidden * config_need(config, KEY_MAMBA_EXPANSION);

    config_skip(config, KEY_MAMBA_EXPANSION);
    blocks_add(blocks, "in_proj", 2 * inner + 2 * states + heads, blocks->hidden, SINGLE);
    blocks_add(blocks, "out_proj", blocks->hidden, inner, SINGLE);
}

void blocks_add_other_mixers(const Blocks *stack, const Layout *layout)
{
    static const struct {
        Mixer mixer;
        const char *prefix;
        void (*add)(const Blocks *blocks);
    } kinds[] = {
        {MIXER_DELTA_NET, "linear_attn.", add_delta_net},
        {MIXER_CONV, "conv.", add_short_conv},
        {MIXER_MAMBA, "mamba.", add_mamba},
        {MIXER_MAMBA2, "mamba.", add_mamba2},
    };

    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        Blocks blocks =
            blocks_each(stack, PART_MIXER, kinds[i].prefix, layout_count(layout, kinds[i].mixer));

        blocks.in_doubt |= !stack->config->family;
        if (blocks.count)
            kinds[i].add(&blocks);
    }
}
