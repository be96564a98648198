/* From stored bits to numbers, in the order of MILBlob/SubByteTypes.cpp in apple/coremltools. */
#include <limits.h>

#include "tests/virtual-mac/mil/internal.h"

/* For speed, like the sums: these run once for each weight. */
#define UNSANITIZED __attribute__((no_sanitize("address", "undefined")))

UNSANITIZED static unsigned bits_at(const uint8_t *bytes, unsigned bits, size_t index)
{
    const uint8_t *byte = bytes + index * bits / CHAR_BIT;
    unsigned shift = (unsigned)(index * bits % CHAR_BIT);
    unsigned word = shift + bits > CHAR_BIT ? byte[0] | (unsigned)byte[1] << CHAR_BIT : byte[0];
    return word >> shift & ((1U << bits) - 1);
}

static int with_sign(unsigned code, MilElement element)
{
    const MilElementFacts *facts = &MIL_ELEMENTS[element];
    return code > facts->most ? (int)code - (1 << facts->bits) : (int)code;
}

int mil_unpack(const uint8_t *bytes, MilElement element, size_t index)
{
    return with_sign(bits_at(bytes, MIL_ELEMENTS[element].bits, index), element);
}

bool mil_is_padding_clear(const uint8_t *bytes, const MilType *type)
{
    size_t bits = mil_element_count(type) * MIL_ELEMENTS[type->element].bits;
    return bits % CHAR_BIT == 0 || bytes[bits / CHAR_BIT] >> bits % CHAR_BIT == 0;
}

/* A single number serves every block. */
static double of_block(const MilValue *value, size_t block)
{
    return value ? mil_number(value, value->type.rank == 0 ? 0 : block) : 0;
}

static uint16_t decode(const MilValue *matrix, size_t block, unsigned code)
{
    unsigned bits = MIL_ELEMENTS[matrix->code_element].bits;
    if (matrix->table)
        return mil_to_half(mil_number(matrix->table, (block << bits) + code));
    return mil_to_half(of_block(matrix->scale, block) *
                       (with_sign(code, matrix->code_element) - of_block(matrix->zero, block)));
}

/* Some evenly spaced elements of a tensor. */
typedef struct {
    size_t first, step, count;
} Line;

static Line line_of(size_t rows, size_t columns, size_t axis, size_t index)
{
    return axis == 0 ? (Line){index, columns, rows} : (Line){index * columns, 1, columns};
}

/* A code is decoded when it is first met, since a block may be far shorter than its palette. */
UNSANITIZED static void decode_run(const MilValue *matrix, size_t block, Line run, uint16_t *halves)
{
    unsigned bits = MIL_ELEMENTS[matrix->code_element].bits;
    uint16_t palette[UINT8_MAX + 1];
    bool is_known[UINT8_MAX + 1] = {false};
    for (size_t i = 0; i < run.count; i++) {
        unsigned code = bits_at(matrix->codes->blob, bits, run.first + i * run.step);
        if (!is_known[code])
            palette[code] = decode(matrix, block, code);
        is_known[code] = true;
        halves[i] = palette[code];
    }
}

void mil_unpack_line(const MilValue *matrix, size_t axis, size_t index, uint16_t *halves)
{
    size_t dims[] = {matrix->type.dims[0], matrix->type.rank > 1 ? matrix->type.dims[1] : 1};
    Line line = line_of(dims[0], dims[1], axis, index);
    if (!matrix->codes) {
        const uint16_t *stored = (const void *)matrix->blob;
        for (size_t i = 0, at = line.first; i < line.count; i++, at += line.step)
            halves[i] = stored ? stored[at] : mil_to_half(matrix->numbers[at]);
        return;
    }
    const size_t *counts = matrix->blocks;
    Line blocks = line_of(counts[0], counts[1], axis, index * counts[1 - axis] / dims[1 - axis]);
    size_t length = line.count / blocks.count;
    for (size_t i = 0; i < blocks.count; i++)
        decode_run(matrix, blocks.first + i * blocks.step,
                   (Line){line.first + i * length * line.step, line.step, length},
                   halves + i * length);
}
