#include "agent/config/transformer.h"

#include <inttypes.h>
#include <string.h>

#include "agent/config/blocks.h"
#include "common/base/text.h"

/* The values of layer_types that differ only in their mask. */
static const char *const attention_types[] = {"attention", "full_attention", "sliding_attention",
                                              "chunked_attention"};

/* Of `blocks`, the given number, each with `copies` of which `active` run for a token. */
static Blocks some_of(const Blocks *blocks, const char *prefix, uint32_t count, uint32_t copies,
                      uint32_t active)
{
    return (Blocks){blocks->config, prefix, blocks->hidden, count * copies, count * active};
}

static Blocks each_of(const Blocks *blocks, const char *prefix, uint32_t count)
{
    return some_of(blocks, prefix, count, 1, 1);
}

static uint32_t count_listed_types(const Blocks *stack, const cJSON *types, uint32_t *linear)
{
    Config *config = stack->config;
    const bool knows_linear = config_size(config, KEY_LINEAR_KEY_HEADS) > 0;
    const char *strange = NULL;
    const cJSON *item;
    uint32_t attention = 0;

    if (!cJSON_IsArray(types) || cJSON_GetArraySize(types) < (int)stack->count) {
        config_fail(config, "layer_types must list all %" PRIu32 " layers", stack->count);
        return 0;
    }
    item = types->child;
    for (uint32_t i = 0; i < stack->count; i++, item = item->next) {
        const char *type = text_or(cJSON_GetStringValue(item), "unnamed");
        if (text_index(type, attention_types, COUNT_OF(attention_types)) >= 0)
            attention++;
        else if (knows_linear && text_equal(type, "linear_attention"))
            ++*linear;
        else
            strange = type;
    }
    if (strange)
        config_note(config, NOTE_NOT_CHECKED,
                    "layer_types has %" PRIu32 " layers of a kind that is not understood, such as "
                    "%.60s. Only their feed-forward matrices are listed.",
                    stack->count - attention - *linear, strange);
    return attention;
}

static void add_attention(const Blocks *stack)
{
    Config *config = stack->config;
    const cJSON *types = config_member(config, "layer_types");
    uint32_t full = stack->count, linear = 0;

    if (types) {
        config_member(config, config_name(config, KEY_FULL_ATTENTION_INTERVAL));
        full = count_listed_types(stack, types, &linear);
    } else {
        full /= MAX_OF(config_size(config, KEY_FULL_ATTENTION_INTERVAL), 1);
        linear = stack->count - full;
    }

    const Blocks full_blocks = each_of(stack, "", full);
    const Blocks linear_blocks = each_of(stack, "linear_attn.", linear);
    blocks_add_attention(&full_blocks, KEY_HEADS);
    blocks_add_linear_attention(&linear_blocks);
}

/* Networks with RMS norms, grouped heads or SiLU nearly always have a gate. */
static bool guess_gate(Config *config)
{
    const char *activation = text_or(json_get_text(config->model, "hidden_act"), "");
    const bool gated = json_get(config->model, "rms_norm_eps") ||
                       json_get(config->model, "num_key_value_heads") ||
                       strstr(activation, "glu") || text_equal(activation, "silu") ||
                       text_equal(activation, "swish");

    config_note(config, NOTE_ASSUMED,
                "The model type%s%s is not known: took it for a plain transformer with separate Q, "
                "K and V and a feed-forward block %s a gate.",
                config->network->model_type[0] ? " " : "", config->network->model_type,
                gated ? "with" : "without");
    return gated;
}

static FfnKind read_ffn_kind(Config *config)
{
    const char *t5_form = text_or(json_get_text(config->model, "feed_forward_proj"), "");

    if (config_has_trait(config, "packed_gate_up"))
        return FFN_PACKED;
    if (config_has_trait(config, "gated") || text_starts_with(t5_form, "gated"))
        return FFN_GATED;
    return !config->family && guess_gate(config) ? FFN_GATED : FFN_PLAIN;
}

static Dimension read_dimension(Config *config, Key key)
{
    return (Dimension){.name = config_name(config, key), .size = config_size(config, key)};
}

