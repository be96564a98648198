/* Whether a shape meets the notch on a chip, and what that costs. A measurement of that very shape
 * overrides the formula. docs/check.md gives the rules. */
#ifndef ANEFLEET_AGENT_CHECK_FORECAST_H
#define ANEFLEET_AGENT_CHECK_FORECAST_H

#include "agent/check/fleet_table.h"
#include "agent/network/weight.h"

typedef enum {
    OUTCOME_MEASURED_HIT,
    OUTCOME_PREDICTED_HIT,
    OUTCOME_MEASURED_MISS,
    OUTCOME_CLEAR,
    OUTCOME_UNKNOWN, /* in the window, but wide, in doubt, or on a chip that has no verdict */
    OUTCOME_COUNT,
} Outcome;

typedef struct {
    Outcome outcome;
    uint32_t cores;           /* at which the shape was judged */
    const Measurement *basis; /* of the outcome or of its cost; may be NULL */
    double lost_ns;           /* in one evaluation; NAN if it cannot be estimated */
} Forecast;

/* A weight whose size is in doubt is never a hit. */
Forecast forecast_weight(const ChipEvidence *chip, Weight weight, bool in_doubt);

/* 1 on the notch, falling in a straight line to 0 at the edge of the window. */
double forecast_depth(Weight weight, uint32_t cores);

/* How many of the chip's measured FP16 shapes are on the notch by the formula, and how many of
 * those were not slow. */
void forecast_count_misses(const ChipEvidence *chip, size_t *measured, size_t *misses);

bool outcome_is_hit(Outcome outcome);

/* "measured_hit" and so on, and the same in words. */
const char *outcome_name(Outcome outcome);
const char *outcome_label(Outcome outcome);

#endif
