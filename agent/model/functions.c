#include "agent/model/functions.h"

#include "common/base/text.h"

void functions_add_names(const cJSON *functions, const char *except, Buf *out)
{
    const char *separator = "";
    const cJSON *function;

    cJSON_ArrayForEach(function, functions) {
        if (cJSON_IsString(function) && !text_equal(function->valuestring, except)) {
            buf_add_text(out, separator);
            buf_add_printable(out, function->valuestring);
            separator = ", ";
        }
    }
}

bool functions_need(const cJSON *functions, const char *name, Error *err)
{
    Buf names = buf_new(64 * KIB);
    const cJSON *function;

    cJSON_ArrayForEach(function, functions) {
        if (text_equal(cJSON_GetStringValue(function), name))
            return true;
    }
    functions_add_names(functions, NULL, &names);
    error_format(err, "bad_model", "the model has no function named %s; it has %s", name,
                 text_or(buf_text(&names), "none with a name"));
    buf_free(&names);
    return false;
}
