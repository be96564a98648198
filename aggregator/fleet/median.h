/* Scratch room for taking the median of one field of many structs. */
#ifndef ANEFLEET_AGGREGATOR_FLEET_MEDIAN_H
#define ANEFLEET_AGGREGATOR_FLEET_MEDIAN_H

#include <math.h>
#include <stdbool.h>

#include "common/base/stats.h"
#include "common/base/vec.h"

/* Zero is empty. Running out of memory sticks in `failed`, to be checked once. */
typedef struct {
    VEC(double) values;
    bool failed;
} Medians;

/* What is not known is left out. */
static inline void median_add(Medians *column, double value)
{
    if (!isnan(value) && !vec_append(&column->values, value))
        column->failed = true;
}

/* It empties the column. */
static inline double median_take(Medians *column)
{
    const size_t count = column->values.count;

    column->values.count = 0;
    return stats_median(column->values.items, count);
}

/* Likewise, for the two middle values. */
static inline Middle median_take_middle(Medians *column)
{
    const size_t count = column->values.count;

    column->values.count = 0;
    return stats_middle(column->values.items, count);
}

/* Sets `result` to the median of `expression`, which may use `i`, for each i below `count`. */
#define MEDIAN_OF(result, column, count, expression)                                               \
    do {                                                                                           \
        for (size_t i = 0; i < (count); i++)                                                       \
            median_add(column, expression);                                                        \
        (result) = median_take(column);                                                            \
    } while (0)

#endif
