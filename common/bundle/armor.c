#include "common/bundle/armor.h"

#include <sodium.h>
#include <string.h>

#include "common/base/utf8.h"

/* The markers' parts, once their blanks are gone. */
#define BEGIN "-----BEGIN"
#define END "-----END"
#define NAME "ANEFLEETBUNDLE-----"

enum { LINE_BYTES = 48, VARIANT = sodium_base64_VARIANT_ORIGINAL };

void armor_add(const Buf *file, Buf *out)
{
    char line[sodium_base64_ENCODED_LEN(LINE_BYTES, VARIANT)];

    buf_add_text(out, ARMOR_BEGIN "\n");
    for (size_t at = 0; at < file->size; at += LINE_BYTES)
        buf_printf(out, "%s\n",
                   sodium_bin2base64(line, sizeof line, (const uint8_t *)file->data + at,
                                     MIN_OF(file->size - at, (size_t)LINE_BYTES), VARIANT));
    buf_add_text(out, ARMOR_END "\n");
}

/* Mail and web pages indent with no-break spaces, and mark where a line may break with the last
 * two. */
static bool is_layout(uint32_t c)
{
    enum { NO_BREAK_SPACE = 0xA0, SOFT_HYPHEN = 0xAD, ZERO_WIDTH_SPACE = 0x200B };

    return c <= ' ' || c == '>' || c == NO_BREAK_SPACE || c == SOFT_HYPHEN || c == ZERO_WIDTH_SPACE;
}

static bool follows(const ArmorReader *reader, const char *name, const char *word)
{
    const size_t length = strlen(word);

    return (size_t)(name - reader->text.data) >= length && !memcmp(name - length, word, length);
}

/* A sanitizer's strstr measures the whole text at each call, which memchr does not. */
static const char *find_marker(const ArmorReader *reader, const char *from)
{
    const char *end = buf_text(&reader->text) + reader->text.size;

    for (; (from = memchr(from, NAME[0], (size_t)(end - from))); from++)
        if (!strncmp(from, NAME, strlen(NAME)) &&
            (follows(reader, from, BEGIN) || follows(reader, from, END)))
            return from;
    return NULL;
}

bool armor_open(ArmorReader *reader, const char *text, size_t size, Error *err)
{
    size_t kept = 0;

    *reader = (ArmorReader){.text = buf_new(size)};
    char *squeezed = buf_extend(&reader->text, size);
    for (size_t at = 0; squeezed && at < size;) {
        uint32_t c = (uint8_t)text[at];
        const size_t length = c < 0x80 ? 1 : utf8_next(text + at, size - at, &c);

        if (length == 0 || !is_layout(c))
            squeezed[kept++] = text[at];
        at += MAX_OF(length, 1);
    }
    buf_truncate(&reader->text, kept);
    reader->next = find_marker(reader, buf_text(&reader->text));
    return buf_check(&reader->text, err);
}

void armor_close(ArmorReader *reader)
{
    buf_free(&reader->text);
}

bool armor_has_next(const ArmorReader *reader)
{
    return reader->next != NULL;
}

static bool decode(const char *start, size_t length, Buf *bytes, Error *err)
{
    const size_t padding =
        length < 2 ? 0 : (size_t)(start[length - 1] == '=') + (size_t)(start[length - 2] == '=');
    size_t size = 0;

    if (length == 0 || length % 4 != 0)
        return error_set(err, "bad_armor", "characters are missing from it, or were added");

    const size_t expected = length / 4 * 3 - padding;
    if (expected > bytes->max_size)
        return error_set(err, "too_large", "it holds over %zu bytes", bytes->max_size);

    uint8_t *decoded = buf_extend(bytes, expected);
    if (!decoded)
        return error_no_memory(err);
    return sodium_base642bin(decoded, expected, start, length, NULL, &size, NULL, VARIANT) == 0 ||
           error_set(err, "bad_armor", "it has characters that are not base64");
}

bool armor_next(ArmorReader *reader, Buf *bytes, Error *err)
{
    const char *start = reader->next + strlen(NAME);
    const bool begun = follows(reader, reader->next, BEGIN);
    const char *closing = find_marker(reader, start);

    buf_clear(bytes);
    reader->next = closing;
    if (!begun)
        return error_set(err, "bad_armor", "its BEGIN line is missing");
    if (!closing || !follows(reader, closing, END))
        return error_set(err, "bad_armor", "it is cut short, with no END line");

    /* With nothing between them, the two markers may share their dashes. */
    const size_t length = (size_t)(MAX_OF(closing - strlen(END), start) - start);
    reader->next = find_marker(reader, closing + strlen(NAME));
    return decode(start, length, bytes, err);
}
