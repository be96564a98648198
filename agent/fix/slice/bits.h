/* Slicing a packed tensor. Its elements follow each other with no gaps, from each byte's lowest
 * bit, so a slice may start and end inside a byte. */
#ifndef ANEFLEET_AGENT_FIX_SLICE_BITS_H
#define ANEFLEET_AGENT_FIX_SLICE_BITS_H

#include "agent/fix/slice/cut.h"

/* Where a slice lies in its tensor: in `count` runs of `length`, in bits or in elements. */
typedef struct {
    uint64_t count, first, length, stride;
} Runs;

/* With 1 for `element_bits`, it counts elements. */
Runs bits_runs(const MilType *type, Slice slice, uint32_t element_bits);

/* The bits that do not fill a byte yet. Zero it first. */
typedef struct {
    uint32_t value, count;
} BitCarry;

/* Appends `length` bits of `bytes`, from bit `first`. */
void bits_add(BitCarry *carry, const uint8_t *bytes, uint64_t first, uint64_t length, Buf *out);

/* Appends the last byte, filled up with zeros. */
void bits_finish(BitCarry *carry, Buf *out);

#endif
