/* A network held against the chips: what `check` found. It points into both. */
#ifndef ANEFLEET_AGENT_CHECK_RESULT_H
#define ANEFLEET_AGENT_CHECK_RESULT_H

#include "agent/check/advice.h"
#include "agent/check/forecast.h"

typedef struct {
    const Layer *layer;
    bool counts;     /* see layer_counts */
    bool notable;    /* on some chip it is anything but clear */
    bool hit;        /* on some chip */
    bool has_advice; /* it counts, and on some chip it is hit or may be */
    Advice advice;
} LayerResult;

typedef struct {
    const Network *network;
    const FleetTable *table;
    bool fused;
    VEC(LayerResult) layers; /* in the network's order */
    bool hit;                /* a layer that counts is hit on some chip */
} CheckResult;

/* Call result_free either way. */
MUST_CHECK bool result_make(CheckResult *result, const Network *network, const FleetTable *table,
                            bool fused, Error *err);
void result_free(CheckResult *result);

/* Whether a layer that counts is hit on that chip. */
bool result_hits(const CheckResult *result, const ChipEvidence *chip);

/* The time that the notch adds to one token on that chip. NAN if a part of it is not known. */
double result_lost_ns(const CheckResult *result, const ChipEvidence *chip);

#endif
