/* Mutates JSON as a tree. Changed bytes seldom parse, so they alone would hardly ever reach the
 * code behind the parser. Other input, and one JSON input in four, is left to libFuzzer. */
#include <stdlib.h>
#include <string.h>

#include "common/base/json.h"
#include "common/base/rng.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);

enum { MAX_TEXT = 256, MAX_COPIES = 80 };

typedef struct {
    cJSON *parent, *value;
} Place;

/* A walk down from the top, so that a long array of samples is no likelier than one field. */
static Place choose(Rng *rng, cJSON *document)
{
    Place place = {NULL, document};

    while (place.value->child && (!place.parent || rng_below(rng, 8) > 0)) {
        const size_t index = rng_below(rng, (uint32_t)cJSON_GetArraySize(place.value));
        place = (Place){place.value, cJSON_GetArrayItem(place.value, (int)index)};
    }
    return place;
}

static cJSON *other_number(Rng *rng, double number)
{
    static const double edges[] = {
        0,          1,          -1,   0.5,    16,     32,     255,     256,     2016,
        2048,       4096,       8192, 65535,  65536,  1e-320, 1 << 24, 1 << 23, 2147483648,
        4294967295, 4294967296, 1e12, 0x1p53, 0x1p63, 0x1p64, 1e308,   -1e308};
    static const double factors[] = {0.5, 2, 3, 1000, -1};

    switch (rng_below(rng, 3)) {
    case 0:
        return cJSON_CreateNumber(edges[rng_below(rng, COUNT_OF(edges))]);
    case 1:
        return cJSON_CreateNumber(number * factors[rng_below(rng, COUNT_OF(factors))]);
    default:
        return cJSON_CreateNumber(number + (double)rng_below(rng, 129) - 64);
    }
}

static cJSON *other_text(const char *text)
{
    char copy[MAX_TEXT + 1];
    const size_t length = strnlen(text, MAX_TEXT);

    memcpy(copy, text, length);
    copy[LLVMFuzzerMutate((uint8_t *)copy, length, MAX_TEXT)] = '\0';
    return cJSON_CreateString(copy);
}

static cJSON *other_value(Rng *rng, cJSON *document, const cJSON *value)
{
    static const char *const bare[] = {"null", "true", "false", "0", "\"\"", "[]", "{}", "[[]]"};

    if (rng_below(rng, 4) > 0 && cJSON_IsNumber(value))
        return other_number(rng, value->valuedouble);
    if (rng_below(rng, 4) > 0 && cJSON_IsString(value))
        return other_text(value->valuestring);
    if (rng_below(rng, 2) > 0)
        return cJSON_Duplicate(choose(rng, document).value, true);
    return cJSON_Parse(bare[rng_below(rng, COUNT_OF(bare))]);
}

static void add_like(cJSON *parent, const char *name, cJSON *value)
{
    if (cJSON_IsArray(parent) ? !cJSON_AddItemToArray(parent, value)
                              : !cJSON_AddItemToObject(parent, name ? name : "", value))
        cJSON_Delete(value);
}

static void change(Rng *rng, cJSON *document)
{
    const Place place = choose(rng, document);
    const size_t way = rng_below(rng, 8);

    if (!place.parent)
        return;
    if (way == 0) {
        cJSON_Delete(cJSON_DetachItemViaPointer(place.parent, place.value));
    } else if (way == 1 && cJSON_IsArray(place.parent)) {
        for (size_t copies = rng_below(rng, 4) ? 1 : rng_below(rng, MAX_COPIES); copies > 0;
             copies--)
            add_like(place.parent, NULL, cJSON_Duplicate(place.value, true));
    } else if (way == 2) {
        const cJSON *member = choose(rng, document).value;
        if (!cJSON_GetObjectItemCaseSensitive(place.parent, member->string))
            add_like(place.parent, member->string, cJSON_Duplicate(member, true));
    } else {
        cJSON *value = other_value(rng, document, place.value);
        cJSON_DetachItemViaPointer(place.parent, place.value);
        add_like(place.parent, place.value->string, value);
        cJSON_Delete(place.value);
    }
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    Rng rng = {seed};
    cJSON *document = rng_below(&rng, 4) ? cJSON_ParseWithLength((const char *)data, size) : NULL;
    char *printed = NULL;

    if (document && document->child) {
        change(&rng, document);
        printed = cJSON_PrintUnformatted(document);
    }
    const size_t length = printed ? strlen(printed) : 0;
    const bool fits = length > 0 && length <= max_size;
    if (fits)
        memcpy(data, printed, length); /* NOLINT(bugprone-not-null-terminated-result) */
    cJSON_free(printed);
    cJSON_Delete(document);
    return fits ? length : LLVMFuzzerMutate(data, size, max_size);
}
