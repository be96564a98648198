/* Classes of chips over macOS: each generation, or each tier, on each step. */
#ifndef ANEFLEET_AGGREGATOR_ANALYSIS_GROUPS_H
#define ANEFLEET_AGGREGATOR_ANALYSIS_GROUPS_H

#include "aggregator/analysis/filter.h"
#include "aggregator/analysis/table.h"
#include "common/verdict/verdict.h"

#define GROUP_BY_NAMES "generation|tier"

/* In the order of GROUP_BY_NAMES. */
typedef enum { GROUP_BY_GENERATION, GROUP_BY_TIER } GroupBy;

/* One chip on one step. */
typedef struct {
    Label group;
    Label like; /* a chip's name that sorts as the group does */
    const Step *step;
} GroupMember;

/* Chips differ too much for an average, so each figure is a range. */
typedef struct {
    const GroupMember *members;
    size_t count;
    uint32_t machines;
    uint32_t classes[CLASS_NOTCH + 1]; /* chips; the split ones are under CLASS_UNKNOWN */
    Middle ratio, off_gbps, on_gbps;   /* the least and the greatest; may be NAN */
} Group;

typedef struct {
    VEC(Group) groups; /* in the chips' order, then from the oldest macOS */
    VEC(GroupMember) members;
} Groups;

/* Call groups_free either way. */
MUST_CHECK bool groups_build(Groups *groups, const Table *table, GroupBy by, const Filter *only,
                             Error *err);
void groups_free(Groups *groups);

#endif
