/* What each file gave at intake: the inputs that were read from it, and what was refused. */
#ifndef ANEFLEET_AGGREGATOR_REPOSITORY_ARRIVALS_H
#define ANEFLEET_AGGREGATOR_REPOSITORY_ARRIVALS_H

#include "aggregator/intake/intake.h"

typedef struct {
    char *path;
    size_t order;
    Error *refusal; /* or NULL, and then: */
    InputType type;
    Id id;
} Arrival;

/* Zero it first. */
typedef struct {
    VEC(Arrival) list;
    size_t refused;
    bool incomplete; /* for lack of memory */
} Arrivals;

/* Settings that fill `arrivals`. */
IntakeSettings arrivals_settings(Arrivals *arrivals);

/* Puts them in the order of their paths, and a file's in its own. Fails if they are incomplete. */
MUST_CHECK bool arrivals_finish(Arrivals *arrivals, Error *err);

void arrivals_free(Arrivals *arrivals);

#endif
