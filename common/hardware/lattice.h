/* Where shapes lie against the notch.
 *
 * Each ANE core streams an equal share of a layer's weights. The notch is at a whole, non-zero
 * number of MiB per core, and speed is back 256 lines of 64 bytes to either side (Eileen Yoon,
 * https://eiln.github.io/posts/ane-dma.html). */
#ifndef ANEFLEET_COMMON_HARDWARE_LATTICE_H
#define ANEFLEET_COMMON_HARDWARE_LATTICE_H

#include "common/hardware/shape.h"

enum {
    LATTICE_LINE_BYTES = 64,
    LATTICE_WINDOW_LINES = 256,
    LATTICE_STOCK_CORES = 16,
    LATTICE_DUAL_CORES = 32,
    /* Wider inputs share each weight among so many columns that arithmetic, not streaming, may set
     * the pace: a base M4 shows the notch at width 64, and none at 1024. */
    LATTICE_MAX_WIDTH = 64,
};

double lattice_mib_per_core(Shape shape, uint32_t cores);

/* Whether each core's share is exactly a whole, non-zero number of MiB. */
bool lattice_on_notch(Shape shape, uint32_t cores);

/* Lines per core from the nearest notch: negative below it, positive above. */
double lattice_lines_from_notch(double mib_per_core);

/* Whether the shape's share is that near: under LATTICE_WINDOW_LINES. */
bool lattice_in_window(Shape shape, uint32_t cores);

/* The core count at which `shape` is a probe on a chip with `cores`: those, else 16, else 0. */
uint32_t lattice_probe_cores(Shape shape, uint32_t cores);

/* The probes of the lattices. The first is the `stock` one, and all five are `dual`. */
typedef struct {
    const char *name; /* the scan's, as in the profiler */
    uint32_t cout, cin_off, cin_on;
    bool decisive; /* one of the two that hit on the M3 Ultra */
} LatticePair;

enum { LATTICE_PAIR_COUNT = 5 };

/* `index` is below LATTICE_PAIR_COUNT. */
const LatticePair *lattice_pair(uint32_t index);

/* The pair that a scan of that name times, or NULL. `name` may be NULL. */
const LatticePair *lattice_pair_named(const char *name);

/* The index of `probe` in the lattice of a chip with `cores`, or -1. The control plays no part. */
int lattice_index(Shape probe, uint32_t cores);

#endif
