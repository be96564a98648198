/* The statements that take a layer's place: for each part its constants and its operation, and then
 * a `concat` under the layer's own name. */
#ifndef ANEFLEET_AGENT_FIX_SPLIT_H
#define ANEFLEET_AGENT_FIX_SPLIT_H

#include "agent/fix/plan.h"
#include "agent/fix/slice/weight_files.h"

/* For one function. */
typedef struct {
    const MilFunction *function;
    WeightFiles *weights;
    Buf *out;
    Error *err;
    Label tag;      /* in each new name, and in no old one */
    Interner made;  /* the slices of constants that have their statement */
    Span separator; /* between two statements */
} Splitter;

Splitter splitter_new(const MilFunction *function, WeightFiles *weights, Buf *out, Error *err);
void splitter_free(Splitter *splitter);

/* Each of these fails as weight_files_place or literal_add_slice does. */

/* Appends some of the function's text as it is, but for the offsets of its blobs. */
MUST_CHECK bool splitter_add_text(Splitter *splitter, Span text);

/* The plan must be the layer's own. */
MUST_CHECK bool splitter_add_layer(Splitter *splitter, const MilLayer *layer, const Plan *plan);

/* Changes `uses`, which has a count for each result, as splitting the layer does. */
void split_count_uses(const MilFunction *function, const MilLayer *layer, uint32_t *uses);

#endif
