/* Invents the runs of a fleet.
 *
 * Each is a copy of a payload that the real agent wrote on the virtual Mac, with another key, host,
 * date and samples. So it has the size and shape of the agent's output, and stays marked as
 * simulated. The timings are made up and say nothing of the chips whose names they carry. */
#ifndef ANEFLEET_TESTS_BENCH_HELPER_INVENT_H
#define ANEFLEET_TESTS_BENCH_HELPER_INVENT_H

#include "common/bundle/bundle.h"

typedef struct {
    cJSON *stock, *dual; /* the payloads to copy, for chips of 16 and of 32 cores */
    uint32_t machines;
    int level; /* zstd's */
} Population;

/* Appends a signed bundle to `out`. The same number always gives the same bytes. */
MUST_CHECK bool invent_bundle(const Population *population, uint64_t number, Buf *out, Id *id,
                              Error *err);

#endif
