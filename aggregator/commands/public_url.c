#include "aggregator/commands/public_url.h"

#include <stdio.h>
#include <string.h>

#include "common/base/text.h"

#define URL_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._~:/%[]"

static bool parse(const char *option, const char *example, const char *text, PublicUrl *url,
                  Error *err)
{
    const bool is_web = text_starts_with(text, "https://") || text_starts_with(text, "http://");
    const char *host = is_web ? strchr(text, '/') + 2 : "";
    size_t length = strlen(text);

    if (!*host || *host == '/' || length > SERVER_MAX_URL_LENGTH ||
        strspn(text, URL_CHARACTERS) < length)
        return error_set(
            err, ERROR_USAGE,
            "%s takes a plain address such as %s, with no query, quote or blank, not \"%.200s\"",
            option, example, text);
    while (text[length - 1] == '/')
        length--;
    snprintf(url->text, sizeof url->text, "%.*s", (int)length, text);
    return true;
}

bool public_url_parse(const char *text, PublicUrl *url, Error *err)
{
    return parse("--public-url", "https://anefleet.example.org", text, url, err);
}

bool public_url_parse_repository(const char *text, PublicUrl *url, Error *err)
{
    if (!parse("--repository", "https://github.com/OWNER/NAME", text, url, err))
        return false;
    if (text_ends_with(url->text, ".git"))
        url->text[strlen(url->text) - strlen(".git")] = '\0';
    return true;
}
