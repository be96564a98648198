#include "common/hardware/lattice.h"

#include <math.h>

#include "common/base/buf.h"
#include "common/base/text.h"

/* The pairs of Anemll's profiler, so that results compare with the published ones. */
static const LatticePair pairs[LATTICE_PAIR_COUNT] = {
    {"16c_stock_1mib", 4096, 2016, 2048, false},   {"32c_1mib_cin2048", 8192, 2016, 2048, true},
    {"32c_1mib_cin4096", 4096, 4032, 4096, false}, {"32c_2mib_cin8192", 4096, 8128, 8192, true},
    {"32c_2mib_cin4096", 8192, 4032, 4096, false},
};

double lattice_mib_per_core(Shape shape, uint32_t cores)
{
    return (double)shape_bytes(shape) / cores / (double)MIB;
}

bool lattice_on_notch(Shape shape, uint32_t cores)
{
    return shape_bytes(shape) > 0 && shape_bytes(shape) % (cores * (uint64_t)MIB) == 0;
}

double lattice_lines_from_notch(double mib_per_core)
{
    return (mib_per_core - fmax(1, round(mib_per_core))) * (double)MIB / LATTICE_LINE_BYTES;
}

bool lattice_in_window(Shape shape, uint32_t cores)
{
    return fabs(lattice_lines_from_notch(lattice_mib_per_core(shape, cores))) <
           LATTICE_WINDOW_LINES;
}

uint32_t lattice_probe_cores(Shape shape, uint32_t cores)
{
    if (shape.kind == KIND_UNKNOWN || kind_info(shape.kind)->split)
        return 0;
    if (lattice_on_notch(shape, cores))
        return cores;
    return lattice_on_notch(shape, LATTICE_STOCK_CORES) ? LATTICE_STOCK_CORES : 0;
}

const LatticePair *lattice_pair(uint32_t index)
{
    return &pairs[index];
}

const LatticePair *lattice_pair_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        if (text_equal(pairs[i].name, name))
            return &pairs[i];
    return NULL;
}

int lattice_index(Shape probe, uint32_t cores)
{
    const int count = cores >= LATTICE_DUAL_CORES ? LATTICE_PAIR_COUNT : 1;

    if (probe.kind != KIND_FP16 || probe.width > LATTICE_MAX_WIDTH)
        return -1;
    for (int i = 0; i < count; i++)
        if (probe.cout == pairs[i].cout && probe.cin == pairs[i].cin_on)
            return i;
    return -1;
}
