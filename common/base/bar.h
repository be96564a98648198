/* A bar for a terminal, in block characters. */
#ifndef ANEFLEET_COMMON_BASE_BAR_H
#define ANEFLEET_COMMON_BASE_BAR_H

#include "common/base/utf8.h"

enum { BAR_MAX_COLUMNS = 48 };

typedef struct {
    char text[BAR_MAX_COLUMNS * UTF8_MAX_LENGTH + 1];
} Bar;

/* `share` of the columns are full, and the rest hold `filler`, which is one character or "". */
Bar bar_of(double share, uint32_t columns, const char *filler);

#endif
