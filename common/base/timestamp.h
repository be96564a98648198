/* Times in UTC, as seconds since 1970 and as RFC 3339 text. */
#ifndef ANEFLEET_COMMON_BASE_TIMESTAMP_H
#define ANEFLEET_COMMON_BASE_TIMESTAMP_H

#include <stdbool.h>
#include <stdint.h>

#include "common/base/macros.h"

#define TIMESTAMP_HOUR_S INT64_C(3600)
#define TIMESTAMP_DAY_S (24 * TIMESTAMP_HOUR_S)

typedef struct {
    char text[24]; /* "2026-12-25T10:00:00Z"; the first ten bytes are the day */
} Timestamp;

/* Reads "2026-12-25T10:00:00Z", or "2026-12-25" as that day's start. Years begin at 1970. */
MUST_CHECK bool timestamp_parse(const char *text, int64_t *seconds);

/* The text is "" for a time outside the years 1970 to 9999. */
Timestamp timestamp_format(int64_t seconds);

#endif
