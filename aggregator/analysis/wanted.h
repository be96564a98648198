/* The runs that would settle something. */
#ifndef ANEFLEET_AGGREGATOR_ANALYSIS_WANTED_H
#define ANEFLEET_AGGREGATOR_ANALYSIS_WANTED_H

#include "aggregator/analysis/compare.h"

/* The most useful first. */
typedef enum {
    WANT_CONFIRM_CHANGE,
    WANT_DISPUTED,
    WANT_NEVER_MEASURED,
    WANT_NO_VERDICT,
    WANT_NO_SIGNED_RUN,
    WANT_FEW_MACHINES,
} WantReason;

typedef struct {
    WantReason reason;
    char chip[CHIP_NAME_CAPACITY];
    const char *preset;
    char from[32], to[32]; /* the macOS to run on; "" for any. With both, the same Mac on each */
    uint32_t machines;     /* how many more */
    char detail[200];      /* one sentence */
} Want;

typedef VEC(Want) Wanted;

/* `changes` is the comparison of consecutive versions. Free the list with vec_free either way. */
MUST_CHECK bool wanted_build(Wanted *wanted, const Table *table, const Comparison *changes,
                             Error *err);

const char *want_reason_name(WantReason reason);

#endif
