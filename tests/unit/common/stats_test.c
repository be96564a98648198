#include <criterion/criterion.h>
#include <math.h>

#include "common/base/macros.h"
#include "common/base/rng.h"
#include "common/base/stats.h"

static int ascending(const void *a, const void *b)
{
    return ORDER_OF(*(const double *)a, *(const double *)b);
}

Test(stats, the_median_is_that_of_a_full_sort)
{
    Rng rng = {3};
    double values[200];

    for (int trial = 0; trial < 3000; trial++) {
        const size_t count = 1 + rng_below(&rng, COUNT_OF(values));
        const uint32_t distinct = 1 + rng_below(&rng, trial % 2 ? 4 : 1000);
        for (size_t i = 0; i < count; i++)
            values[i] = rng_below(&rng, distinct);
        const double median = stats_median(values, count);
        qsort(values, count, sizeof *values, ascending);
        cr_assert_eq(median, (values[(count - 1) / 2] + values[count / 2]) / 2);
    }
    cr_assert(isnan(stats_median(values, 0)));
}

Test(stats, the_middle_values_are_those_of_a_full_sort)
{
    Rng rng = {4};
    double values[40];

    for (int trial = 0; trial < 3000; trial++) {
        const size_t count = 1 + rng_below(&rng, COUNT_OF(values));
        for (size_t i = 0; i < count; i++)
            values[i] = rng_below(&rng, trial % 2 ? 4 : 1000);
        const Middle middle = stats_middle(values, count);
        qsort(values, count, sizeof *values, ascending);
        cr_assert(middle.low == values[(count - 1) / 2] && middle.high == values[count / 2]);
    }
    cr_assert(isnan(stats_middle(values, 0).low) && isnan(stats_middle(values, 0).high));
}

Test(stats, the_interval_has_the_textbook_ranks)
{
    static const size_t ranks[][2] = {{5, 0}, {6, 1}, {9, 2}, {12, 3}, {20, 6}, {100, 40}};
    double values[100];

    for (size_t c = 0; c < COUNT_OF(ranks); c++) {
        const size_t count = ranks[c][0], rank = ranks[c][1];
        for (size_t i = 0; i < count; i++)
            values[i] = (double)(count - i);
        const Estimate estimate = stats_estimate(values, count);
        cr_expect(rank == 0 ? isnan(estimate.low) && isnan(estimate.high)
                            : estimate.low == rank && estimate.high == count + 1 - rank);
    }
}
