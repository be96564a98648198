/* What was measured, and on what: with the source, the key of a row. */
#ifndef ANEFLEET_AGGREGATOR_DIGEST_EXPERIMENT_H
#define ANEFLEET_AGGREGATOR_DIGEST_EXPERIMENT_H

#include "common/bundle/run.h"

/* What a finding is about, and so what its Figures hold.
 *
 *                off                on              ratio
 *     PAIR       control, ns        probe, ns       probe over control
 *     FIX        the fix, ns        probe, ns       the speed-up
 *     POINT      control, ns        the point, ns   time per byte over the control's
 *     WINDOW     width, lines       -               depth
 *     ENERGY     control, J         the arm, J      the arm over the control */
typedef enum {
    TOPIC_PAIR,
    TOPIC_FIX,     /* `kind` and `cin_off` are the fix's */
    TOPIC_POINT,   /* `cin_off` is the point's, and `cin_on` its probe's */
    TOPIC_WINDOW,  /* of a sweep */
    TOPIC_ENERGY,  /* `kind` and `cin_on` are the arm's */
    TOPIC_REFUSED, /* an arm that the compiler refused; no figures */
    TOPIC_NONE,    /* a scan that failed or has no pair; always set aside */
} Topic;

/* NAN where not known. `low` and `high` bound the ratio. */
typedef struct {
    double off, on, ratio;
    float low, high;
} Figures;

/* Platform and Experiment are compared as bytes: they have no padding, and unused bytes are zero.
 */
typedef struct {
    char chip[CHIP_NAME_CAPACITY]; /* "" if it has none */
    MacOS os;
    uint32_t ane_cores;
} Platform;

typedef struct {
    uint8_t topic;     /* a Topic */
    uint8_t kind;      /* a Kind */
    uint16_t protocol; /* 0 for the profiler and published figures */
    uint32_t scheduled;
    uint32_t cout, cin_off, cin_on;
    char route[16], dialect[16]; /* "" if not known */
} Experiment;

Shape experiment_off_shape(const Experiment *experiment);
Shape experiment_on_shape(const Experiment *experiment);
int experiment_compare(const Experiment *a, const Experiment *b);

/* By chip, then by OS. */
int platform_compare(const Platform *a, const Platform *b);

#endif
