#include "common/base/bar.h"

#include <math.h>
#include <stdio.h>

#include "common/base/macros.h"

Bar bar_of(double share, uint32_t columns, const char *filler)
{
    const double full = round(share * columns);
    Bar bar = {""};
    size_t size = 0;

    for (uint32_t i = 0; i < MIN_OF(columns, (uint32_t)BAR_MAX_COLUMNS); i++)
        size += (size_t)snprintf(bar.text + size, sizeof bar.text - size, "%.4s",
                                 i < full ? "█" : filler);
    return bar;
}
