#include "agent/model/pattern.h"

#include <string.h>

#include "common/base/rng.h"

/* A word of random bits gives 64 signs, or 16 palette indices, lowest bits first. */
enum { SIGNS_PER_WORD = 64, INDICES_PER_WORD = 16, EIGHTHS = 8 };

/* The input is the row after the last that a matrix can have. */
enum { INPUT_ROW = CONV_MAX_CHANNELS };

_Static_assert(CONV_PART_STEP % SIGNS_PER_WORD == 0, "a part starts at a whole word");

const Half pattern_palette[PATTERN_PALETTE_SIZE] = {
    0xBC00, 0xBB00, 0xBA00, 0xB900, 0xB800, 0xB600, 0xB400, 0xB000,
    0x3000, 0x3400, 0x3600, 0x3800, 0x3900, 0x3A00, 0x3B00, 0x3C00,
};

static const int8_t palette_in_eighths[PATTERN_PALETTE_SIZE] = {
    -8, -7, -6, -5, -4, -3, -2, -1, 1, 2, 3, 4, 5, 6, 7, 8,
};

static uint64_t word_at(uint32_t seed, uint32_t row, uint32_t index)
{
    /* A row has at most 4096 words, so no two positions or seeds share a state. */
    Rng rng = {(uint64_t)seed << 32 | (uint64_t)row << 12 | index};

    return rng_next(&rng);
}

/* Four signs as four Halfs. The multiplication moves bit i to bit 16i + 15, its Half's sign. */
static uint64_t four_halfs(uint64_t bits)
{
    const uint64_t ones = UINT64_C(0x3C003C003C003C00), signs = UINT64_C(0x8000800080008000);

    return ones | ((bits & 0xF) * UINT64_C(0x1000200040008000) & signs);
}

static uint8_t *put_signs(uint8_t *bytes, uint64_t word)
{
    for (int bit = 0; bit < SIGNS_PER_WORD; bit += 4, bytes += sizeof(uint64_t)) {
        const uint64_t halfs = four_halfs(word >> bit);
        memcpy(bytes, &halfs, sizeof halfs);
    }
    return bytes;
}

static uint8_t *put_int8(uint8_t *bytes, uint64_t word)
{
    for (int i = 0; i < INDICES_PER_WORD; i++, word >>= 4)
        *bytes++ = (uint8_t)palette_in_eighths[word & 0xF];
    return bytes;
}

/* The format, too, has the even index in the low half of a byte. */
static uint8_t *put_indices(uint8_t *bytes, uint64_t word)
{
    memcpy(bytes, &word, sizeof word);
    return bytes + sizeof word;
}

void pattern_row(const Conv *conv, uint32_t seed, ConvPart part, uint32_t row,
                 uint8_t bytes[PATTERN_ROW_CAPACITY])
{
    const uint32_t per_word = conv_is_compressed(conv) ? INDICES_PER_WORD : SIGNS_PER_WORD;
    const uint32_t end = (part.first_column + part.columns + per_word - 1) / per_word;

    for (uint32_t index = part.first_column / per_word; index < end; index++) {
        const uint64_t word = word_at(seed, part.first_row + row, index);
        switch (kind_info(conv->shape.kind)->blob) {
        case BLOB_FP16:
            bytes = put_signs(bytes, word);
            break;
        case BLOB_INT8:
            bytes = put_int8(bytes, word);
            break;
        case BLOB_UINT4:
            bytes = put_indices(bytes, word);
            break;
        case BLOB_UINT8: /* of no kind that conv_validate takes */
        case BLOB_NONE:
            break;
        }
    }
}

void pattern_input(const Conv *conv, uint32_t seed, Half *input)
{
    for (uint32_t i = 0; i < conv->shape.cin; i++) {
        const bool negative =
            word_at(seed, INPUT_ROW, i / SIGNS_PER_WORD) >> i % SIGNS_PER_WORD & 1;
        input[i] = i >= conv->live_cin ? 0 : negative ? HALF_MINUS_ONE : HALF_ONE;
    }
}

/* A product is -1 just where the two signs differ. */
static double sum_of_signs(uint32_t seed, uint32_t row, const uint64_t *input, uint32_t columns)
{
    uint32_t negative = 0;

    for (uint32_t column = 0; column < columns; column += SIGNS_PER_WORD) {
        const uint32_t index = column / SIGNS_PER_WORD;
        const uint32_t unused = SIGNS_PER_WORD - MIN_OF(columns - column, SIGNS_PER_WORD);
        const uint64_t differences = word_at(seed, row, index) ^ input[index];
        negative += (uint32_t)__builtin_popcountll(differences << unused);
    }
    return columns - 2.0 * negative;
}

static double sum_of_eighths(uint32_t seed, uint32_t row, const uint64_t *input, uint32_t columns)
{
    uint64_t word = 0;
    int32_t sum = 0;

    for (uint32_t column = 0; column < columns; column++, word >>= 4) {
        if (column % INDICES_PER_WORD == 0)
            word = word_at(seed, row, column / INDICES_PER_WORD);
        const bool negative = input[column / SIGNS_PER_WORD] >> column % SIGNS_PER_WORD & 1;
        sum += palette_in_eighths[word & 0xF] * (1 - 2 * negative);
    }
    return (double)sum / EIGHTHS;
}

void pattern_expected(const Conv *conv, uint32_t seed, double *expected)
{
    uint64_t input[CONV_MAX_CHANNELS / SIGNS_PER_WORD];

    for (uint32_t index = 0; index < COUNT_OF(input); index++)
        input[index] = word_at(seed, INPUT_ROW, index);
    for (uint32_t row = 0; row < conv->shape.cout; row++)
        expected[row] = conv_is_compressed(conv) ? sum_of_eighths(seed, row, input, conv->live_cin)
                                                 : sum_of_signs(seed, row, input, conv->live_cin);
}

bool pattern_column_is_negated(uint32_t column)
{
    return __builtin_parity(column);
}
