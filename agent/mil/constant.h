/* How a constant is stored: as it is, or in one of the `constexpr_` operations, which expand a
 * compressed weight. */
#ifndef ANEFLEET_AGENT_MIL_CONSTANT_H
#define ANEFLEET_AGENT_MIL_CONSTANT_H

#include "agent/mil/function.h"
#include "agent/network/weight.h"

/* A chain of `constexpr_` operations has three at most in coremltools. */
enum { CONSTANT_MAX_CHAIN = 4 };

typedef struct {
    const char *operation;
    const char *payload;  /* the parameter that has an element for each weight, or for each few */
    const char *sides[2]; /* its tables, scales and offsets */
    const char *mask;     /* of a sparse one; else NULL */
    bool is_palette;
} ConstantForm;

/* Tables and scales are not counted. */
typedef struct {
    MilElement element; /* of the payload */
    Storage storage;
    uint64_t bits, bytes; /* in all */
} Payload;

/* NULL for any other operation. */
const ConstantForm *constant_form(const Statement *statement);

/* Gives false if the operand is no constant, or not one that we understand. */
MUST_CHECK bool constant_payload(const MilFunction *function, const Operand *operand,
                                 Payload *payload);

/* Up to iOS 17 a palette's indices are a flat list of bytes. If the statement is of that form, the
 * bits of each index; else 0. */
uint32_t constant_packed_bits(const MilFunction *function, const Statement *statement);

#endif
