/* A bundle as text, for places that take no files (docs/bundle.md#armour). */
#ifndef ANEFLEET_COMMON_BUNDLE_ARMOR_H
#define ANEFLEET_COMMON_BUNDLE_ARMOR_H

#include "common/base/buf.h"

#define ARMOR_BEGIN "-----BEGIN ANEFLEET BUNDLE-----"
#define ARMOR_END "-----END ANEFLEET BUNDLE-----"

/* Appends the block for the whole of `file`. */
void armor_add(const Buf *file, Buf *out);

/* Finds the blocks of a text, however it was quoted, indented or wrapped.
 *
 *     while (ok && armor_has_next(&reader))
 *         ok = armor_next(&reader, &bytes, err); */
typedef struct {
    Buf text;         /* without what quoting and wrapping add */
    const char *next; /* the name in the next marker, or NULL */
} ArmorReader;

/* `text` is UTF-8. Fails only for lack of memory. Call armor_close either way. */
MUST_CHECK bool armor_open(ArmorReader *reader, const char *text, size_t size, Error *err);
void armor_close(ArmorReader *reader);

bool armor_has_next(const ArmorReader *reader);

/* Replaces `bytes` by the next block's, and moves on even if that is damaged. Fails with
 * `bad_armor`, or with `too_large` past the buffer's maximum. */
MUST_CHECK bool armor_next(ArmorReader *reader, Buf *bytes, Error *err);

#endif
