/* A program's life, its memory and its values. */
#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "tests/virtual-mac/mil/internal.h"

#define HALF_MAX 65504.0
enum {
    HALF_SIGN = 0x8000,
    HALF_INFINITY = 0x7c00,
    HALF_NAN = 0x7e00,
    HALF_FRACTION_BITS = 10,
    HALF_ONE_UNIT = 1 << HALF_FRACTION_BITS,
    HALF_LEAST_EXPONENT = -24,
};

/* The codes are those of BlobDataType.hpp in apple/coremltools. */
const MilElementFacts MIL_ELEMENTS[MIL_ELEMENT_KINDS] = {
    [MIL_FP16] = {"fp16", 16, 1, -HALF_MAX, HALF_MAX},
    [MIL_FP32] = {"fp32", 32, 2, -FLT_MAX, FLT_MAX},
    [MIL_UINT1] = {"uint1", 1, 9, 0, 1},
    [MIL_UINT2] = {"uint2", 2, 10, 0, 3},
    [MIL_UINT3] = {"uint3", 3, 12, 0, 7},
    [MIL_UINT4] = {"uint4", 4, 11, 0, 15},
    [MIL_UINT6] = {"uint6", 6, 13, 0, 63},
    [MIL_UINT8] = {"uint8", 8, 3, 0, UINT8_MAX},
    [MIL_INT4] = {"int4", 4, 8, -8, 7},
    [MIL_INT8] = {"int8", 8, 4, INT8_MIN, INT8_MAX},
    [MIL_INT32] = {"int32", 32, 0, INT32_MIN, INT32_MAX},
    [MIL_UINT32] = {"uint32", 32, 0, 0, UINT32_MAX},
    [MIL_UINT64] = {"uint64", 64, 0, 0, (double)INT64_MAX},
    [MIL_BOOL] = {"bool", 8, 0, 0, 1},
    [MIL_STRING] = {"string", 8, 0, 0, 0},
};

typedef struct MilAllocation {
    struct MilAllocation *next;
    void *memory;
} MilAllocation;

void *mil_allocate(MilProgram *program, size_t count, size_t size)
{
    MilAllocation *allocation = support_allocate(1, sizeof *allocation);
    *allocation = (MilAllocation){program->allocations, support_allocate(count, size)};
    program->allocations = allocation;
    return allocation->memory;
}

void mil_refuse(MilProgram *program, MilVerdict verdict, const char *format, ...)
{
    int used = 0;
    if (program->line > 0)
        used = snprintf(program->reason, sizeof program->reason, "line %u: ", program->line);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(program->reason + used, sizeof program->reason - (size_t)used, format, arguments);
    va_end(arguments);
    program->verdict = verdict;
    longjmp(program->refusal, 1);
}

static void read_or_refuse(MilProgram *program, const char *name)
{
    if (setjmp(program->refusal) == 0)
        mil_parse(program, mil_file(program, name));
}

MilProgram *mil_read(const char *folder, const char *name)
{
    MilProgram *program = support_allocate(1, sizeof *program);
    program->folder = folder;
    read_or_refuse(program, name);
    program->folder = NULL;
    return program;
}

void mil_free(MilProgram *program)
{
    for (const MilFile *file = program->files; file; file = file->next)
        munmap(file->bytes, file->size);
    while (program->allocations) {
        MilAllocation *allocation = program->allocations;
        program->allocations = allocation->next;
        free(allocation->memory);
        free(allocation);
    }
    free(program);
}

void mil_run(const MilFunction *function)
{
    for (const MilStatement *step = function->statements; step; step = step->next) {
        if (step->operation->run)
            step->operation->run(step);
    }
}

MilValue *mil_argument(const MilStatement *statement, const char *name)
{
    for (const MilArgument *argument = statement->arguments; argument; argument = argument->next) {
        if (support_equal(argument->name, name))
            return argument->value;
    }
    return NULL;
}

size_t mil_element_count(const MilType *type)
{
    size_t count = 1;
    for (size_t axis = 0; axis < type->rank; axis++)
        count *= type->dims[axis];
    return count;
}

size_t mil_byte_count(const MilType *type)
{
    size_t bits = mil_element_count(type) * MIL_ELEMENTS[type->element].bits;
    return support_round_up(bits, CHAR_BIT) / CHAR_BIT;
}

size_t mil_extent(const MilType *type, size_t axis)
{
    size_t missing = MIL_TENSOR_RANK - type->rank;
    return axis < missing ? 1 : type->dims[axis - missing];
}

bool mil_same_type(const MilType *a, const MilType *b)
{
    return a->element == b->element && a->rank == b->rank && a->is_state == b->is_state &&
           memcmp(a->dims, b->dims, a->rank * sizeof a->dims[0]) == 0;
}

double mil_number(const MilValue *value, size_t index)
{
    if (value->halves)
        return mil_from_half(value->halves[index]);
    if (value->numbers)
        return value->numbers[index];
    if (value->type.element != MIL_FP16)
        return mil_unpack(value->blob, value->type.element, index);
    uint16_t half;
    memcpy(&half, value->blob + index * sizeof half, sizeof half);
    return mil_from_half(half);
}

double mil_from_half(uint16_t half)
{
    int magnitude = half & ~HALF_SIGN;
    int exponent = magnitude >> HALF_FRACTION_BITS;
    int fraction = magnitude % HALF_ONE_UNIT;
    double number;
    if (magnitude >= HALF_INFINITY)
        number = fraction ? (double)NAN : HUGE_VAL;
    else if (exponent == 0)
        number = ldexp(fraction, HALF_LEAST_EXPONENT);
    else
        number = ldexp(HALF_ONE_UNIT + fraction, HALF_LEAST_EXPONENT + exponent - 1);
    return half & HALF_SIGN ? -number : number;
}

uint16_t mil_to_half(double number)
{
    if (isnan(number))
        return HALF_NAN;
    double magnitude = fmin(fabs(number), 2 * HALF_MAX);
    int step = HALF_LEAST_EXPONENT;
    if (magnitude >= ldexp(HALF_ONE_UNIT, HALF_LEAST_EXPONENT))
        step = ilogb(magnitude) - HALF_FRACTION_BITS;
    /* The leading one, and any carry from rounding, spill into the exponent field. */
    long bits = (long)(step - HALF_LEAST_EXPONENT) * HALF_ONE_UNIT + lrint(ldexp(magnitude, -step));
    return (uint16_t)((signbit(number) ? HALF_SIGN : 0) |
                      (bits < HALF_INFINITY ? bits : HALF_INFINITY));
}
