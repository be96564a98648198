/* Groups things by a pair of numbers, in time that is linear in their count. */
#ifndef ANEFLEET_AGGREGATOR_FLEET_GROUPING_H
#define ANEFLEET_AGGREGATOR_FLEET_GROUPING_H

#include "common/base/error.h"
#include "common/base/vec.h"

typedef struct {
    uint32_t major, minor;
    uint32_t item; /* the caller's index */
} Member;

typedef VEC(Member) Grouping;

MUST_CHECK bool grouping_add(Grouping *grouping, uint32_t major, uint32_t minor, size_t item,
                             Error *err);

/* By major, then minor. Members that tie keep their order. */
MUST_CHECK bool grouping_sort(Grouping *grouping, Error *err);

/* Once sorted: the end of the members that share `start`'s major, or both of its numbers. */
size_t grouping_major_end(const Grouping *grouping, size_t start);
size_t grouping_end(const Grouping *grouping, size_t start);

#endif
