#include "aggregator/commands/public_url.h"

#include <stdio.h>
#include <string.h>

#include "common/base/text.h"

#define URL_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._~:/%[]"

bool public_url_parse(const char *text, PublicUrl *url, Error *err)
{
    const bool is_web = text_starts_with(text, "https://") || text_starts_with(text, "http://");
    const char *host = is_web ? strchr(text, '/') + 2 : "";
    size_t length = strlen(text);

    if (!*host || *host == '/' || length > SERVER_MAX_URL_LENGTH ||
        strspn(text, URL_CHARACTERS) < length)
        return error_set(err, ERROR_USAGE,
                         "--public-url takes a plain address such as https://anefleet.example.org, "
                         "with no query, quote or blank, not \"%.200s\"",
                         text);
    while (text[length - 1] == '/')
        length--;
    snprintf(url->text, sizeof url->text, "%.*s", (int)length, text);
    return true;
}
