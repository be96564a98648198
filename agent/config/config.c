#include "agent/config/config.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "agent/config/config_keys.h"
#include "common/base/asset.h"
#include "common/base/text.h"

#define BAD_CONFIG "bad_config"
#define FAMILIES "agent/config/families.json"

/* Where a multimodal model keeps its language model. */
static const char *const nests[] = {"thinker_config", "text_config", "llm_config",
                                    "language_config"};

void config_fail(Config *config, const char *format, ...)
{
    char text[sizeof config->err->message];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (!config->failed)
        error_format(config->err, BAD_CONFIG, "%s", text);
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

static bool lists(const cJSON *array, const char *text)
{
    const cJSON *item;

    cJSON_ArrayForEach(item, array)
        if (strcasecmp(item->valuestring, text) == 0)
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
        if (lists(json_get_array(family, "types"), type))
            return family;
    return NULL;
}

static void find_model(Config *config)
{
    const char *type = json_get_text(config->document, "model_type");

    config->model = config->document;
    for (size_t i = 0; i < COUNT_OF(nests); i++) {
        if (!json_get_object(config->model, nests[i]))
            continue;
        config->model = config_member(config, nests[i]);
        type = text_or(json_get_text(config->model, "model_type"), type);
    }
    text_copy(config->network->model_type, sizeof config->network->model_type, type);
    config->family = find_family(config->families, config->network->model_type);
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
}

static bool is_understood(const Config *config, const cJSON *member)
{
    for (size_t i = 0; i < config->understood.count; i++)
        if (config->understood.items[i] == member)
            return true;
    return false;
}

const cJSON *config_member(Config *config, const char *name)
{
    const cJSON *member = json_get(config->model, name);

    if (member && !is_understood(config, member) && !vec_append(&config->understood, member))
        config_fail_for_memory(config);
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
    return lists(json_get_array(config->family, "traits"), trait);
}

const char *config_name(const Config *config, Key key)
{
    const KeyNames *known = &config_keys[key];

    for (const char *const *name = known->names; *name; name++)
        if (json_get(config->model, *name))
            return *name;
    return known->names[0];
}

/* Some models give a size once for each layer. */
static uint32_t read_size(Config *config, const cJSON *member, uint32_t max)
{
    const cJSON *first = cJSON_IsArray(member) ? member->child : member;
    const cJSON *item;
    uint64_t size = 0;

    if (!json_to_uint(first, 0, max, &size))
        config_fail(config, "%s must be a whole number up to %" PRIu32, member->string, max);
    cJSON_ArrayForEach(item, member)
        if (!config->failed && cJSON_GetNumberValue(item) != (double)size)
            config_fail(config, "%s differs from layer to layer: check each size with --shape",
                        member->string);
    return (uint32_t)size;
}

static uint32_t default_size(Config *config, Key key)
{
    const char *name = config_keys[key].names[0];
    const cJSON *fallback = json_get(json_get(config->family, "defaults"), name);
    const char *caveat = json_get_text(json_get(config->family, "caveats"), name);

    /* A null was put there to override the default. */
    if (cJSON_GetObjectItemCaseSensitive(config->model, name))
        return 0;

    /* Only an inner config is saved without its defaults. An outer one that lacks even the hidden
     * size is some other file. */
    if (!fallback || (key == KEY_HIDDEN && config->model == config->document))
        return 0;
    const uint32_t size = read_size(config, fallback, SHAPE_MAX_CHANNELS);
    config_note(config, NOTE_ASSUMED, "%s is not given: took %" PRIu32 ", the default of %s.%s%s",
                name, size, config->network->model_type, caveat ? " " : "", text_or(caveat, ""));
    return size;
}

uint32_t config_size(Config *config, Key key)
{
    const KeyNames *known = &config_keys[key];
    const cJSON *member = config_member(config, config_name(config, key));

    if (!member && key == KEY_VOCABULARY)
        member = json_get(config->document, known->names[0]);
    const uint32_t size =
        member ? read_size(config, member, known->max) : default_size(config, key);

    /* A second name is understood only if it agrees. */
    for (const char *const *name = known->names; *name; name++)
        if (json_get_number(config->model, *name) == size)
            config_member(config, *name);
    return config->failed ? 0 : size;
}

uint32_t config_need(Config *config, Key key)
{
    const uint32_t size = config_size(config, key);
    const char *name = config_name(config, key);

    if (size == 0 && json_get(config->model, name))
        config_fail(config, "%s must not be 0", name);
    else if (size == 0)
        config_fail(config,
                    "it gives no %s, under that or any other name that we know: add it, or check "
                    "single matrices with --shape",
                    name);
    return size;
}

static bool is_quantization(const cJSON *member)
{
    return cJSON_IsObject(member) && (text_starts_with(member->string, "quantization") ||
                                      text_equal(member->string, "compression_config"));
}

static bool is_other_model(const cJSON *member)
{
    return cJSON_IsObject(member) && member->child && strstr(member->string, "_config") &&
           !text_equal(member->string, "generation_config") &&
           !text_equal(member->string, "transformers.js_config");
}

static bool is_switched_off(const cJSON *member)
{
    return cJSON_IsNull(member) || cJSON_IsFalse(member) || cJSON_GetNumberValue(member) == 0 ||
           (cJSON_IsArray(member) && !member->child);
}

/* A file with thousands of strange keys should not give thousands of notes. */
enum { MAX_NOTES = 64 };

static void note_members(Config *config, const cJSON *object)
{
    const cJSON *member;

    cJSON_ArrayForEach(member, object) {
        if (config->network->notes.count >= MAX_NOTES) {
            config_note(config, NOTE_NOT_CHECKED, "There may be more that is not understood.");
            return;
        }
        if (is_understood(config, member) || is_switched_off(member))
            continue;
        if (is_quantization(member))
            config_note(config, NOTE_ASSUMED,
                        "%.60s is ignored: sizes are judged as FP16. The notch has not been "
                        "measured with compressed weights.",
                        member->string);
        else if (is_other_model(member))
            config_note(config, NOTE_NOT_CHECKED,
                        "%.60s is not read, and its layers are not listed.", member->string);
        else if (object == config->model && config_key_may_shape_weights(member->string))
            config_note(config, NOTE_NOT_CHECKED,
                        "%.60s is not understood, and may add or change layers.", member->string);
    }
}

void config_note_the_rest(Config *config)
{
    const cJSON *object = config->document;

    note_members(config, object);
    for (size_t i = 0; i < COUNT_OF(nests); i++) {
        if (json_get_object(object, nests[i])) {
            object = json_get_object(object, nests[i]);
            note_members(config, object);
        }
    }
}
