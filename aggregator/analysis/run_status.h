/* What is left of a run once copies and rulings are taken into account. */
#ifndef ANEFLEET_AGGREGATOR_ANALYSIS_RUN_STATUS_H
#define ANEFLEET_AGGREGATOR_ANALYSIS_RUN_STATUS_H

#include "aggregator/fleet/fleet.h"

#define STANDING_NAMES "counts|partly|duplicate|failed|excluded|set_aside"

/* How much of a run is in the table, and if nothing is, why. In the order of STANDING_NAMES. */
typedef enum {
    STANDING_COUNTS,
    STANDING_PARTLY,
    STANDING_DUPLICATE,
    STANDING_FAILED,
    STANDING_EXCLUDED,
    STANDING_SET_ASIDE,
} Standing;

typedef struct {
    Standing standing;
    TextId reason; /* the first why any of it is left out, or 0 */
    double ratio;  /* of the pair that its assessment found to decide, if that counts; else NAN */
} RunStatus;

RunStatus run_status(const Fleet *fleet, const Input *input);

/* The public name, and a sentence for people. */
const char *standing_name(Standing standing);
const char *standing_text(Standing standing);

#endif
