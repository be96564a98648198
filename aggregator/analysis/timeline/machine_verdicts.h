/* Where each machine of one chip stands. */
#ifndef ANEFLEET_AGGREGATOR_ANALYSIS_TIMELINE_MACHINE_VERDICTS_H
#define ANEFLEET_AGGREGATOR_ANALYSIS_TIMELINE_MACHINE_VERDICTS_H

#include "aggregator/analysis/tally/rows.h"

/* Which votes a question is put to. They are bits. */
typedef enum {
    SCOPE_NONE = 0,     /* the vote counts nowhere */
    SCOPE_TIMELINE = 1, /* on a release that is in the timeline */
    SCOPE_APART = 2,    /* on a beta, or on a release that is not */
    SCOPE_OUTSIDE = 4,  /* published, or with no macOS */
    SCOPE_ANY = 7,
} Scope;

/* One machine on one macOS build: its worst pair of the chip's lattice, if that tells anything. */
typedef struct {
    const Row *row;      /* of that pair */
    double ratio;        /* NAN if its runs are split */
    float low, high;     /* the two figures, if they are */
    float off_ns, on_ns; /* may be NAN */
    uint32_t machine;
    uint32_t input; /* its first run of that pair, in Fleet.inputs */
    uint8_t grade;  /* 2 for samples, plus 1 for a whole lattice. Only the best present counts */
    uint8_t scope;  /* a Scope */
    bool replaced;  /* by its vote on a newer build of the release */
    bool gives_way; /* it is through Core ML, and the machine has another on the release */
    bool decides;   /* the headline's figure is the median of these */
} MachineVerdict;

typedef VEC(MachineVerdict) MachineVerdicts;

/* Of one chip's rows, sorted by build, source, whether through Core ML, and machine number. No vote
 * has a scope yet. */
MUST_CHECK bool machine_verdicts_gather(MachineVerdicts *machines, const Fleet *fleet,
                                        const Row *rows, size_t count, Error *err);

/* The vote that this run is part of, or NULL. */
const MachineVerdict *machine_verdicts_find(const MachineVerdicts *machines, const Fleet *fleet,
                                            const Input *input);

#endif
