/* A roll call of a fleet's machines, for taking each once. Starting another costs nothing. */
#ifndef ANEFLEET_AGGREGATOR_ANALYSIS_TALLY_ROLL_H
#define ANEFLEET_AGGREGATOR_ANALYSIS_TALLY_ROLL_H

#include "aggregator/fleet/fleet.h"

typedef struct {
    uint32_t *last_call; /* of each machine */
    uint32_t call;
} Roll;

/* Call roll_free either way. */
MUST_CHECK static inline bool roll_open(Roll *roll, const Fleet *fleet, Error *err)
{
    *roll =
        (Roll){.last_call = error_calloc(fleet->machines.starts.count + 1, sizeof(uint32_t), err)};
    return roll->last_call != NULL;
}

static inline void roll_begin(Roll *roll)
{
    roll->call++;
}

static inline bool roll_has_answered(const Roll *roll, uint32_t machine)
{
    return roll->last_call[machine] == roll->call;
}

/* Whether this is the machine's first answer since roll_begin. */
static inline bool roll_is_first(Roll *roll, uint32_t machine)
{
    const bool first = !roll_has_answered(roll, machine);

    roll->last_call[machine] = roll->call;
    return first;
}

static inline void roll_free(Roll *roll)
{
    free(roll->last_call);
}

#endif
