/* Reading a config's sizes. config.h declares these. */
#include <inttypes.h>
#include <math.h>

#include "agent/config/config.h"
#include "agent/config/config_keys.h"
#include "common/base/text.h"

const char *config_name(const Config *config, Key key)
{
    const KeyNames *known = &config_keys[key];

    for (const char *const *name = known->names; *name; name++)
        if (json_get(config->model, *name))
            return *name;
    return known->names[0];
}

bool config_states(const Config *config, Key key)
{
    return json_get(config->model, config_name(config, key)) != NULL;
}

void config_skip(Config *config, Key key)
{
    for (const char *const *name = config_keys[key].names; *name; name++)
        config_member(config, *name);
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
                name, size, text_or(config->network->model_type, CONFIG_EXECUTORCH),
                caveat ? " " : "", text_or(caveat, ""));
    return size;
}

uint32_t config_size(Config *config, Key key)
{
    const KeyNames *known = &config_keys[key];
    const cJSON *member = config_member(config, config_name(config, key));

    if (!member && key == KEY_VOCABULARY)
        member = json_get(config->document, known->names[0]);

    /* Meta's params.json leaves the vocabulary to the tokenizer. */
    if (key == KEY_VOCABULARY && cJSON_GetNumberValue(member) == -1)
        return 0;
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

    if (size)
        return size;
    if (!config->family && key != KEY_HIDDEN)
        config_note(config, NOTE_NOT_CHECKED,
                    "%s is not given, so the layers that would need it are not listed.", name);
    else if (config_states(config, key))
        config_fail(config, "%s must not be 0", name);
    else
        config_fail(config,
                    "it gives no %s, under that or any other name that we know: add it, or check "
                    "single matrices with --shape",
                    name);
    return 0;
}

void config_layer_sizes(Config *config, Key key, uint32_t count, LayerSizes *sizes)
{
    const cJSON *list = config_member(config, config_name(config, key));
    const bool listed = cJSON_IsArray(list) && cJSON_GetArraySize(list) == (int)count;
    const cJSON *item = listed ? list->child : NULL;
    uint64_t size = listed ? 0 : config_size(config, key);

    for (uint32_t i = 0; i < count; i++) {
        if (item && !json_to_uint(item, 1, config_keys[key].max, &size))
            config_fail(config, "%s must list whole numbers from 1 to %" PRIu32, list->string,
                        config_keys[key].max);
        sizes->of[i] = config->failed ? 0 : (uint32_t)size;
        item = item ? item->next : NULL;
    }
}

static double read_factor(Config *config, const char *name, const cJSON *value)
{
    enum { MAX_FACTOR = 1024 };
    const double factor = cJSON_GetNumberValue(value);

    if (factor > 0 && factor <= MAX_FACTOR)
        return factor;
    config_fail(config, "%s must be a number above 0 and up to %d", name, MAX_FACTOR);
    return 0;
}

double config_factor(Config *config, const char *name, double fallback)
{
    const cJSON *member = config_member(config, name);

    return member ? read_factor(config, name, member) : fallback;
}

/* To two decimals, with ties to even as in NumPy. */
static double hundredths(double value)
{
    const double scaled = value * 100, nearest = round(scaled);

    return (nearest - scaled == 0.5 && (uint64_t)nearest % 2 ? nearest - 1 : nearest) / 100;
}

/* The nearest multiple, or the next if that would lose over a tenth. */
static uint64_t nearest_multiple(double size, uint64_t step)
{
    const uint64_t nearest = MAX_OF((uint64_t)(size + (double)step / 2) / step, 1) * step;

    return (double)nearest < 0.9 * size ? nearest + step : nearest;
}

bool config_scaled_sizes(Config *config, const char *name, uint32_t base, uint64_t step,
                         uint32_t count, LayerSizes *sizes)
{
    const cJSON *member = config_member(config, name);

    if (!member)
        return false;

    /* One multiplier, one for each layer, or the two ends of a straight line. */
    const int length = cJSON_IsArray(member) ? cJSON_GetArraySize(member) : 0;
    const cJSON *item = length ? member->child : member;
    const double first = read_factor(config, name, item);
    const double last = length == 2 ? read_factor(config, name, item->next) : first;

    if (length && length != 2 && length != (int)count)
        config_fail(config, "%s must list the first and last layers, or all %" PRIu32, name, count);
    for (uint32_t i = 0; i < count && !config->failed; i++) {
        const double factor = length == 2
                                  ? hundredths(first + i * ((last - first) / MAX_OF(count - 1, 1)))
                                  : read_factor(config, name, item);
        const uint64_t size = nearest_multiple(factor * base, MAX_OF(step, 1));

        if (size > SHAPE_MAX_CHANNELS)
            config_fail(config, "%s gives a size over %d", name, SHAPE_MAX_CHANNELS);
        sizes->of[i] = (uint32_t)size;
        item = length > 2 ? item->next : item;
    }
    return true;
}
