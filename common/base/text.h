/* Strings that came from outside: decoding, cleaning and strict parsing. Nothing here depends on
 * the locale. */
#ifndef ANEFLEET_COMMON_BASE_TEXT_H
#define ANEFLEET_COMMON_BASE_TEXT_H

#include <stddef.h>
#include <stdint.h>

#include "common/base/buf.h"

/* Equality in which NULL equals only NULL. */
bool text_equal(const char *a, const char *b);

/* strcmp in which NULL comes last. */
int text_compare(const char *a, const char *b);

/* strcmp for qsort and bsearch, on an array of strings. */
int text_compare_items(const void *a, const void *b);

bool text_starts_with(const char *text, const char *prefix);
bool text_ends_with(const char *text, const char *suffix);

/* `text`, or `fallback` when it is NULL or empty. */
const char *text_or(const char *text, const char *fallback);

/* The position of `text` among `names`, or -1. `text` may be NULL. */
int text_index(const char *text, const char *const names[], size_t count);

/* Nearly all text is this, and needs no decoding. */
static inline bool text_is_printable_ascii(char c)
{
    return c >= ' ' && c <= '~';
}

/* Decodes the UTF-8 character at `text`. Returns its length, or 0 if it is malformed. */
size_t text_utf8_next(const char *text, size_t size, uint32_t *code_point);

/* Copies as much as fits, cutting only between characters. The copy is safe to print: white space
 * becomes a blank, and malformed bytes, controls and direction overrides become '?'.
 * NULL copies as "". */
void text_copy(char *copy, size_t capacity, const char *text);

enum { TEXT_LINE_COLUMNS = 80 };

/* Appends a paragraph and a newline, to a line that already has `indent` columns. */
void text_add_wrapped(Buf *out, const char *text, size_t indent);

/* Appends `text`, made safe to print as by text_copy. */
void text_add_printable(Buf *out, const char *text);

/* Appends `text`, made safe to print, with "<path>" in place of each file path and file URL,
 * since those hold the user's name. */
void text_add_without_paths(Buf *out, const char *text);

/* Rewrites a text file, however it was saved, as UTF-8 with LF line ends and no byte-order mark.
 * It reads UTF-8, and UTF-16 with or without a mark; a stray byte is taken as Latin-1. */
MUST_CHECK bool text_normalise(Buf *text, Error *err);

/* Decimal digits and nothing else. */
MUST_CHECK bool text_to_uint(const char *text, uint64_t max, uint64_t *value);

/* `hex` holds 2 * size + 1 bytes. */
void text_to_hex(char *hex, const void *bytes, size_t size);

/* Exactly 2 * size hex digits. */
MUST_CHECK bool text_from_hex(void *bytes, size_t size, const char *hex);

#endif
