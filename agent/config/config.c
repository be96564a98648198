#include "agent/config/config.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "common/base/asset.h"
#include "common/base/text.h"

#define BAD_CONFIG "bad_config"
#define FAMILIES "agent/config/families.json"

/* Where a multimodal model keeps its language model. */
static const char *const nests[] = {"thinker_config", "text_config", "llm_config",
                                    "language_config"};
_Static_assert(COUNT_OF(nests) + 2 <= CONFIG_MAX_DEPTH, "the document, its nests and config_enter");

void config_fail(Config *config, const char *format, ...)
{
    char text[sizeof config->err->message];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (!config->failed)
        error_format(config->err, BAD_CONFIG,
                     "%s. You can check the checkpoint or the converted model instead", text);
    config->failed = true;
}

void config_fail_for_memory(Config *config)
{
    (void)error_no_memory(config->err);
    config->failed = true;
}

void config_note(Config *config, NoteKind kind, const char *format, ...)
{
    char text[NOTE_CAPACITY];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (!network_add_note(config->network, kind, text))
        config_fail_for_memory(config);
}

/* Python writes Infinity and NaN, which JSON lacks. They become "", which is no size either. */
static void blank_python_numbers(Buf *text)
{
    static const char *const words[] = {"-Infinity", "Infinity", "NaN"};
    bool in_string = false;

    for (size_t at = 0; at < text->size; at++) {
        char *here = text->data + at;
        if (*here == '"')
            in_string = !in_string;
        else if (*here == '\\')
            at++;
        for (size_t i = 0; !in_string && i < COUNT_OF(words); i++) {
            if (text_starts_with(here, words[i])) {
                memset(here, ' ', strlen(words[i]));
                here[0] = here[1] = '"';
                at++;
            }
        }
    }
}

bool config_lists(const cJSON *list, const char *word)
{
    const cJSON *item;

    cJSON_ArrayForEach(item, list)
        if (strcasecmp(item->valuestring, word) == 0)
            return true;
    return false;
}

/* "gemma3_text" is the language model of "gemma3". */
static const cJSON *find_family(const cJSON *families, const char *model_type)
{
    char type[NETWORK_NAME_CAPACITY];
    const cJSON *family;

    text_copy(type, sizeof type, model_type + strspn(model_type, " "));
    type[strcspn(type, " ")] = '\0';
    if (text_ends_with(type, "_text"))
        type[strlen(type) - strlen("_text")] = '\0';
    cJSON_ArrayForEach(family, json_get_array(families, "families"))
        if (config_lists(json_get_array(family, "types"), type))
            return family;
    return NULL;
}

static void descend(Config *config, const char *name)
{
    config->model = config_member(config, name);
    config->path[config->depth++] = config->model;
}

void config_enter(Config *config, const char *name, const char *model_type)
{
    if (json_get_object(config->model, name))
        descend(config, name);
    else
        config_fail(config, "it gives no %s", name);
    config->family = find_family(config->families, model_type);
}

/* These files name no model type. One that names an architecture without a head is built by other
 * code than ExecuTorch's Llama. */
static bool is_executorch(const cJSON *model)
{
    return json_get(model, "dim") && json_get(model, "n_heads") &&
           !json_get(model, "architectures") && !json_get(model, "activation") &&
           text_ends_with(text_or(json_get_text(model, "model_architecture"), "LM"), "LM");
}

static void find_model(Config *config)
{
    const char *type = json_get_text(config->document, "model_type");

    config->model = config->path[config->depth++] = config->document;
    for (size_t i = 0; i < COUNT_OF(nests); i++) {
        if (!json_get_object(config->model, nests[i]))
            continue;
        descend(config, nests[i]);
        type = text_or(json_get_text(config->model, "model_type"), type);
    }
    text_copy(config->network->model_type, sizeof config->network->model_type, type);
    config->family = find_family(config->families, !type && is_executorch(config->model)
                                                       ? CONFIG_EXECUTORCH
                                                       : config->network->model_type);
}

bool config_open(Config *config, Buf *text, Network *network, Error *err)
{
    const Asset *families = asset_find(agent_assets, FAMILIES);

    *config = (Config){.network = network, .err = err};
    blank_python_numbers(text);
    config->document = json_parse(buf_text(text), text->size, err);
    if (!config->document)
        return false;
    if (!cJSON_IsObject(config->document))
        return error_set(err, BAD_CONFIG, "a model's config is a JSON object");
    config->families = json_parse(families->data, families->size, err);
    if (!config->families)
        return false;
    find_model(config);
    return !config->failed;
}

void config_close(Config *config)
{
    cJSON_Delete(config->document);
    cJSON_Delete(config->families);
    vec_free(&config->understood);
    vec_free(&config->parts);
}

bool config_is_understood(const Config *config, const cJSON *member)
{
    for (size_t i = 0; i < config->understood.count; i++)
        if (config->understood.items[i] == member)
            return true;
    return false;
}

void config_understand(Config *config, const cJSON *member)
{
    if (member && !config_is_understood(config, member) && !vec_append(&config->understood, member))
        config_fail_for_memory(config);
}

const cJSON *config_member(Config *config, const char *name)
{
    const cJSON *member = json_get(config->model, name);

    config_understand(config, member);
    return member;
}

bool config_flag(Config *config, const char *name, bool fallback)
{
    const cJSON *member = config_member(config, name);

    if (member && !cJSON_IsBool(member))
        config_fail(config, "%s must be true or false", name);
    return member ? cJSON_IsTrue(member) : fallback;
}

bool config_has_trait(const Config *config, const char *trait)
{
    return config_lists(json_get_array(config->family, "traits"), trait);
}
