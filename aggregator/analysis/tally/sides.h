/* A ratio's side is flat or affected. Between the two there is no honest average. */
#ifndef ANEFLEET_AGGREGATOR_ANALYSIS_TALLY_SIDES_H
#define ANEFLEET_AGGREGATOR_ANALYSIS_TALLY_SIDES_H

#include "aggregator/fleet/median.h"

#define SIDES_MARGIN 0.08 /* a smaller move is no move */

#define NO_SPLIT ((Middle){NAN, NAN})

/* On opposite sides, and further apart than the margin, so that a chip which sits on the boundary
 * has no history of flips. False if either is NAN. */
bool sides_opposed(double a, double b);

/* The median of the column's ratios, which it empties. If the two middle ones are opposed, the
 * result is split: NAN, with both in `split`. Otherwise that is NO_SPLIT. */
double sides_median(Medians *column, Middle *split);

#endif
