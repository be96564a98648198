#include "common/base/text.h"

#include <sodium.h>
#include <string.h>

enum { BYTE_ORDER_MARK = 0xFEFF, REPLACEMENT = 0xFFFD, LAST_CODE_POINT = 0x10FFFF };

bool text_equal(const char *a, const char *b)
{
    return text_compare(a, b) == 0;
}

int text_compare(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) : !a - !b;
}

int text_compare_items(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

bool text_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool text_ends_with(const char *text, const char *suffix)
{
    const size_t length = strlen(text), suffix_length = strlen(suffix);
    return length >= suffix_length && strcmp(text + length - suffix_length, suffix) == 0;
}

const char *text_or(const char *text, const char *fallback)
{
    return text && *text ? text : fallback;
}

int text_index(const char *text, const char *const names[], size_t count)
{
    for (size_t i = 0; text && i < count; i++)
        if (text_equal(text, names[i]))
            return (int)i;
    return -1;
}

static bool is_surrogate(uint32_t c)
{
    return c >= 0xD800 && c <= 0xDFFF;
}

size_t text_utf8_next(const char *text, size_t size, uint32_t *code_point)
{
    static const uint32_t smallest[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    const uint8_t *bytes = (const uint8_t *)text;

    *code_point = size > 0 ? bytes[0] : 0;
    if (*code_point < 0x80)
        return size > 0;
    const size_t length = bytes[0] >= 0xF0 ? 4 : bytes[0] >= 0xE0 ? 3 : 2;
    if (bytes[0] < 0xC0 || bytes[0] >= 0xF8 || length > size)
        return 0;
    uint32_t c = bytes[0] & (0x7Fu >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xC0) != 0x80)
            return 0;
        c = c << 6 | (bytes[i] & 0x3Fu);
    }
    if (c < smallest[length] || c > LAST_CODE_POINT || is_surrogate(c))
        return 0;
    *code_point = c;
    return length;
}

static bool is_printable(uint32_t c)
{
    const bool control = c < 0x20 || (c >= 0x7F && c <= 0x9F);
    const bool reorders = (c >= 0x2028 && c <= 0x202E) || (c >= 0x2066 && c <= 0x2069);
    return !control && !reorders && c != 0xFFFE && c != 0xFFFF;
}

/* Takes one character off `*text`, and gives the bytes that stand for it in printable text. */
static size_t take_printable(const char **text, const char **shown)
{
    uint32_t c;
    const size_t length = text_utf8_next(*text, strnlen(*text, 4), &c);
    const bool keep = length > 0 && is_printable(c);

    *shown = keep ? *text : c == '\t' || c == '\n' || c == '\r' ? " " : "?";
    *text += MAX_OF(length, 1);
    return keep ? length : 1;
}

void text_copy(char *copy, size_t capacity, const char *text)
{
    size_t used = 0;

    while (text && *text) {
        if (text_is_printable_ascii(*text) && used + 1 < capacity) {
            copy[used++] = *text++;
            continue;
        }
        const char *shown;
        const size_t length = take_printable(&text, &shown);
        if (used + length >= capacity)
            break;
        memmove(copy + used, shown, length);
        used += length;
    }
    copy[used] = '\0';
}

static void add_one_printable(Buf *out, const char **text)
{
    const char *shown;
    const size_t length = take_printable(text, &shown);
    buf_add(out, shown, length);
}

void text_add_wrapped(Buf *out, const char *text, size_t indent)
{
    for (size_t column = indent; *text; text += strspn(text, " ")) {
        const size_t length = strcspn(text, " ");
        if (column > indent && column + 1 + length > TEXT_LINE_COLUMNS) {
            buf_add_char(out, '\n');
            buf_add_repeated(out, ' ', indent);
            column = indent;
        } else if (column > indent) {
            buf_add_char(out, ' ');
            column++;
        }
        buf_add(out, text, length);
        column += length;
        text += length;
    }
    buf_add_char(out, '\n');
}

void text_add_printable(Buf *out, const char *text)
{
    while (text && *text) {
        const char *const start = text;
        while (text_is_printable_ascii(*text))
            text++;
        buf_add(out, start, (size_t)(text - start));
        if (*text)
            add_one_printable(out, &text);
    }
}

static bool starts_path(const char *at, char before)
{
    const bool after_ascii = (unsigned char)before < 0x80; /* Cocoa's errors use curly quotes */

    if (after_ascii && !strchr(" \t\r\n'\"`=:,;([{<@", before))
        return text_starts_with(at, "/Users/") || text_starts_with(at, "/home/");
    if (at[0] == '/' && at[1] == '/' && before == ':')
        return false; /* a web address */
    return (at[0] == '/' && at[1] && at[1] != ' ') || text_starts_with(at, "~/") ||
           text_starts_with(at, "file:/");
}

/* Names may hold blanks, so a quoted path runs to its closing quote, and a bare one goes on for as
 * long as one of the next few words holds a slash. */
