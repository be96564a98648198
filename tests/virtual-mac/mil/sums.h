/* The arithmetic of a layer: the sums of products of weight rows and input columns.
 *
 * It sums in fixed point with a step of 2^-16 and overflows from 32768, as measured on M4 and M6 in
 * 751K/Apple-Neural-Engine-Microarchitecture-Study-M6. That is the harsher of the two published
 * accounts: tiny products vanish. Integers are also what an emulator runs fastest. */
#ifndef VIRTUAL_MAC_MIL_SUMS_H
#define VIRTUAL_MAC_MIL_SUMS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* `count` vectors of `length` FP16 numbers, one after the other. */
typedef struct {
    const uint16_t *halves;
    size_t count, length;

    /* Set by sums_narrow: the same numbers as small integers, in units of 2^shift operand steps. */
    int16_t *integers; /* or NULL */
    int shift;
    int64_t largest; /* the greatest magnitude among the integers */
} Vectors;

/* Gives the vectors their `integers`, which the caller frees, if all the numbers fit. It changes no
 * result, and repays its cost once each vector is used a few times. */
void sums_narrow(Vectors *vectors);

/* Fills `sums`, row by row, with that of each row and column. An overflow is an infinity. */
void sums_compute(const Vectors *rows, const Vectors *columns, double *sums);

#endif
