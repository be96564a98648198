/* For headlines.c: where each machine of one chip stands, and what one source's machines say
 * together. */
#ifndef ANEFLEET_AGGREGATOR_ANALYSIS_MACHINE_VERDICTS_H
#define ANEFLEET_AGGREGATOR_ANALYSIS_MACHINE_VERDICTS_H

#include "aggregator/analysis/votes.h"

/* One machine on one macOS version: its worst pair of the chip's lattice. */
typedef struct {
    uint32_t machine;
    const char *os_version; /* "" if not known */
    double ratio, off_gbps, on_gbps;
    bool complete; /* see verdict_vote_is_complete */
    bool sampled;
} MachineVerdict;

typedef VEC(MachineVerdict) MachineVerdicts;

/* Replaces `machines` by those of one source in one chip's rows, oldest version first. */
MUST_CHECK bool machine_verdicts_gather(MachineVerdicts *machines, const Fleet *fleet,
                                        const Row *rows, size_t count, Source source, Error *err);

/* The median of the newest version that has a quorum, else of each machine's newest verdict. */
MUST_CHECK bool machine_verdicts_verdict(const MachineVerdict *machines, size_t count,
                                         Source source, Verdict *verdict, Error *err);

#endif
