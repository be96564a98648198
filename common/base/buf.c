#include "common/base/buf.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/text.h"

enum { FIRST_CAPACITY = 256 };

Buf buf_new(size_t max_size)
{
    return (Buf){.max_size = MIN_OF(max_size, SIZE_MAX / 2)};
}

void buf_free(Buf *buf)
{
    free(buf->data);
    *buf = buf_new(buf->max_size);
}

void buf_truncate(Buf *buf, size_t size)
{
    if (size < buf->size) {
        buf->size = size;
        buf->data[size] = '\0';
    }
}

void buf_clear(Buf *buf)
{
    buf_truncate(buf, 0);
    buf->state = BUF_OK;
}

void *buf_extend(Buf *buf, size_t size)
{
    if (buf->state != BUF_OK)
        return NULL;
    if (size > buf->max_size - buf->size) {
        buf->state = BUF_TOO_LARGE;
        return NULL;
    }
    const size_t needed = buf->size + size + 1;
    if (!buf->data || needed > buf->capacity) {
        const size_t doubled = MAX_OF(2 * buf->capacity, (size_t)FIRST_CAPACITY);
        const size_t capacity = MAX_OF(needed, MIN_OF(doubled, buf->max_size + 1));
        char *data = realloc(buf->data, capacity);
        if (!data) {
            buf->state = BUF_NO_MEMORY;
            return NULL;
        }
        buf->data = data;
        buf->capacity = capacity;
    }
    char *added = buf->data + buf->size;
    buf->size += size;
    buf->data[buf->size] = '\0';
    return added;
}

void buf_add(Buf *buf, const void *bytes, size_t size)
{
    void *added = buf_extend(buf, size);
    if (added && size > 0)
        memcpy(added, bytes, size);
}

void buf_add_char(Buf *buf, char c)
{
    char *added = buf_extend(buf, 1);
    if (added)
        *added = c;
}

void buf_add_text(Buf *buf, const char *text)
{
    buf_add(buf, text, strlen(text));
}

void buf_add_repeated(Buf *buf, char c, size_t count)
{
    void *added = buf_extend(buf, count);
    if (added)
        memset(added, c, count);
}

void buf_printf(Buf *buf, const char *format, ...)
{
    char small[256];
    va_list args;

    va_start(args, format);
    const int length = vsnprintf(small, sizeof small, format, args);
    va_end(args);
    if (length < 0) {
        buf->state = BUF_NO_MEMORY;
    } else if ((size_t)length < sizeof small) {
        buf_add(buf, small, (size_t)length);
    } else {
        char *added = buf_extend(buf, (size_t)length);
        va_start(args, format);
        if (added)
            vsnprintf(added, (size_t)length + 1, format, args);
        va_end(args);
    }
}

const char *buf_text(const Buf *buf)
{
    return buf->data ? buf->data : "";
}

bool buf_equal(const Buf *a, const Buf *b)
{
    return a->size == b->size && memcmp(buf_text(a), buf_text(b), a->size) == 0;
}

bool buf_check(const Buf *buf, Error *err)
{
    if (buf->state == BUF_NO_MEMORY)
        return error_no_memory(err);
    if (buf->state == BUF_TOO_LARGE)
        return error_set(err, "too_large", "it is larger than the limit of %zu bytes",
                         buf->max_size);
    return true;
}

/* A colour's escape sequence takes no room. */
static size_t columns_of(const char *word, size_t size)
{
    size_t columns = 0;
    bool in_escape = false;

    for (size_t i = 0; i < size; i++) {
        in_escape = in_escape || word[i] == '\033';
        columns += !in_escape && ((uint8_t)word[i] & 0xC0) != 0x80;
        in_escape = in_escape && word[i] != 'm';
    }
    return columns;
}

void buf_add_words(Buf *out, const char *text, size_t size, size_t indent)
{
    size_t column = indent;

    for (const char *end = text + size; text < end;) {
        const char *blank = memchr(text, ' ', (size_t)(end - text));
        const size_t length = (size_t)((blank ? blank : end) - text);
        const size_t columns = columns_of(text, length);

        if (length > 0 && column > indent && column + 1 + columns > TEXT_LINE_COLUMNS) {
            buf_add_char(out, '\n');
            buf_add_repeated(out, ' ', indent);
            column = indent;
        } else if (length > 0 && column > indent) {
            buf_add_char(out, ' ');
            column++;
        }
        buf_add(out, text, length);
        column += columns;
        text += length + (blank != NULL);
    }
}

void buf_add_wrapped(Buf *out, const char *text, size_t indent)
{
    buf_add_words(out, text, strlen(text), indent);
    buf_add_char(out, '\n');
}

void buf_make_printable(Buf *buf, size_t start)
{
    if (start < buf->size) {
        text_copy(buf->data + start, buf->size - start + 1, buf->data + start);
        buf_truncate(buf, start + strlen(buf->data + start));
    }
}

void buf_add_printable(Buf *out, const char *text)
{
    const size_t start = out->size;

    buf_add_text(out, text_or(text, ""));
    buf_make_printable(out, start);
}
