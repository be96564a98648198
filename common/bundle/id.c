#include "common/bundle/id.h"

#include <ctype.h>
#include <sodium.h>
#include <string.h>
#include <strings.h>

#include "common/base/text.h"

Id id_of(const void *bytes, size_t size)
{
    Id id;

    crypto_hash_sha256(id.bytes, bytes, size);
    return id;
}

IdText id_format(const Id *id)
{
    IdText out;

    text_to_hex(out.text, id->bytes, sizeof id->bytes);
    return out;
}

IdText id_short(const Id *id)
{
    IdText out = id_format(id);

    out.text[ID_SHORT_DIGITS] = '\0';
    return out;
}

bool id_is_prefix(const char *text)
{
    const size_t digits = strspn(text, "0123456789abcdefABCDEF");

    return digits >= ID_LEAST_DIGITS && digits < sizeof(IdText) && text[digits] == '\0';
}

IdText id_pasted(const char *text)
{
    const char *name = strrchr(text, '/') ? strrchr(text, '/') + 1 : text + strspn(text, " ");
    const size_t length = strcspn(name, ".?# ");
    IdText digits = {""};

    for (size_t i = 0; length < sizeof digits.text && i < length; i++)
        digits.text[i] = (char)tolower((unsigned char)name[i]);
    return id_is_prefix(digits.text) ? digits : (IdText){""};
}

bool id_starts_with(const char *digits, const char *prefix)
{
    return strncasecmp(digits, prefix, strlen(prefix)) == 0;
}

bool id_parse(const char *text, Id *id)
{
    return text_from_hex(id->bytes, sizeof id->bytes, text);
}

int id_compare(const Id *a, const Id *b)
{
    return memcmp(a->bytes, b->bytes, sizeof a->bytes);
}

static bool parse_filled(const char *prefix, char filler, Id *id)
{
    IdText whole = {""};

    memset(whole.text, filler, sizeof whole.text - 1);
    memcpy(whole.text, prefix, strnlen(prefix, sizeof whole.text - 1));
    return id_parse(whole.text, id);
}

bool id_range(const char *prefix, Id *least, Id *greatest)
{
    return id_is_prefix(prefix) && parse_filled(prefix, '0', least) &&
           parse_filled(prefix, 'f', greatest);
}
