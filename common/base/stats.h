/* Order statistics. Each function reorders the values that it is given, and its result does not
 * depend on their order. No value may be NAN. */
#ifndef ANEFLEET_COMMON_BASE_STATS_H
#define ANEFLEET_COMMON_BASE_STATS_H

#include <stddef.h>

/* A median with its 95% interval. `low` and `high` are NAN where there is none. */
typedef struct {
    double value, low, high;
} Estimate;

typedef struct {
    double low, high;
} Middle;

/* The two middle values, or of an odd number the middle one twice. NAN for no values. */
Middle stats_middle(double *values, size_t count);

/* The quantile `q` from 0 to 1, interpolated between neighbours. NAN for no values. */
double stats_quantile(double *values, size_t count, double q);

/* The middle value, or the mean of the middle two. NAN for no values. */
double stats_median(double *values, size_t count);

/* The median, and the narrowest symmetric pair of sorted values that covers it 95% of the time:
 * the 3rd and 10th of 12. That needs six values, and assumes only that they are independent. */
Estimate stats_estimate(double *values, size_t count);

#endif
