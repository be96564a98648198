/* The types of MIL, the language of Core ML's programs. */
#ifndef ANEFLEET_AGENT_MIL_TYPE_H
#define ANEFLEET_AGENT_MIL_TYPE_H

#include "common/base/buf.h"
#include "common/base/label.h"

#define MIL_UNKNOWN_SIZE UINT32_MAX

enum { MIL_MAX_RANK = 8 };

/* The numbers are those of the protobuf. type.c lists all the elements. */
typedef enum {
    MIL_OTHER = 0, /* an element that we do not know, or no tensor at all */
    MIL_BOOL = 1,
    MIL_STRING = 2,
    MIL_FP16 = 10,
    MIL_INT8 = 21,
    MIL_INT32 = 23,
    MIL_UINT8 = 31,
    MIL_UINT32 = 33,
    MIL_UINT64 = 34,
    MIL_UINT4 = 35,
    MIL_ELEMENT_COUNT = 42,
} MilElement;

typedef struct {
    const char *name; /* NULL for a number that is no element */
    uint32_t bits;
    bool is_float;
} MilElementInfo;

typedef struct {
    MilElement element;
    uint32_t rank; /* 0 for a scalar */
    uint32_t sizes[MIL_MAX_RANK];
} MilType;

/* program(1.0) writes a scalar as a tensor of rank 0, and program(1.3) by its element alone. */
typedef enum { SPELLING_PLAIN, SPELLING_TENSOR } MilSpelling;

const MilElementInfo *mil_element(MilElement element);
MilElement mil_element_numbered(uint64_t number);
MilElement mil_element_named(const char *name, size_t length);

/* The product of the sizes from `first` up to `end`. 0 if one is unknown, or if it is over 2^48. */
uint64_t mil_type_product(const MilType *type, uint32_t first, uint32_t end);
uint64_t mil_type_count(const MilType *type);

/* What its elements take when they are packed. */
uint64_t mil_type_bytes(const MilType *type);

/* As MIL text. The element must be known. */
Label mil_scalar_name(MilElement element, MilSpelling spelling);
void mil_type_add_text(const MilType *type, MilSpelling spelling, Buf *out);
void mil_add_blob_text(const char *path, uint64_t record, MilSpelling spelling, Buf *out);

#endif
