/* Whether two models compute the same: their outputs for the same input, side by side. */
#ifndef ANEFLEET_AGENT_ENGINE_AGREEMENT_H
#define ANEFLEET_AGENT_ENGINE_AGREEMENT_H

#include "agent/model/tensor.h"
#include "common/base/vec.h"

/* Of the larger RMS of two outputs. FP16 sums in another order, or on another device, differ by
 * far less, and a lost part of a layer by far more. */
#define AGREEMENT_MAX_DIFFERENCE 0.05

/* Copies of a model's outputs, in order of name. Start from zero. */
typedef struct {
    VEC(TensorView) views;
    bool out_of_memory;
} Outputs;

/* A TensorVisitor's function, whose context is an Outputs. */
void agreement_keep(const TensorView *view, void *outputs);
void agreement_free(Outputs *outputs);

typedef enum {
    AGREEMENT_BASELINE, /* they are the ones that the others are compared with */
    AGREEMENT_AGREE,
    AGREEMENT_DIFFER,
    AGREEMENT_OTHER_SHAPE,
    AGREEMENT_ALL_ZERO,
    AGREEMENT_NOT_FINITE,
    AGREEMENT_UNREAD, /* there is no array or image among them */
    AGREEMENT_COUNT,
} AgreementKind;

extern const char *const agreement_names[AGREEMENT_COUNT];

typedef struct {
    AgreementKind kind;
    double difference; /* the largest RMS difference of an output, as a share; else NAN */
} Agreement;

/* `baseline` is `own`, or outputs that gave AGREEMENT_BASELINE against themselves. Where an output
 * is the baseline's with padding, the padding is left out. */
Agreement agreement_judge(const Outputs *own, const Outputs *baseline);

#endif
