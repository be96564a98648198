/* An energy record, decoded and found sound. For energy.c, which does the arithmetic. */
#ifndef ANEFLEET_COMMON_VERDICT_ENERGY_RECORD_H
#define ANEFLEET_COMMON_VERDICT_ENERGY_RECORD_H

#include "common/verdict/energy.h"
#include "common/verdict/power.h"

enum { ENERGY_MAX_BLOCKS = 2 * ENERGY_MAX_ARMS * ENERGY_MAX_CYCLES };

typedef struct {
    uint32_t arm;
    uint32_t evaluations;
    double start_s, end_s;
} EnergyBlock;

typedef struct {
    PowerTrace trace;
    EnergyBlock blocks[ENERGY_MAX_BLOCKS];
    size_t block_count;
} EnergyRecord;

typedef struct {
    double from_s, to_s;
} EnergySpan;

/* Fills `record`, and the names and counts of `energy`; both start zeroed. Fails as energy_judge
 * does. Free record->trace either way. */
MUST_CHECK bool energy_record_decode(const cJSON *json, EnergyRecord *record, Energy *energy,
                                     Error *err);

/* The idle period before a block. An index of block_count gives the one after the last. */
EnergySpan energy_record_idle(const EnergyRecord *record, size_t block);

#endif