/* A size that the file gives only as a product. */
static Dimension product(Config *config, const char *name, uint32_t a, uint32_t b)
{
    if ((uint64_t)a * b > SHAPE_MAX_CHANNELS)
        config_fail(config, "%s would be over %d", name, SHAPE_MAX_CHANNELS);
    return (Dimension){.name = name, .size = config->failed ? 0 : a * b};
}

static Dimension read_ffn_width(const Blocks *stack)
{
    Config *config = stack->config;
    Dimension width = read_dimension(config, KEY_FFN);

    if (width.size && config_has_trait(config, "doubled_ffn_size"))
        return (Dimension){.name = "half of intermediate_size", .size = width.size / 2};
    if (width.size)
        return width;

    uint32_t ratio = config_size(config, KEY_FFN_RATIO);
    if (ratio == 0 && config_has_trait(config, "fourfold_ffn")) {
        ratio = 4;
        config_note(
            config, NOTE_ASSUMED,
            "The feed-forward width is not given: took four times the hidden size, as %s does.",
            config->network->model_type);
    }
    if (ratio)
        return product(config, "the feed-forward width", stack->hidden, ratio);
    width.size = config_need(config, KEY_FFN);
    return width;
}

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

/* Each family has its own way to say which layers have experts. */
static uint32_t count_sparse_layers(const Blocks *stack)
{
    Config *config = stack->config;
    const cJSON *sparse_list = config_member(config, "moe_layers");
    const LayerSet dense = layers_in(config_member(config, "mlp_only_layers"));
    const LayerSet sparse = layers_in(sparse_list);
    const uint32_t first = config_size(config, KEY_LEADING_DENSE_LAYERS);
    const uint32_t step = config_size(config, KEY_SPARSE_STEP);
    const uint32_t frequency = config_size(config, KEY_SPARSE_FREQUENCY);
    uint32_t count = 0;

    for (uint32_t i = first; i < stack->count; i++)
        count += (!step || (i + 1) % step == 0) && (!frequency || i % frequency == 0) &&
                 !dense.has[i] && (!sparse_list || sparse.has[i]);
    return count;
}

static uint32_t read_active_experts(Config *config, uint32_t experts)
{
    const uint32_t active = config_need(config, KEY_ACTIVE_EXPERTS);

    if (active > experts)
        config_fail(config, "%s is %" PRIu32 ", and there are only %" PRIu32 " experts",
                    config_name(config, KEY_ACTIVE_EXPERTS), active, experts);
    return active;
}

/* Shared experts are stored as one block, as wide as all of them. */
static void add_shared_expert(const Blocks *sparse, Dimension expert_width, FfnKind kind)
{
    Config *config = sparse->config;
    const Blocks shared = each_of(sparse, "shared_expert.", sparse->count);
    const uint32_t count = config_size(config, KEY_SHARED_EXPERTS);
    Dimension width = read_dimension(config, KEY_SHARED_FFN);

    if (width.size == 0)
        width = product(config, "the shared expert's width", count, expert_width.size);
    if (width.size)
        blocks_add_ffn(&shared, width, kind);
}

static void add_experts(const Blocks *sparse, uint32_t experts, FfnKind kind)
{
    Config *config = sparse->config;
    const uint32_t active = read_active_experts(config, experts);
    const Blocks routed = some_of(sparse, "expert.", sparse->count, experts, active);
    Dimension width = read_dimension(config, KEY_EXPERT_FFN);

    if (width.size == 0)
        width = read_ffn_width(sparse);
    config_size(config, KEY_FFN); /* understood, even where no layer is dense */
    blocks_add(sparse, "router", experts, sparse->hidden, (Layer){0});
    blocks_add_ffn(&routed, width, config_has_trait(config, "packed_experts") ? FFN_PACKED : kind);
    add_shared_expert(sparse, width, kind);
}

static void add_feed_forward(const Blocks *stack)
{
    Config *config = stack->config;
    const FfnKind kind = read_ffn_kind(config);
    const uint32_t experts = config_size(config, KEY_EXPERTS);
    const Blocks sparse = each_of(stack, "", experts > 1 ? count_sparse_layers(stack) : 0);
    const Blocks dense = each_of(stack, "", stack->count - sparse.count);
    const Dimension dense_width = read_dimension(config, KEY_DENSE_FFN);

    if (dense.count)
        blocks_add_ffn(&dense, dense_width.size ? dense_width : read_ffn_width(stack), kind);
    if (sparse.count)
        add_experts(&sparse, experts, kind);
}

