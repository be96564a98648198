/* A network held against the chips: what `check` found. It points into both. */
#ifndef ANEFLEET_AGENT_CHECK_RESULT_H
#define ANEFLEET_AGENT_CHECK_RESULT_H

#include "agent/check/advice.h"
#include "agent/check/forecast.h"

enum { RESULT_MAX_GROUPS = 4096 };

typedef struct LayerResult LayerResult;

/* The layers that are judged alike, and so are judged once. */
typedef struct {
    Weight weight; /* with no width, unless it is wide */
    LayerResult *first, *last;
    uint64_t matrices, per_token;
    Forecast *forecasts;     /* by chip */
    Conv splits[AXIS_COUNT]; /* if it has advice; in 0 parts if none will do */
    bool counts;             /* see layer_counts */
    bool in_doubt;
    bool notable;    /* on some chip it is anything but clear */
    bool hit;        /* on some chip */
    bool at_risk;    /* it counts, and on some chip it is hit or may be */
    bool has_advice; /* and its size is not in doubt */
} Group;

struct LayerResult {
    const Layer *layer;
    Group *group;
    LayerResult *next; /* of its group */
    Padding padding;
};

/* Of the layers that count. */
typedef struct {
    const ChipEvidence *chip;
    uint64_t hits, measured_hits, unknowns; /* in matrices */
    double lost_ns;                         /* for one token; NAN if a part of it is not known */
} ChipResult;

typedef struct {
    const Network *network;
    const FleetTable *table;
    bool fused;
    VEC(LayerResult) layers; /* in the network's order */
    VEC(Group) groups;       /* in that of their first layers */
    VEC(ChipResult) chips;   /* in the table's */

    uint64_t matrices, hits, at_risk; /* of those that count; on some chip */
    bool hit;
    bool hit_if_fused; /* a fusion is hit, whether it counts or not */
} CheckResult;

/* Fails with `too_large` past RESULT_MAX_GROUPS. Call result_free either way. */
MUST_CHECK bool result_make(CheckResult *result, const Network *network, const FleetTable *table,
                            bool fused, Error *err);
void result_free(CheckResult *result);

#endif
