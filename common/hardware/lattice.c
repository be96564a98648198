#include "common/hardware/lattice.h"

#include <math.h>

#include "common/base/buf.h"
#include "common/base/text.h"

static const char *const kind_names[] = {
    [KIND_FP16] = "conv_fp16",
    [KIND_INT8] = "conv_int8",
    [KIND_LUT8] = "conv_lut8",
    [KIND_LUT4] = "conv_lut4",
    [KIND_SPLIT_COUT] = "conv_fp16_split_cout",
    [KIND_SPLIT_CIN] = "conv_fp16_split_cin",
    [KIND_UNKNOWN] = "unknown",
};

/* The pairs of Anemll's profiler, so that results compare with the published ones. */
static const LatticePair pairs[LATTICE_PAIR_COUNT] = {
    {"16c_stock_1mib", 4096, 2016, 2048, false},   {"32c_1mib_cin2048", 8192, 2016, 2048, true},
    {"32c_1mib_cin4096", 4096, 4032, 4096, false}, {"32c_2mib_cin8192", 4096, 8128, 8192, true},
    {"32c_2mib_cin4096", 8192, 4032, 4096, false},
};

const char *kind_name(Kind kind)
{
    return kind_names[kind];
}

const char *kind_label(Kind kind)
{
    static const char *const labels[] = {
        [KIND_FP16] = "FP16",
        [KIND_INT8] = "int8",
        [KIND_LUT8] = "8-bit palette",
        [KIND_LUT4] = "4-bit palette",
        [KIND_SPLIT_COUT] = "Cout split",
        [KIND_SPLIT_CIN] = "Cin split",
        [KIND_UNKNOWN] = "an unknown kind",
    };
    return labels[kind];
}

Kind kind_named(const char *name)
{
    const int index = text_index(name, kind_names, COUNT_OF(kind_names));
    return index < 0 ? KIND_UNKNOWN : (Kind)index;
}

/* Whether the weights are one matrix of a known size, so that the formula applies. */
static bool kind_is_plain(Kind kind)
{
    return kind == KIND_FP16 || kind == KIND_INT8 || kind == KIND_LUT8 || kind == KIND_LUT4;
}

bool shape_equal(Shape a, Shape b)
{
    return a.cout == b.cout && a.cin == b.cin && a.kind == b.kind;
}

uint64_t shape_bytes(Shape shape)
{
    const uint64_t weights = (uint64_t)shape.cout * shape.cin;

    if (shape.kind == KIND_LUT4)
        return (weights + 1) / 2;
    return shape.kind == KIND_INT8 || shape.kind == KIND_LUT8 ? weights : 2 * weights;
}

double shape_gbps(Shape shape, double elapsed_ns)
{
    return (double)shape_bytes(shape) / elapsed_ns;
}

double lattice_mib_per_core(Shape shape, uint32_t cores)
{
    return (double)shape_bytes(shape) / cores / (double)MIB;
}

bool lattice_on_notch(Shape shape, uint32_t cores)
{
    return shape_bytes(shape) > 0 && shape_bytes(shape) % (cores * (uint64_t)MIB) == 0;
}

double lattice_offset_lines(Shape shape, uint32_t cores)
{
    const double mib = lattice_mib_per_core(shape, cores);
    return (mib - fmax(1, round(mib))) * (double)MIB / LATTICE_LINE_BYTES;
}

bool lattice_in_window(Shape shape, uint32_t cores)
{
    return fabs(lattice_offset_lines(shape, cores)) < LATTICE_WINDOW_LINES;
}

uint32_t lattice_probe_cores(Shape shape, uint32_t cores)
{
    if (!kind_is_plain(shape.kind))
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

    for (int i = 0; i < count; i++)
        if (shape_equal(probe, (Shape){pairs[i].cout, pairs[i].cin_on, KIND_FP16}))
            return i;
    return -1;
}
