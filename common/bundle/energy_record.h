/* A bundle's "energy", decoded (schemas/result.schema.json): power samples, and the blocks of calls
 * that ran meanwhile. Its strings are as those of a Scan. */
#ifndef ANEFLEET_COMMON_BUNDLE_ENERGY_RECORD_H
#define ANEFLEET_COMMON_BUNDLE_ENERGY_RECORD_H

#include "common/bundle/scan.h"

enum {
    ENERGY_MAX_ARMS = 8,
    ENERGY_MAX_CYCLES = 16,
    ENERGY_MAX_BLOCKS = 2 * ENERGY_MAX_ARMS * ENERGY_MAX_CYCLES,
    ENERGY_MAX_SAMPLES = 50000,
};

typedef struct {
    double at_s;
    double watts; /* NAN if the reading failed */
} PowerSample;

typedef VEC(PowerSample) PowerTrace;

typedef struct {
    uint32_t arm;
    uint32_t evaluations;
    double start_s, end_s;
} EnergyBlock;

typedef struct {
    const char *role; /* "control", "probe" or "fix"; "model" for a compiled model */
    Shape shape;      /* 0x0 and KIND_UNKNOWN for a compiled model */
    bool wrong_output, not_on_ane;
} MeteredArm;

typedef struct {
    const char *route, *dialect;
    Failure failure;
    ScanConditions conditions;
    PowerTrace trace; /* in order of time */
    MeteredArm arms[ENERGY_MAX_ARMS];
    size_t arm_count;
    EnergyBlock blocks[ENERGY_MAX_BLOCKS];
    size_t block_count;
    Error malformed; /* if it has a code, the record holds only what came before the flaw */
} EnergyRecord;

/* A malformed record costs a run none of its timings, so NULL means lack of memory. */
EnergyRecord *energy_record_decode(const cJSON *json, Error *err);

/* `record` may be NULL. */
void energy_record_free(EnergyRecord *record);

#endif