/* As nearly equal as can be: the first parts take a row of the remainder each. */
static void add_head_parts(const Blocks *stack, uint32_t vocabulary, uint32_t cin, uint32_t parts)
{
    const char *name = parts > 1 ? "each part of the LM head" : "vocab_size";
    const uint32_t rows = vocabulary / parts, longer = vocabulary % parts;
    const Blocks first = each_of(stack, "", longer), rest = each_of(stack, "", parts - longer);

    blocks_add(&first, "lm_head_first", rows + 1, cin,
               (Layer){.paddable[AXIS_COUT] = {name, rows + 1, true}});
    blocks_add(&rest, "lm_head", rows, cin, (Layer){.paddable[AXIS_COUT] = {name, rows, true}});
}

static bool has_lm_head(const Config *config)
{
    const cJSON *architecture = cJSON_GetArrayItem(json_get(config->document, "architectures"), 0);
    const char *name = text_or(cJSON_GetStringValue(architecture), "");

    return !config_has_trait(config, "encoder") || strstr(name, "LM") ||
           text_ends_with(name, "ForPreTraining");
}

static void add_head(const Blocks *stack, uint32_t parts)
{
    Config *config = stack->config;
    const Blocks once = each_of(stack, "", 1);
    const uint32_t vocabulary = config_size(config, KEY_VOCABULARY);
    const uint32_t embedding = config_size(config, KEY_EMBEDDING);
    const uint32_t cin = embedding ? embedding : stack->hidden;

    if (cin != stack->hidden) {
        blocks_add(&once, "project_in", stack->hidden, cin, (Layer){0});
        blocks_add(&once, "project_out", cin, stack->hidden, (Layer){0});
    }
    if (!has_lm_head(config)) {
        config_note(config, NOTE_NOT_CHECKED,
                    "This encoder's pooler and task head are not listed.");
    } else if (vocabulary == 0) {
        config_note(config, NOTE_NOT_CHECKED, "vocab_size is not given, so no LM head is listed.");
    } else {
        add_head_parts(stack, vocabulary, cin, parts);
        if (json_get_bool(config->model, "tie_word_embeddings", false))
            config_note(config, NOTE_REMARK,
                        "The LM head is tied to the embedding. It still runs as a matrix, and only "
                        "that copy needs a fix.");
    }
}

static void add_encoder(const Blocks *decoder)
{
    Config *config = decoder->config;
    const uint32_t layers = config_need(config, KEY_ENCODER_LAYERS);
    const Blocks cross = each_of(decoder, "cross_attn.", decoder->count);
    const Blocks encoder = some_of(decoder, "encoder.", layers, 1, 0);
    const Dimension width = {.name = config_name(config, KEY_ENCODER_FFN),
                             .size = config_need(config, KEY_ENCODER_FFN)};

    blocks_add_cross_attention(&cross);
    blocks_add_attention(&encoder, KEY_ENCODER_HEADS);
    blocks_add_ffn(&encoder, width, read_ffn_kind(config));
    config_note(config, NOTE_REMARK,
                "The encoder runs once for a sequence, so it is not in the time lost per token.");
}

static void add_transformer(Config *config, uint32_t head_parts)
{
    const bool has_encoder =
        config_flag(config, "is_encoder_decoder", config_has_trait(config, "encoder_decoder"));
    Blocks stack = {.config = config, .prefix = "", .hidden = config_need(config, KEY_HIDDEN)};

    stack.count = stack.per_token =
        config_need(config, has_encoder ? KEY_DECODER_LAYERS : KEY_LAYERS);
    add_attention(&stack);
    add_feed_forward(&stack);
    if (has_encoder)
        add_encoder(&stack);
    add_head(&stack, head_parts);
    config_note_the_rest(config);
}

bool transformer_read(Network *network, Buf *text, uint32_t head_parts, Error *err)
{
    Config config;

    *network = (Network){0};
    bool ok = config_open(&config, text, network, err);
    if (ok) {
        add_transformer(&config, head_parts);
        ok = !config.failed;
    }
    config_close(&config);
    return ok;
}
