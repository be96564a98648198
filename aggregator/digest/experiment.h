/* What was measured, and on what: with the source, the key of a row. */
#ifndef ANEFLEET_AGGREGATOR_DIGEST_EXPERIMENT_H
#define ANEFLEET_AGGREGATOR_DIGEST_EXPERIMENT_H

#include <math.h>

#include "common/bundle/run.h"

/* What a finding is about. It holds the arm `on` against the arm `off`:
 *
 *                off            on
 *     PAIR       the control    the probe
 *     FIX        the fix        the probe
 *     POINT      the point      the probe of its sweep
 *     WINDOW     the control    the probe of the sweep
 *     ENERGY     the control    any arm
 *     REFUSED    none           the arm that the compiler refused */
typedef enum {
    TOPIC_PAIR,
    TOPIC_FIX,
    TOPIC_POINT,
    TOPIC_WINDOW,
    TOPIC_ENERGY,
    TOPIC_REFUSED,
    TOPIC_NONE, /* a scan that failed or has no pair; always set aside */
} Topic;

/* Use the names of the topic. `off`, `on` and `ratio` are for code that pools any topic, and for
 * the flat export. NAN where not known. */
typedef struct {
    union {
        double off;
        double control_ns; /* of a pair or a point */
        double fix_ns;
        double width_lines; /* of a window */
        double control_joules;
    };
    union {
        double on;
        double probe_ns; /* of a pair or a fix */
        double point_ns;
        double joules;
    };
    union {
        double ratio;    /* the probe's time, or the arm's energy, over the control's */
        double speedup;  /* of a fix */
        double slowdown; /* a point's time per byte over the control's */
        double depth;    /* of a window */
    };
    float low, high; /* of the last of those */
} Figures;

#define FIGURES_UNKNOWN ((Figures){.off = NAN, .on = NAN, .ratio = NAN, .low = NAN, .high = NAN})

/* These two are compared as bytes: they have no padding, and unused bytes are zero. */
typedef struct {
    char chip[CHIP_NAME_CAPACITY]; /* "" if it has none */
    MacOS os;
    uint32_t ane_cores;
} Platform;

typedef struct {
    uint8_t topic; /* a Topic */
    bool scheduled;
    uint16_t protocol; /* 0 for the profiler and published figures */
    Shape off, on;
    char route[16], dialect[16]; /* "" if not known */
} Experiment;

/* The arm whose kind and parts the outputs give: the fix, or else `on`. */
Shape experiment_subject(const Experiment *experiment);

/* The index of a pair's probe in the lattice of a chip with `cores`; else -1. */
int experiment_lattice_index(const Experiment *experiment, uint32_t cores);

bool experiment_is_core_ml(const Experiment *experiment);

/* Whether they differ in their method at most. */
bool experiment_same_arms(const Experiment *a, const Experiment *b);

int experiment_compare(const Experiment *a, const Experiment *b);

/* By chip, then by OS. */
int platform_compare(const Platform *a, const Platform *b);

#endif
