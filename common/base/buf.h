/* A growing byte buffer with a maximum size.
 *
 * Appending never reports failure. The first append that runs out of memory or past the maximum
 * marks the buffer, later ones do nothing, and one buf_check at the end tells. */
#ifndef ANEFLEET_COMMON_BASE_BUF_H
#define ANEFLEET_COMMON_BASE_BUF_H

#include <stddef.h>
#include <stdint.h>

#include "common/base/error.h"

#define KIB ((size_t)1024)
#define MIB (1024 * KIB)

typedef enum { BUF_OK, BUF_NO_MEMORY, BUF_TOO_LARGE } BufState;

typedef struct {
    char *data; /* NULL until the first append; then always followed by a NUL */
    size_t size;
    size_t capacity;
    size_t max_size;
    BufState state;
} Buf;

/* An empty buffer. It allocates nothing yet. */
Buf buf_new(size_t max_size);
void buf_free(Buf *buf);

/* Keeps the first `size` bytes. */
void buf_truncate(Buf *buf, size_t size);

/* Empties the buffer and forgets a failure, but keeps the memory. */
void buf_clear(Buf *buf);

void buf_add(Buf *buf, const void *bytes, size_t size);
void buf_add_char(Buf *buf, char c);
void buf_add_text(Buf *buf, const char *text);
void buf_add_repeated(Buf *buf, char c, size_t count);
void buf_printf(Buf *buf, const char *format, ...) PRINTF_LIKE(2);

enum { TEXT_LINE_COLUMNS = 80 };

/* Appends words to a line that already has `indent` columns, and starts new lines between them. */
void buf_add_words(Buf *out, const char *text, size_t size, size_t indent);

/* The same for a whole paragraph, with a newline at its end. */
void buf_add_wrapped(Buf *out, const char *text, size_t indent);

/* Appends `text`, made safe to print as by text_copy. */
void buf_add_printable(Buf *out, const char *text);

/* The same for what was added from `start` on. */
void buf_make_printable(Buf *buf, size_t start);

/* Grows by `size` bytes and returns them for the caller to fill, or NULL on failure. */
void *buf_extend(Buf *buf, size_t size);

/* The contents as a string; "" when there are none. */
const char *buf_text(const Buf *buf);

bool buf_equal(const Buf *a, const Buf *b);

/* Fails with `out_of_memory` or `too_large` if any append did. */
MUST_CHECK bool buf_check(const Buf *buf, Error *err);

#endif
