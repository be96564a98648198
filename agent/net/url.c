#include "agent/net/url.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "common/base/text.h"

#define HTTP "http://"
#define HTTPS "https://"
#define DIGITS "0123456789"
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ" DIGITS ".-_"
#define IPV6_CHARACTERS "abcdefABCDEF" DIGITS ":."

static bool has_prefix(const char *text, const char *prefix)
{
    return strncasecmp(text, prefix, strlen(prefix)) == 0;
}

bool url_has_scheme(const char *text)
{
    return has_prefix(text, HTTP) || has_prefix(text, HTTPS);
}

static bool is_plain_ascii(const char *text)
{
    for (; *text; text++)
        if (*text <= ' ' || *text > '~' || *text == '\\')
            return false;
    return true;
}

/* Each skip_ function returns what follows, or NULL if the text does not start with such a part.
 * A leading zero is refused, since resolvers read it as octal. */
static const char *skip_number(const char *text, uint32_t max)
{
    const size_t length = strspn(text, DIGITS);
    uint32_t value = 0;

    if (length == 0 || (length > 1 && *text == '0'))
        return NULL;
    for (size_t i = 0; i < length && value <= max; i++)
        value = 10 * value + (uint32_t)(text[i] - '0');
    return value <= max ? text + length : NULL;
}

static const char *skip_host(const char *text)
{
    if (*text == '[') {
        const size_t length = strspn(text + 1, IPV6_CHARACTERS);
        return length > 0 && text[length + 1] == ']' ? text + length + 2 : NULL;
    }
    const size_t length = strspn(text, NAME_CHARACTERS);
    return length > 0 ? text + length : NULL;
}

static const char *skip_loopback(const char *text)
{
    if (has_prefix(text, "localhost"))
        return text + strlen("localhost");
    if (has_prefix(text, "[::1]"))
        return text + strlen("[::1]");
    if (!has_prefix(text, "127"))
        return NULL;
    text += strlen("127");
    for (int part = 0; text && part < 3; part++)
        text = *text == '.' ? skip_number(text + 1, UINT8_MAX) : NULL;
    return text;
}

static bool is_port_and_path(const char *text)
{
    if (*text == ':')
        text = skip_number(text + 1, UINT16_MAX);
    return text && (*text == '\0' || *text == '/');
}

bool url_parse(Url *url, const char *text, Error *err)
{
    if (!url_has_scheme(text))
        return error_set(err, "bad_url", "the address \"%.200s\" does not start with " HTTPS, text);
    if (strlen(text) >= sizeof url->text)
        return error_set(err, "bad_url", "the address %.80s... is too long", text);

    const bool secure = has_prefix(text, HTTPS);
    const char *host = text + strlen(secure ? HTTPS : HTTP);
    const char *host_end = skip_host(host);
    if (!is_plain_ascii(text) || !host_end || !is_port_and_path(host_end))
        return error_set(err, "bad_url",
                         "the address \"%.200s\" is not of the form " HTTPS "HOST[:PORT][/PATH]",
                         text);

    url->loopback = skip_loopback(host) == host_end;
    if (!secure && !url->loopback)
        return error_set(err, "insecure_url",
                         "%.200s is plain HTTP, which is allowed only to this machine; use " HTTPS,
                         text);
    text_copy(url->text, sizeof url->text, text);
    return true;
}

bool url_join(Url *url, const Url *base, const char *path, Error *err)
{
    char text[2 * URL_CAPACITY];
    size_t length = strlen(base->text);

    while (base->text[length - 1] == '/')
        length--;
    snprintf(text, sizeof text, "%.*s%s", (int)length, base->text, path);
    return url_parse(url, text, err);
}
