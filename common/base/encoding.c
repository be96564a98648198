#include "common/base/encoding.h"

#include "common/base/utf8.h"

enum { BYTE_ORDER_MARK = 0xFEFF, REPLACEMENT = 0xFFFD };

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
        const size_t length = utf8_next((const char *)bytes, size, c);
        return MAX_OF(length, 1);
    }
    *c = size >= 2 ? utf16_unit(bytes, encoding) : REPLACEMENT;
    if (!utf8_is_surrogate(*c))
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

static bool is_plain_ascii(const Buf *text)
{
    for (size_t i = 0; i < text->size; i++)
        if (!utf8_is_printable_ascii(text->data[i]) && text->data[i] != '\n')
            return false;
    return true;
}

bool encoding_normalise(Buf *text, Error *err)
{
    /* A model's text may be tens of MiB, and then needs no second copy. */
    if (is_plain_ascii(text))
        return buf_check(text, err);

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
