/* Slicing a tensor whose values stand in the text. Each function fails with `bad_model` if they are
 * not as many as its type says. */
#ifndef ANEFLEET_AGENT_FIX_SLICE_LITERAL_H
#define ANEFLEET_AGENT_FIX_SLICE_LITERAL_H

#include "agent/fix/slice/bits.h"

/* Appends the slice's values as they were written, nested by rank. */
MUST_CHECK bool literal_add_slice(const Operand *value, Slice slice, Buf *out, Error *err);

/* Appends those bits of a flat list of bytes, as such a list. */
MUST_CHECK bool literal_add_packed(const Operand *value, Runs runs, Buf *out, Error *err);

#endif