static const char *end_of_path(const char *at, char before)
{
    enum { WORDS_IN_A_NAME = 3 };
    static const char stops[] = " \t\r\n\"`,;)]}>";

    for (const char *quote = at; before && strchr("'\"`", before) && *quote; quote++) {
        if (*quote == before && strchr(stops, quote[1]))
            return quote;
        if (*quote == before && starts_path(quote + 1, before))
            break; /* that path has its own search, or the time would grow with the square */
    }
    const char *end = at + strcspn(at, stops), *word = end;
    for (int skipped = 0; *word == ' ' && skipped < WORDS_IN_A_NAME; skipped++) {
        const size_t length = strcspn(++word, stops);
        const bool continues = memchr(word, '/', length);
        word += length;
        if (continues) {
            end = word;
            skipped = -1;
        }
    }
    return end;
}

/* The bytes that are printable as they are, and at which no path can start. */
static size_t harmless_length(const char *text)
{
    const char *end = text;

    while (text_is_printable_ascii(*end) && *end != '/' && *end != '~' &&
           !(end[0] == 'f' && end[1] == 'i'))
        end++;
    return (size_t)(end - text);
}

void text_add_without_paths(Buf *out, const char *text)
{
    for (const char *at = text; at && *at;) {
        const char before = (char)(at > text ? at[-1] : ' ');
        const size_t harmless = harmless_length(at);
        if (harmless > 0) {
            buf_add(out, at, harmless);
            at += harmless;
        } else if (starts_path(at, before)) {
            buf_add_text(out, "<path>");
            at = end_of_path(at, before);
        } else {
            add_one_printable(out, &at);
        }
    }
}

typedef enum { UTF8, UTF16_LITTLE, UTF16_BIG } Encoding;

/* Without a mark, UTF-16 shows in the zero half of its ASCII characters. */
static Encoding guess_encoding(const uint8_t *bytes, size_t size)
{
    if (size >= 2 && bytes[0] == 0xFF && bytes[1] == 0xFE)
        return UTF16_LITTLE;
    if (size >= 2 && bytes[0] == 0xFE && bytes[1] == 0xFF)
        return UTF16_BIG;
    if (size >= 4 && bytes[0] && !bytes[1] && bytes[2] && !bytes[3])
        return UTF16_LITTLE;
    if (size >= 4 && !bytes[0] && bytes[1] && !bytes[2] && bytes[3])
        return UTF16_BIG;
    return UTF8;
}

static uint32_t utf16_unit(const uint8_t *bytes, Encoding encoding)
{
    const bool big = encoding == UTF16_BIG;
    return (uint32_t)bytes[!big] << 8 | bytes[big];
}

static size_t decode_next(const uint8_t *bytes, size_t size, Encoding encoding, uint32_t *c)
{
    if (encoding == UTF8) {
        const size_t length = text_utf8_next((const char *)bytes, size, c);
        return MAX_OF(length, 1);
    }
    *c = size >= 2 ? utf16_unit(bytes, encoding) : REPLACEMENT;
    if (!is_surrogate(*c))
        return MIN_OF(size, 2);
    const uint32_t low = size >= 4 ? utf16_unit(bytes + 2, encoding) : 0;
    const bool paired = *c < 0xDC00 && low >= 0xDC00 && low <= 0xDFFF;
    *c = paired ? 0x10000 + ((*c & 0x3FF) << 10 | (low & 0x3FF)) : REPLACEMENT;
    return paired ? 4 : 2;
}

static void add_utf8(Buf *out, uint32_t c)
{
    static const uint8_t lead[] = {0x00, 0xC0, 0xE0, 0xF0};
    uint32_t following = c < 0x80 ? 0 : c < 0x800 ? 1 : c < 0x10000 ? 2 : 3;

    buf_add_char(out, (char)(lead[following] | c >> 6 * following));
    while (following-- > 0)
        buf_add_char(out, (char)(0x80 | (c >> 6 * following & 0x3F)));
}

bool text_normalise(Buf *text, Error *err)
{
    const uint8_t *bytes = (const uint8_t *)buf_text(text);
    const Encoding encoding = guess_encoding(bytes, text->size);
    Buf clean = buf_new(MAX_OF(text->max_size, 3 * text->size));
    uint32_t c = 0;

    for (size_t at = 0; at < text->size;) {
        const uint32_t previous = c;
        at += decode_next(bytes + at, text->size - at, encoding, &c);
        if (c != BYTE_ORDER_MARK && c != 0 && !(c == '\n' && previous == '\r'))
            add_utf8(&clean, c == '\r' ? '\n' : c);
    }
    if (!buf_check(&clean, err)) {
        buf_free(&clean);
        return false;
    }
    buf_free(text);
    *text = clean;
    return true;
}

bool text_to_uint(const char *text, uint64_t max, uint64_t *value)
{
    uint64_t sum = 0;

    if (!*text)
        return false;
    for (; *text; text++) {
        const uint64_t digit = (uint64_t)(*text - '0');
        if (digit > 9 || digit > max || sum > (max - digit) / 10)
            return false;
        sum = sum * 10 + digit;
    }
    *value = sum;
    return true;
}

void text_to_hex(char *hex, const void *bytes, size_t size)
{
    sodium_bin2hex(hex, 2 * size + 1, bytes, size);
}

bool text_from_hex(void *bytes, size_t size, const char *hex)
{
    return hex && strlen(hex) == 2 * size && strspn(hex, "0123456789abcdefABCDEF") == 2 * size &&
           sodium_hex2bin(bytes, size, hex, 2 * size, NULL, NULL, NULL) == 0;
}
