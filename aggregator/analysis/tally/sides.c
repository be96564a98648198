#include "aggregator/analysis/tally/sides.h"

#include "common/verdict/verdict.h"

bool sides_opposed(double a, double b)
{
    return verdict_is_affected(a) != verdict_is_affected(b) &&
           fmin(a, b) < fmax(a, b) * (1 - SIDES_MARGIN);
}

double sides_median(Medians *column, Middle *split)
{
    const Middle middle = median_take_middle(column);
    const bool opposed = sides_opposed(middle.low, middle.high);

    *split = opposed ? middle : NO_SPLIT;
    return opposed ? (double)NAN : (middle.low + middle.high) / 2;
}
