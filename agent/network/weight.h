/* A weight as a model stores it, and where each core's share of it lies against the notch. A Shape
 * is the narrower thing that the agent can build and time. */
#ifndef ANEFLEET_AGENT_NETWORK_WEIGHT_H
#define ANEFLEET_AGENT_NETWORK_WEIGHT_H

#include "common/hardware/lattice.h"

enum { WEIGHT_USUAL_BITS = 16, WEIGHT_MAX_KERNEL = 1 << 16 };

typedef enum { STORAGE_FLOAT, STORAGE_INTEGER, STORAGE_PALETTE, STORAGE_SPARSE } Storage;

/* It has no padding. */
typedef struct {
    double bits; /* for each element, on average. Tables and scales do not count */
    Storage storage;
    uint32_t cout;
    uint32_t cin;    /* of one group */
    uint32_t kernel; /* the product of its sides */
    uint32_t groups;
    uint32_t width; /* how many columns one call takes; 0 if that is not known */
} Weight;

/* A plain matrix in FP16. */
Weight weight_of(uint32_t cout, uint32_t cin);

/* Stored as converters usually store that many bits: floats, int8, or else a palette. */
Weight weight_with_bits(Weight weight, uint32_t bits);

bool weight_equal(Weight a, Weight b);

/* Whether those are in range. */
bool weight_has_sides(uint64_t cout, uint64_t cin, uint64_t kernel);

/* Above LATTICE_MAX_WIDTH. */
bool weight_is_wide(Weight weight);

/* With a kernel over 1x1, or in groups. */
bool weight_is_spatial(Weight weight);

/* KIND_UNKNOWN if no arm is stored that way. */
Kind weight_kind(Weight weight);

/* The arm that stands for it. Its kind is KIND_UNKNOWN if there is none. */
Shape weight_shape(Weight weight);

double weight_bytes(Weight weight);

/* Each core takes whole rows, so the share is that of Cout / cores rounded up. */
double weight_mib_per_core(Weight weight, uint32_t cores);
double weight_offset_lines(Weight weight, uint32_t cores);

/* Whether it is at least so many lines from a notch, on 16 cores and on 32. */
bool weight_keeps_away(Weight weight, uint32_t lines);

/* The same for the window's own width. */
bool weight_is_clear(Weight weight);

/* "float", "integer", "palette" or "sparse". */
const char *weight_storage_name(Storage storage);

/* "4096x2048", and what sets it apart from a plain matrix: "512x256x9, int8, 2 groups". */
Label weight_label(Weight weight);

#endif
