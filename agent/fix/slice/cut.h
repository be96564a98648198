/* How a constant is cut along one axis: what becomes of each parameter of the statement that makes
 * it. A table or a scale that serves a group of rows is cut where the groups meet. */
#ifndef ANEFLEET_AGENT_FIX_SLICE_CUT_H
#define ANEFLEET_AGENT_FIX_SLICE_CUT_H

#include "agent/mil/constant.h"

/* The indices from `from` up to `to` of one axis. */
typedef struct {
    uint32_t axis, from, to;
} Slice;

typedef enum {
    CUT_NONE,   /* every part gets it whole */
    CUT_TENSOR, /* each part gets a slice */
    CUT_PACKED, /* the same, of a flat list of bytes that is laid out as the result is */
    CUT_SHAPE,  /* it spells out the result's shape */
    CUT_IMPOSSIBLE,
} CutKind;

typedef struct {
    CutKind kind;
    uint32_t axis;  /* the parameter's own */
    uint32_t scale; /* how many of the result's indices each of its own serves */
} Cut;

Cut cut_parameter(const MilFunction *function, const Statement *maker, const Operand *parameter,
                  uint32_t axis);

/* The parameter's share of a slice of the result. */
Slice cut_apply(Cut cut, Slice slice);

/* The constant can be cut at each multiple of this along the axis. 0 if it cannot be cut. */
uint64_t cut_step(const MilFunction *function, const Operand *constant, uint32_t axis);

/* The least common multiple; 0 if either is, or if it is past any axis. */
uint64_t cut_common_step(uint64_t a, uint64_t b);

MilType slice_type(MilType type, Slice slice);

#endif
