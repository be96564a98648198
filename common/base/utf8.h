/* UTF-8, a character at a time. */
#ifndef ANEFLEET_COMMON_BASE_UTF8_H
#define ANEFLEET_COMMON_BASE_UTF8_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { UTF8_MAX_LENGTH = 4 };

/* Nearly all text is this, and needs no decoding. */
static inline bool utf8_is_printable_ascii(char c)
{
    return c >= ' ' && c <= '~';
}

static inline bool utf8_is_surrogate(uint32_t c)
{
    return c >= 0xD800 && c <= 0xDFFF;
}

/* Decodes the UTF-8 character at `text`. Returns its length, or 0 if it is malformed. It reads
 * nothing past a NUL. */
size_t utf8_next(const char *text, size_t size, uint32_t *code_point);

/* Whether it is neither a control nor a character that changes the order of the text. */
bool utf8_is_printable(uint32_t c);

#endif
