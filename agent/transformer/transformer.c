#include "agent/transformer/transformer.h"

#include <string.h>

#include "agent/config/leftovers.h"
#include "agent/transformer/blocks.h"
#include "common/base/text.h"

static Blocks stack_of(Config *config, uint32_t hidden, uint32_t count)
{
    return (Blocks){.config = config, .hidden = hidden, .count = count, .per_token = count};
}

static Blocks encoder_of(Config *config, uint32_t hidden, uint32_t count)
{
    config_note(config, NOTE_REMARK,
                "The encoder runs once for a sequence, so it is not in the time lost per token.");
    return (Blocks){.config = config, .prefix = "encoder.", .hidden = hidden, .count = count};
}

/* Gemma 4 gives each layer an embedding of its own, which one matrix projects for them all. */
static void add_layer_inputs(const Blocks *stack)
{
    const uint64_t width = config_size(stack->config, KEY_LAYER_INPUT);
    const Blocks each = blocks_each(stack, PART_FFN, "", width ? stack->count : 0);
    const Blocks once = blocks_each(stack, PART_FFN, "", width ? 1 : 0);

    config_member(stack->config, "vocab_size_per_layer_input");
    blocks_add(&each, "per_layer_input_gate", width, stack->hidden, SINGLE);
    blocks_add(&each, "per_layer_projection", stack->hidden, width, SINGLE);
    blocks_add(&once, "per_layer_model_projection", stack->count * width, stack->hidden, SINGLE);
}

static void add_layers(Config *config, uint32_t hidden, bool follows_encoder)
{
    const Key layers_key = follows_encoder ? KEY_DECODER_LAYERS : KEY_LAYERS;
    Layout layout;

    layout_read(&layout, config, layers_key);

    Blocks stack = stack_of(config, hidden, layout.count);
    stack.in_doubt = follows_encoder && !config->family && !config_states(config, layers_key);
    blocks_add_attention(&stack, &layout, KEY_HEADS);
    blocks_add_other_mixers(&stack, &layout);
    blocks_add_feed_forward(&stack, &layout);
    add_layer_inputs(&stack);
    if (follows_encoder)
        blocks_add_cross_attention(&stack);
}

static void add_encoder(Config *config, uint32_t hidden)
{
    Layout layout;

    layout_read_plain(&layout, config, KEY_ENCODER_LAYERS);

    const Blocks stack = encoder_of(config, hidden, layout.count);
    const Blocks feed_forward = blocks_each(&stack, PART_FFN, "", layout.count);
    blocks_add_attention(&stack, &layout, KEY_ENCODER_HEADS);
    blocks_add_ffn(&feed_forward, KEY_ENCODER_FFN);
}

/* Both halves stay in the file when a class builds only one. Returns whether it has the decoder. */
static bool add_halves(Config *config, uint32_t hidden, bool flagged)
{
    static const Key keys[] = {KEY_DECODER_LAYERS, KEY_HEADS,         KEY_FFN,
                               KEY_ENCODER_LAYERS, KEY_ENCODER_HEADS, KEY_ENCODER_FFN};
    const char *name = blocks_class_name(config->document);
    const bool decoder_only = text_ends_with(name, "ForCausalLM") ||
                              (!name[0] && !flagged && config_flag(config, "is_decoder", false));
    const bool encoder_only =
        strstr(name, "EncoderModel") || strstr(name, "EncoderFor") ||
        text_ends_with(name, "Encoder") || text_ends_with(name, "ForAudioClassification") ||
        text_ends_with(name, "ForTokenClassification") || (!name[0] && !flagged && !decoder_only);

    if (!encoder_only)
        add_layers(config, hidden, true);
    if (!decoder_only)
        add_encoder(config, hidden);
    for (size_t i = 0; (encoder_only || decoder_only) && i < COUNT_OF(keys); i++)
        config_skip(config, keys[i]);
    return !encoder_only || name[0];
}

/* State-space and convolutional models use the same names for other things. */
static bool may_be_transformer(const Config *config)
{
    return config->family ||
           ((config_states(config, KEY_HEADS) || config_states(config, KEY_ENCODER_HEADS)) &&
            !json_get(config->model, "state_size"));
}

static void add_transformer(Config *config, uint32_t head_parts)
{
    const bool has_halves = config_has_trait(config, "encoder_decoder");
    const bool flagged = config_flag(config, "is_encoder_decoder", has_halves);
    const Blocks top = stack_of(config, config_need(config, KEY_HIDDEN), 1);
    const char *type = config->network->model_type;
    bool may_have_head = true;

    if (!config->family)
        config_note(
            config, NOTE_NOT_CHECKED,
            "The model type%s%s is not known, so layers may be missing or have other sizes.",
            type[0] ? " " : "", type);
    if (!may_be_transformer(config))
        config_note(config, NOTE_NOT_CHECKED,
                    "The file describes no attention that we know, so no block is listed.");
    else if (has_halves || flagged)
        may_have_head = add_halves(config, top.hidden, flagged);
    else
        add_layers(config, top.hidden, false);
    if (may_have_head)
        blocks_add_head(&top, head_parts);
    else
        config_skip(config, KEY_VOCABULARY);
}

