/* Where each machine of one chip stands, and what one source's machines say
 * together. */
#ifndef ANEFLEET_AGGREGATOR_ANALYSIS_MACHINE_VERDICTS_H
#define ANEFLEET_AGGREGATOR_ANALYSIS_MACHINE_VERDICTS_H

#include "aggregator/analysis/votes.h"

/* One machine on one macOS: its worst pair of the chip's lattice, if that tells anything. */
typedef struct {
    uint32_t machine;
    const Platform *host; /* of that pair */
    double ratio, off_gbps, on_gbps;
    bool complete; /* see verdict_vote_is_complete */
    bool sampled;
} MachineVerdict;

typedef VEC(MachineVerdict) MachineVerdicts;

/* Replaces `machines` by those of one source in one chip's rows, oldest macOS first: one for each
 * machine and version, or with `by_build` for each machine and build. */
MUST_CHECK bool machine_verdicts_gather(MachineVerdicts *machines, const Fleet *fleet,
                                        const Row *rows, size_t count, Source source, bool by_build,
                                        Error *err);

/* Higher is better. Of machines that are judged together, only the best grade present counts. */
int machine_verdicts_grade(const MachineVerdict *own);
int machine_verdicts_best_grade(const MachineVerdict *machines, size_t count);

/* The median of the newest version that has a quorum, else of each machine's newest verdict. */
MUST_CHECK bool machine_verdicts_verdict(const MachineVerdict *machines, size_t count,
                                         Source source, Verdict *verdict, Error *err);

#endif
