/* One chip's machines, each as one figure on each macOS build: the ratio of its worst pair of the
 * chip's own lattice. */
#ifndef ANEFLEET_AGGREGATOR_SITE_COMMON_DOTS_H
#define ANEFLEET_AGGREGATOR_SITE_COMMON_DOTS_H

#include "aggregator/analysis/table.h"

typedef struct {
    double ratio;
    Source source;
} Dot;

/* The dots of one build, which are in order of ratio. */
typedef struct {
    const Platform *host;
    Source source; /* the most trusted among them */
    uint32_t first, count;
} Strip;

typedef struct {
    VEC(Dot) dots;
    VEC(Strip) strips; /* the oldest build first; none is empty */
} Dots;

/* From the table's rows `first` up to `end`, which are one chip's. Zero it first, and call
 * dots_free either way. */
MUST_CHECK bool dots_build(Dots *dots, const Table *table, size_t first, size_t end, Error *err);
void dots_free(Dots *dots);

/* NULL if no machine has a figure on that build. */
const Strip *dots_strip(const Dots *dots, const MacOS *os);

/* The median of a strip's dots from one source. Its `machines` is 0 if there are none. */
Verdict dots_verdict(const Dots *dots, const Strip *strip, Source source);

#endif
