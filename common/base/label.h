/* A few words for people, passed by value. */
#ifndef ANEFLEET_COMMON_BASE_LABEL_H
#define ANEFLEET_COMMON_BASE_LABEL_H

#include "common/base/macros.h"

typedef struct {
    char text[64];
} Label;

/* It cuts what does not fit, and the text is safe to print, as by text_copy. */
Label label_format(const char *format, ...) PRINTF_LIKE(1);

/* For a terminal: "3.18-3.25", or "-" where there is no interval. */
Label label_interval(double low, double high, int decimals);

#endif
