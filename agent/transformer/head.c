/* What follows the last layer, which depends on the class in `architectures`. blocks.h declares
 * these. */
#include <string.h>

#include "agent/transformer/blocks.h"
#include "common/base/text.h"

typedef enum {
    HEAD_UNSTATED,
    HEAD_STRANGE, /* a class whose name says nothing that we know */
    HEAD_NONE,
    HEAD_LM,
    HEAD_LABELS,
    HEAD_TASK,
} Head;

/* The first that a class's name holds decides. */
static const struct {
    const char *word;
    Head head;
} class_words[] = {
    {"CausalLM", HEAD_LM},
    {"MaskedLM", HEAD_LM},
    {"Seq2SeqLM", HEAD_LM},
    {"LMHead", HEAD_LM},
    {"DoubleHeads", HEAD_LM},
    {"ConditionalGeneration", HEAD_LM},
    {"MTModel", HEAD_LM},
    {"ForSequenceClassification", HEAD_LABELS},
    {"ForTokenClassification", HEAD_LABELS},
    {"Classification", HEAD_TASK},
    {"QuestionAnswering", HEAD_TASK},
    {"MultipleChoice", HEAD_TASK},
    {"Reward", HEAD_TASK},
    {"Retrieval", HEAD_TASK},
    {"Ranking", HEAD_TASK},
    {"Embedding", HEAD_TASK},
    {"ForCTC", HEAD_TASK},
    {"ForPreTraining", HEAD_TASK},
    {"WithProjection", HEAD_TASK},
};

const char *blocks_class_name(const cJSON *model)
{
    return text_or(cJSON_GetStringValue(cJSON_GetArrayItem(json_get(model, "architectures"), 0)),
                   "");
}

static Head head_of_class(const Config *config, const char *name)
{
    if (!name[0])
        return HEAD_UNSTATED;
    if (text_ends_with(name, "ForPreTraining") && config_has_trait(config, "encoder") &&
        !config_has_trait(config, "discriminator"))
        return HEAD_LM;
    for (size_t i = 0; i < COUNT_OF(class_words); i++)
        if (strstr(name, class_words[i].word))
            return class_words[i].head;
    if (text_ends_with(name, "Model") || text_ends_with(name, "Encoder"))
        return config_has_trait(config, "head_in_base") ? HEAD_LM : HEAD_NONE;
    return HEAD_STRANGE;
}

/* A wrapper such as InternVLChatModel leaves it to the class of the language model inside. */
static Head read_head(Config *config)
{
    Head head = HEAD_UNSTATED;

    if (!config_flag(config, "apply_output", true))
        return HEAD_NONE;
    for (size_t i = 0; i < config->depth; i++) {
        const Head inner = head_of_class(config, blocks_class_name(config->path[i]));

        if (inner == HEAD_LM || inner == HEAD_LABELS || inner == HEAD_TASK)
            return inner;
        head = head == HEAD_UNSTATED ? inner : head;
    }
    if (head != HEAD_UNSTATED)
        return head;
    if (config_has_trait(config, "encoder"))
        return HEAD_NONE;
    return config->family && !json_get_bool(config->model, "use_bidirectional_attention", false)
               ? HEAD_LM
               : HEAD_STRANGE;
}

/* As nearly equal as can be: the first parts take a row of the remainder each. */
static void add_head_parts(const Blocks *stack, uint32_t vocabulary, uint32_t cin, uint32_t parts)
{
    const char *name = parts > 1 ? "each part of the LM head" : "vocab_size";
    const uint32_t rows = vocabulary / parts, longer = vocabulary % parts;
    const Blocks first = blocks_each(stack, PART_HEAD, "", longer),
                 rest = blocks_each(stack, PART_HEAD, "", parts - longer);

    blocks_add(&first, "lm_head_first", rows + 1, cin,
               (Layer){.paddable[AXIS_COUT] = {name, rows + 1, true}});
    blocks_add(&rest, "lm_head", rows, cin, (Layer){.paddable[AXIS_COUT] = {name, rows, true}});
}

static void add_lm_head(const Blocks *once, uint32_t cin, uint32_t parts)
{
    Config *config = once->config;
    const uint32_t vocabulary = config_size(config, KEY_VOCABULARY);

    if (vocabulary == 0) {
        config_note(config, NOTE_NOT_CHECKED, "vocab_size is not given, so no LM head is listed.");
        return;
    }
    add_head_parts(once, vocabulary, cin, parts);
    if (json_get_bool(config->model, "tie_word_embeddings", false))
        config_note(config, NOTE_REMARK,
                    "The LM head is tied to the embedding. It still runs as a matrix, and only "
                    "that copy needs a fix.");
}

/* transformers leaves the labels out of the file when there are two. */
static void add_score(const Blocks *once, uint32_t cin)
{
    const cJSON *document = once->config->document;
    uint64_t labels = (uint64_t)cJSON_GetArraySize(json_get_object(document, "id2label"));

    if (!labels && !json_to_uint(json_get(document, "num_labels"), 1, UINT32_MAX, &labels))
        labels = 2;
    blocks_add(once, "score", labels, cin, SINGLE);
}

static void add_other_head(const Blocks *once, Head head, uint32_t cin, uint32_t parts)
{
    Config *config = once->config;
    const bool is_encoder = config_has_trait(config, "encoder");
    const bool is_decoder = config->family
                                ? !is_encoder && !config_has_trait(config, "encoder_decoder")
                                : blocks_look_gated(config);
    Blocks doubted = *once;

    doubted.in_doubt = true;
    if (is_encoder && (head != HEAD_NONE || config_has_trait(config, "pooler"))) {
        config_note(config, NOTE_NOT_CHECKED,
                    "This encoder's pooler and task head are not listed.");
    } else if (head == HEAD_LABELS && is_decoder && config->family) {
        add_score(once, cin);
    } else if (head == HEAD_STRANGE) {
        config_note(config, NOTE_NOT_CHECKED,
                    "architectures does not tell whether the model has an LM head.");
        if (is_decoder)
            add_lm_head(&doubted, cin, parts);
    } else if (head != HEAD_NONE) {
        config_note(config, NOTE_NOT_CHECKED, "The model's task head is not listed.");
    }
}

void blocks_add_head(const Blocks *stack, uint32_t parts)
{
    Config *config = stack->config;
    const Blocks once = blocks_each(stack, PART_HEAD, "", 1);
    const bool is_encoder = config_has_trait(config, "encoder");
    const uint32_t given = config_size(config, is_encoder ? KEY_ENCODER_EMBEDDING : KEY_EMBEDDING);
    const uint32_t cin = given ? given : stack->hidden;
    const Head head = read_head(config);

    if (cin != stack->hidden)
        blocks_add(&once, "project_in", stack->hidden, cin, SINGLE);
    if (cin != stack->hidden && (!is_encoder || head == HEAD_LM))
        blocks_add(&once, "project_out", cin, stack->hidden, SINGLE);
    if (head == HEAD_LM) {
        add_lm_head(&once, cin, parts);
    } else {
        config_skip(config, KEY_VOCABULARY);
        add_other_head(&once, head, cin, parts);
    }
}
