/* The figures that `doctor` takes from its walks. */
#ifndef ANEFLEET_AGENT_DOCTOR_FIGURES_H
#define ANEFLEET_AGENT_DOCTOR_FIGURES_H

#include "agent/measure/attempt.h"
#include "common/verdict/pair.h"

/* Some of an arm's calls, counted from its first. */
typedef struct {
    size_t first, count;
} CallRange;

#define CALLS_ALL ((CallRange){0, 0})
#define CALLS_OF_PROFILER ((CallRange){3, 12})

typedef struct {
    double control_ns, probe_ns; /* medians */
    double ratio;
    Objection objection;
} PairFigures;

/* Of the arm at `control` and the next one, in an outcome that has a result. */
PairFigures figures_of_pair(const AttemptOutcome *outcome, Route route, const Chip *chip,
                            size_t control, CallRange calls);
void figures_write(const PairFigures *pair, JsonWriter *json, const char *name);

/* The ratios of the ways that work. Start from zero. */
typedef struct {
    uint32_t count;
    double lowest, highest;
} RouteRatios;

void figures_add_ratio(RouteRatios *ratios, double ratio);

/* Writes the member "agreement". Ways agree if all are affected or none is: the cost of a call
 * differs between routes, and so the ratio does. */
void figures_write_agreement(const RouteRatios *ratios, JsonWriter *json);

#endif
