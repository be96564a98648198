/* One model.mil with its layers split, and its weight files to match. */
#ifndef ANEFLEET_AGENT_FIX_REWRITE_H
#define ANEFLEET_AGENT_FIX_REWRITE_H

#include "agent/fix/slice/weight_files.h"

/* `text` is the old model.mil of weights->stage, and `forced` is as for plan_layer. Writes the new
 * one, and the blobs that it names. Fails as mil_read_text and weight_files_place do. */
MUST_CHECK bool rewrite_program(const Buf *text, WeightFiles *weights, uint32_t forced, Error *err);

#endif
