#include "tests/virtual-mac/launcher/schema.h"

#include <math.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>

static bool has_type(const cJSON *value, const char *type)
{
    if (cJSON_IsNumber(value))
        return support_equal(type, "number") ||
               (support_equal(type, "integer") && value->valuedouble == trunc(value->valuedouble));
    return support_equal(type, cJSON_IsString(value)   ? "string"
                               : cJSON_IsBool(value)   ? "boolean"
                               : cJSON_IsArray(value)  ? "array"
                               : cJSON_IsObject(value) ? "object"
                                                       : "null");
}

static bool matches(const char *pattern, const char *text)
{
    regex_t regex;
    if (regcomp(&regex, pattern, REG_EXTENDED | REG_NOSUB) != 0)
        support_die("the schema's pattern %s is broken", pattern);
    bool is_match = regexec(&regex, text, 0, NULL, 0) == 0;
    regfree(&regex);
    return is_match;
}

/* Whether the value meets one keyword that needs no descent. */
static bool meets(const cJSON *value, const cJSON *keyword)
{
    const char *name = keyword->string;
    const cJSON *entry = NULL;
    if (support_equal(name, "type") || support_equal(name, "enum")) {
        cJSON_ArrayForEach(entry, keyword) {
            if (support_equal(name, "type") ? has_type(value, entry->valuestring)
                                            : cJSON_Compare(value, entry, true))
                return true;
        }
        return has_type(value, keyword->valuestring);
    }
    if (support_equal(name, "required") && cJSON_IsObject(value)) {
        cJSON_ArrayForEach(entry, keyword) {
            if (!support_member(value, entry->valuestring))
                return false;
        }
    }
    if (support_equal(name, "propertyNames") && cJSON_IsObject(value)) {
        cJSON_ArrayForEach(entry, value) {
            if (!matches(support_text(keyword, "pattern"), entry->string))
                return false;
        }
    }
    if (support_equal(name, "minimum") && cJSON_IsNumber(value))
        return value->valuedouble >= keyword->valuedouble;
    if (support_equal(name, "maximum") && cJSON_IsNumber(value))
        return value->valuedouble <= keyword->valuedouble;
    if (support_equal(name, "pattern") && cJSON_IsString(value))
        return matches(keyword->valuestring, value->valuestring);
    return !support_equal(name, "const") || cJSON_Compare(value, keyword, true);
}

static const cJSON *schema_of_member(const cJSON *schema, const char *key)
{
    const cJSON *known = support_member(support_member(schema, "properties"), key);
    return known ? known : support_member(schema, "additionalProperties");
}

static void require(const cJSON *definitions, const cJSON *schema, const cJSON *value,
                    const char *place)
{
    const char *reference = support_text(schema, "$ref");
    if (reference)
        schema = support_member(definitions, strrchr(reference, '/') + 1);
    if (cJSON_IsFalse(schema))
        support_die("%s is not a known setting", place);

    const cJSON *entry = NULL;
    cJSON_ArrayForEach(entry, schema) {
        if (!meets(value, entry))
            support_die("%s must meet \"%s\": %s", place, entry->string,
                        cJSON_PrintUnformatted(entry));
    }
    cJSON_ArrayForEach(entry, value) {
        bool is_item = cJSON_IsArray(value);
        char *inner =
            is_item ? support_format("%s[]", place) : support_format("%s.%s", place, entry->string);
        require(definitions,
                is_item ? support_member(schema, "items") : schema_of_member(schema, entry->string),
                entry, inner);
        free(inner);
    }
}

void schema_require(const cJSON *schema, const cJSON *profile)
{
    require(support_member(schema, "$defs"), schema, profile, "profile");
}