/* Strided convolutions shrink the spectrogram, and one matrix takes what is left of its bins. */
static void add_subsampling(const Blocks *encoder)
{
    Config *config = encoder->config;
    const uint64_t channels = config_need(config, KEY_SUBSAMPLING_CHANNELS);
    const uint32_t stride = config_need(config, KEY_SUBSAMPLING_STRIDE);
    uint32_t bins = config_need(config, KEY_MEL_BINS), steps = 0;

    for (uint32_t left = config_need(config, KEY_SUBSAMPLING_FACTOR); left > 1; left /= 2) {
        bins /= MAX_OF(stride, 1);
        steps++;
    }

    const Blocks later = blocks_each(encoder, PART_HEAD, "subsampling.", MAX_OF(steps, 1) - 1);
    const Blocks once = blocks_each(encoder, PART_HEAD, "subsampling.", 1);
    blocks_add(&later, "pointwise_conv", channels, channels, SINGLE);
    blocks_add(&once, "linear", encoder->hidden, channels * bins, SINGLE);
}

/* Each layer has two feed-forward blocks, around attention and a convolution. Returns its width. */
static uint32_t add_conformer(Config *config)
{
    const uint32_t hidden = config_need(config, KEY_HIDDEN);
    Layout layout;

    layout_read_plain(&layout, config, KEY_LAYERS);

    const Blocks stack = encoder_of(config, hidden, layout.count);
    const Blocks mixer = blocks_each(&stack, PART_MIXER, "", layout.count);
    const Blocks feed_forward = blocks_each(&stack, PART_FFN, "", 2 * layout.count);
    add_subsampling(&stack);
    blocks_add_attention(&stack, &layout, KEY_HEADS);
    blocks_add(&mixer, "relative_k_proj", hidden, hidden, SINGLE);
    blocks_add(&mixer, "conv.pointwise_conv1", 2 * (uint64_t)hidden, hidden, SINGLE);
    blocks_add(&mixer, "conv.pointwise_conv2", hidden, hidden, SINGLE);
    blocks_add_ffn(&feed_forward, KEY_FFN);
    return hidden;
}

/* An LSTM predicts from the tokens so far. TDT's head also scores each duration. */
static void add_transducer(Config *config)
{
    enum { LSTM_GATES = 4, USUAL_DURATIONS = 5 };
    const cJSON *listed = json_get_array(config->model, "durations");
    const int durations = !config_has_trait(config, "durations") ? 0
                          : listed                               ? cJSON_GetArraySize(listed)
                                                                 : USUAL_DURATIONS;
    const uint64_t outputs = (uint64_t)durations + config_need(config, KEY_VOCABULARY);
    const uint64_t width = config_need(config, KEY_DECODER_HIDDEN);
    const Blocks lstm = stack_of(config, 0, config_need(config, KEY_DECODER_LAYERS));
    const Blocks once = stack_of(config, 0, 1), with_encoder = {.config = config, .count = 1};

    config_enter(config, "encoder_config", "parakeet_encoder");
    blocks_add(&with_encoder, "encoder_projector", width, add_conformer(config), SINGLE);
    blocks_add(&lstm, "decoder.lstm_input", LSTM_GATES * width, width, SINGLE);
    blocks_add(&lstm, "decoder.lstm_hidden", LSTM_GATES * width, width, SINGLE);
    blocks_add(&once, "decoder.projector", width, width, SINGLE);
    blocks_add(&once, "joint.head", outputs, width, SINGLE);
}

static void add_ctc(Config *config)
{
    const uint32_t vocabulary = config_need(config, KEY_VOCABULARY);
    const Blocks with_encoder = {.config = config, .count = 1};

    config_enter(config, "encoder_config", "parakeet_encoder");
    blocks_add(&with_encoder, "ctc_head", vocabulary, add_conformer(config),
               (Layer){.paddable[AXIS_COUT] = {"vocab_size", vocabulary, true}});
}

static void add_model(Config *config, uint32_t head_parts)
{
    if (config_has_trait(config, "transducer"))
        add_transducer(config);
    else if (config_has_trait(config, "ctc"))
        add_ctc(config);
    else if (config_has_trait(config, "conformer"))
        add_conformer(config);
    else
        add_transformer(config, head_parts);
    if (config->network->layers.count == 0)
        config_fail(config, "it describes no matrix in a way that we know");
    if (!config->failed)
        leftovers_read(config);
}

bool transformer_read(Network *network, Buf *text, uint32_t head_parts, Error *err)
{
    Config config;

    *network = (Network){0};
    bool ok = config_open(&config, text, network, err);
    if (ok) {
        add_model(&config, head_parts);
        ok = !config.failed;
    }
    config_close(&config);
    return ok;
}
