/* Reading an .mlmodel, the protobuf in a package. docs/model-files.md has the fields. */
#ifndef ANEFLEET_AGENT_MIL_PROTOBUF_H
#define ANEFLEET_AGENT_MIL_PROTOBUF_H

#include "agent/mil/function.h"

/* What a model, or the stages of its pipeline, turned out to be. */
typedef struct {
    uint32_t programs;
    uint32_t neural_networks; /* of the kind that came before programs */
    uint32_t others;          /* such as trees, or a feature's scaler */
} MilStages;

/* Whether it starts as a Core ML model does. */
bool mil_is_protobuf(Span bytes);

/* Visits each function of each program. It touches no byte of a tensor's values. Fails as the
 * visitor does, or with `bad_model` or `too_large`. */
MUST_CHECK bool mil_read_protobuf(Span bytes, MilVisitor visitor, MilStages *stages, Error *err);

#endif
