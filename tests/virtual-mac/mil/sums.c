/* Built vectorised and unsanitized: a wide layer takes billions of products. */
#include "tests/virtual-mac/mil/sums.h"

#include <math.h>
#include <stdlib.h>

#include "tests/virtual-mac/mil/internal.h"

enum {
    OPERAND_FRACTION_BITS = 24, /* holds every finite FP16 number exactly */
    SUM_FRACTION_BITS = 16,
    DROPPED_BITS = 2 * OPERAND_FRACTION_BITS - SUM_FRACTION_BITS,
};
#define SUM_OVERFLOW 32768.0
#define PRODUCT_PER_SUM_STEP (INT64_C(1) << DROPPED_BITS)

/* Every FP16 bit pattern in fixed point. Infinity and NaN overflow any product but zero. */
static const int64_t *fixed_point_table(void)
{
    static int64_t table[UINT16_MAX + 1];
    if (table[UINT16_MAX] == 0) {
        for (size_t half = 0; half < LENGTH_OF(table); half++) {
            double number = mil_from_half((uint16_t)half);
            table[half] =
                isfinite(number) ? (int64_t)ldexp(number, OPERAND_FRACTION_BITS) : INT64_MAX;
        }
    }
    return table;
}

void sums_narrow(Vectors *vectors)
{
    const int64_t *fixed = fixed_point_table();
    size_t total = vectors->count * vectors->length;
    int64_t bits = 0;
    int64_t largest = 0;
    for (size_t i = 0; i < total; i++) {
        int64_t magnitude = labs(fixed[vectors->halves[i]]);
        bits |= magnitude;
        largest = magnitude > largest ? magnitude : largest;
    }
    vectors->shift = bits ? __builtin_ctzl((unsigned long)bits) : DROPPED_BITS;
    vectors->largest = largest >> vectors->shift;
    if (vectors->largest > INT16_MAX)
        return;
    vectors->integers = support_allocate(total, sizeof *vectors->integers);
    for (size_t i = 0; i < total; i++)
        vectors->integers[i] = (int16_t)(fixed[vectors->halves[i]] >> vectors->shift);
}

/* Whether the small integers give the very same sums: no product loses a bit or overflows. */
static bool is_narrow_exact(const Vectors *rows, const Vectors *columns)
{
    if (!rows->integers || !columns->integers)
        return false;
    int shift = rows->shift + columns->shift;
    int64_t product = rows->largest * columns->largest;
    return shift >= DROPPED_BITS && product * (int64_t)rows->length <= INT32_MAX &&
           ldexp((double)product, shift - 2 * OPERAND_FRACTION_BITS) < SUM_OVERFLOW;
}

static int32_t narrow_dot(const int16_t *a, const int16_t *b, size_t length)
{
    int32_t sum = 0;
    for (size_t i = 0; i < length; i++)
        sum += a[i] * b[i];
    return sum;
}

static double dot(const uint16_t *a, const uint16_t *b, size_t length)
{
    const int64_t *fixed = fixed_point_table();
    int64_t sum = 0;
    for (size_t i = 0; i < length; i++) {
        int64_t product;
        if (__builtin_mul_overflow(fixed[a[i]], fixed[b[i]], &product))
            return HUGE_VAL;
        sum += product / PRODUCT_PER_SUM_STEP;
    }
    return ldexp((double)sum, -SUM_FRACTION_BITS);
}

void sums_compute(const Vectors *rows, const Vectors *columns, double *sums)
{
    bool is_narrow = is_narrow_exact(rows, columns);
    double unit = ldexp(1, rows->shift + columns->shift - 2 * OPERAND_FRACTION_BITS);
    size_t length = rows->length;
    for (size_t column = 0; column < columns->count; column++) {
        for (size_t row = 0; row < rows->count; row++) {
            size_t a = row * length;
            size_t b = column * length;
            double sum = is_narrow
                             ? unit * narrow_dot(rows->integers + a, columns->integers + b, length)
                             : dot(rows->halves + a, columns->halves + b, length);
            sums[row * columns->count + column] =
                fabs(sum) < SUM_OVERFLOW ? sum : copysign(HUGE_VAL, sum);
        }
    }
}
