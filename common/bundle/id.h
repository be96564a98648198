/* The ids of inputs, in full and as people see them. */
#ifndef ANEFLEET_COMMON_BUNDLE_ID_H
#define ANEFLEET_COMMON_BUNDLE_ID_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "common/base/macros.h"

/* A SHA-256. A bundle's is that of its signed bytes. */
typedef struct {
    uint8_t bytes[32];
} Id;

typedef struct {
    char text[65];
} IdText;

Id id_of(const void *bytes, size_t size);
IdText id_format(const Id *id);
MUST_CHECK bool id_parse(const char *text, Id *id);
int id_compare(const Id *a, const Id *b);

/* How much of an id every screen and page shows, and the least that is accepted for one. */
enum { ID_SHORT_DIGITS = 12, ID_LEAST_DIGITS = 6 };

IdText id_short(const Id *id);

/* Whether the text could be an id, or the start of one. */
bool id_is_prefix(const char *text);

/* The digits of an id, or of a run's, as people paste it: bare, or as a file's name, with or
 * without its folder or address. In lower case, and "" if the text holds none. */
IdText id_pasted(const char *text);

/* Whether the hex digits of an id, or of a run's, start with `prefix`, in either case. */
bool id_starts_with(const char *digits, const char *prefix);

/* The least and the greatest id that start with `prefix`, if id_is_prefix. */
MUST_CHECK bool id_range(const char *prefix, Id *least, Id *greatest);

#endif
