#include "common/base/stats.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>

#include "common/base/macros.h"

static const double INTERVAL_MISS = 0.05;

static int compare_doubles(const void *a, const void *b)
{
    return ORDER_OF(*(const double *)a, *(const double *)b);
}

/* Moves the values below `limit`, or up to it if `or_equal`, to the front, and counts them. The
 * loop has no branch on the data, which timings would mispredict half of the time. */
static size_t partition(double *values, size_t count, double limit, int or_equal)
{
    size_t front = 0;

    for (size_t i = 0; i < count; i++) {
        const double value = values[i];
        values[i] = values[front];
        values[front] = value;
        front += (size_t)((value < limit) | (or_equal & (value == limit)));
    }
    return front;
}

/* Puts the value of that rank in its place, with none larger before it and none smaller after. */
static double select_rank(double *values, size_t count, size_t rank)
{
    /* Samples can be arranged to make every pivot a bad one, so give up in time and sort. */
    for (int tries = 64; tries > 0 && count > 1; tries--) {
        const double pivot = values[count / 2];
        size_t front = partition(values, count, pivot, 0);
        if (front == 0) {
            front = partition(values, count, pivot, 1);
            if (rank < front)
                return pivot;
        }
        if (rank < front) {
            count = front;
        } else {
            values += front;
            count -= front;
            rank -= front;
        }
    }
    if (count > 1)
        qsort(values, count, sizeof *values, compare_doubles);
    return values[rank];
}

/* The value of that rank, and with `and_next` the one after it; else the same again. */
static Middle select_pair(double *values, size_t count, size_t rank, bool and_next)
{
    const double lower = select_rank(values, count, rank);
    double upper = and_next ? values[rank + 1] : lower;

    for (size_t i = rank + 2; and_next && i < count; i++)
        upper = MIN_OF(upper, values[i]);
    return (Middle){lower, upper};
}

double stats_quantile(double *values, size_t count, double q)
{
    if (count == 0)
        return NAN;
    const double position = q * (double)(count - 1);
    const size_t rank = (size_t)position;
    const double weight = position - (double)rank;
    const Middle around = select_pair(values, count, rank, weight > 0);
    return weight > 0 ? around.low * (1 - weight) + around.high * weight : around.low;
}

Middle stats_middle(double *values, size_t count)
{
    return count > 0 ? select_pair(values, count, (count - 1) / 2, count % 2 == 0)
                     : (Middle){NAN, NAN};
}

double stats_median(double *values, size_t count)
{
    return stats_quantile(values, count, 0.5);
}

/* The rank, from 1, of the interval's lower end; 0 if even the extremes cover too little. */
static size_t interval_rank(size_t count)
{
    double log_term = (double)count * log(0.5), below = exp(log_term);
    size_t rank = 0;

    while (2 * below <= INTERVAL_MISS) {
        rank++;
        log_term += log((double)(count - rank + 1) / (double)rank);
        below += exp(log_term);
    }
    return rank;
}

Estimate stats_estimate(double *values, size_t count)
{
    Estimate estimate = {stats_median(values, count), NAN, NAN};
    const size_t rank = interval_rank(count);

    if (rank > 0) {
        estimate.low = select_rank(values, count, rank - 1);
        estimate.high = select_rank(values, count, count - rank);
    }
    return estimate;
}
