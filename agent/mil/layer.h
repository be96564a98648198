/* The statements that multiply by a weight. */
#ifndef ANEFLEET_AGENT_MIL_LAYER_H
#define ANEFLEET_AGENT_MIL_LAYER_H

#include "agent/mil/constant.h"

enum { MIL_MAX_LAYERS_OF_STATEMENT = 4 }; /* an LSTM in both directions */

typedef struct {
    const Statement *statement;
    const char *operation; /* static */
    const Operand *operand;
    Span name; /* of the weight; or of the result, if the weight is written in place */

    const char *unread; /* why its size is not known, as a clause; and else NULL, with these: */
    Weight weight;
    Payload payload;
    uint32_t weight_axis, output_axis; /* where Cout is; MIL_NONE if it has no axis of its own */
} MilLayer;

/* Fills in the statement's layers, and returns how many there are. */
uint32_t mil_layers(const MilFunction *function, const Statement *statement,
                    MilLayer layers[MIL_MAX_LAYERS_OF_STATEMENT]);

#endif
