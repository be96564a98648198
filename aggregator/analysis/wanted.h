/* The runs that would settle something. */
#ifndef ANEFLEET_AGGREGATOR_ANALYSIS_WANTED_H
#define ANEFLEET_AGGREGATOR_ANALYSIS_WANTED_H

#include "aggregator/analysis/table.h"

/* The most useful first. */
typedef enum {
    WANT_REQUESTED, /* by the maintainers, who give the detail */
    WANT_CONFIRM_CHANGE,
    WANT_FAILING,
    WANT_DISPUTED,
    WANT_REVIEWED_RERUN,
    WANT_SWEEP_AFTER_FIX,
    WANT_NEVER_MEASURED,
    WANT_NO_VERDICT,
    WANT_NO_SIGNED_RUN,
    WANT_FEW_MACHINES,
} WantReason;

typedef struct {
    WantReason reason;
    char chip[CHIP_NAME_CAPACITY];
    const char *preset;
    MacOS from, to;    /* the macOS to run on; zero for any. With both, the same Mac on each */
    uint32_t machines; /* how many more */
    char detail[REQUEST_REASON_CAPACITY]; /* a sentence or two */
} Want;

typedef VEC(Want) Wanted;

/* It points into the table. Free the list with vec_free either way. */
MUST_CHECK bool wanted_build(Wanted *wanted, const Table *table, Error *err);

const char *want_reason_name(WantReason reason);

#endif
