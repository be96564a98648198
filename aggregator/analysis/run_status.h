/* What is left of a run once copies and rulings are taken into account. */
#ifndef ANEFLEET_AGGREGATOR_ANALYSIS_RUN_STATUS_H
#define ANEFLEET_AGGREGATOR_ANALYSIS_RUN_STATUS_H

#include "aggregator/fleet/fleet.h"

/* How much of a run is in the table. */
typedef enum {
    CONTRIBUTION_WHOLE,
    CONTRIBUTION_PART,
    CONTRIBUTION_DUPLICATE,
    CONTRIBUTION_NONE,
} Contribution;

typedef struct {
    Contribution contribution;
    double ratio; /* of the pair that its assessment found to decide, if that counts; else NAN */
} RunStatus;

RunStatus run_status(const Fleet *fleet, const Input *input);

#endif
