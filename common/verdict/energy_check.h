/* For energy.c, which does the arithmetic: whether a record is sound. */
#ifndef ANEFLEET_COMMON_VERDICT_ENERGY_CHECK_H
#define ANEFLEET_COMMON_VERDICT_ENERGY_CHECK_H

#include "common/bundle/energy_record.h"

enum {
    /* The sensor changes once a second and trails the load by about two. So this much of each idle
     * period counts towards the block before it, and only the rest is taken for idle. */
    ENERGY_LAG_ALLOWANCE_S = 4,
    ENERGY_MIN_IDLE_S = ENERGY_LAG_ALLOWANCE_S + 2,
    ENERGY_MIN_BLOCK_S = 5,
};

/* Fails as energy_judge does. */
MUST_CHECK bool energy_check(const EnergyRecord *record, Error *err);

typedef struct {
    double from_s, to_s;
} EnergySpan;

/* The idle period before a block. An index of block_count gives the one after the last. */
EnergySpan energy_check_idle(const EnergyRecord *record, size_t block);

#endif
