#include "agent/network/weight.h"

#include <inttypes.h>
#include <math.h>

#include "common/base/buf.h"

Weight weight_of(uint32_t cout, uint32_t cin)
{
    return (Weight){WEIGHT_USUAL_BITS, STORAGE_FLOAT, cout, cin, 1, 1, 0};
}

Weight weight_with_bits(Weight weight, uint32_t bits)
{
    weight.bits = bits;
    weight.storage = bits >= WEIGHT_USUAL_BITS ? STORAGE_FLOAT
                     : bits >= 8               ? STORAGE_INTEGER
                                               : STORAGE_PALETTE;
    return weight;
}

bool weight_equal(Weight a, Weight b)
{
    return a.bits == b.bits && a.storage == b.storage && a.cout == b.cout && a.cin == b.cin &&
           a.kernel == b.kernel && a.groups == b.groups && a.width == b.width;
}

bool weight_has_sides(uint64_t cout, uint64_t cin, uint64_t kernel)
{
    return cout > 0 && cin > 0 && kernel > 0 && MAX_OF(cout, cin) <= SHAPE_MAX_CHANNELS &&
           kernel <= WEIGHT_MAX_KERNEL;
}

bool weight_is_wide(Weight weight)
{
    return weight.width > LATTICE_MAX_WIDTH;
}

bool weight_is_spatial(Weight weight)
{
    return weight.kernel > 1 || weight.groups > 1;
}

Kind weight_kind(Weight weight)
{
    static const Storage storages[] = {[KIND_FP16] = STORAGE_FLOAT,
                                       [KIND_INT8] = STORAGE_INTEGER,
                                       [KIND_LUT8] = STORAGE_PALETTE,
                                       [KIND_LUT4] = STORAGE_PALETTE};

    for (Kind kind = 0; kind < COUNT_OF(storages); kind++)
        if (weight.storage == storages[kind] && weight.bits == kind_info(kind)->bits)
            return kind;
    return KIND_UNKNOWN;
}

Shape weight_shape(Weight weight)
{
    Shape shape = shape_of(weight.cout, weight.cin,
                           weight_is_spatial(weight) ? KIND_UNKNOWN : weight_kind(weight));

    if (weight_is_wide(weight))
        shape.width = weight.width;
    return shape;
}

static double row_bytes(Weight weight)
{
    return (double)weight.cin * weight.kernel * weight.bits / 8;
}

double weight_bytes(Weight weight)
{
    return weight.cout * row_bytes(weight);
}

double weight_mib_per_core(Weight weight, uint32_t cores)
{
    const uint32_t rows = (weight.cout + cores - 1) / cores;

    return rows * row_bytes(weight) / (double)MIB;
}

double weight_offset_lines(Weight weight, uint32_t cores)
{
    return lattice_lines_from_notch(weight_mib_per_core(weight, cores));
}

bool weight_keeps_away(Weight weight, uint32_t lines)
{
    return fabs(weight_offset_lines(weight, LATTICE_STOCK_CORES)) >= lines &&
           fabs(weight_offset_lines(weight, LATTICE_DUAL_CORES)) >= lines;
}

bool weight_is_clear(Weight weight)
{
    return weight_keeps_away(weight, LATTICE_WINDOW_LINES);
}

const char *weight_storage_name(Storage storage)
{
    static const char *const names[] = {[STORAGE_FLOAT] = "float",
                                        [STORAGE_INTEGER] = "integer",
                                        [STORAGE_PALETTE] = "palette",
                                        [STORAGE_SPARSE] = "sparse"};

    return names[storage];
}

/* "FP16", "int8", "6-bit palette". */
static Label storage_label(Weight weight)
{
    if (weight.storage == STORAGE_FLOAT || weight.storage == STORAGE_INTEGER)
        return label_format("%s%.3g", weight.storage == STORAGE_FLOAT ? "FP" : "int", weight.bits);
    return label_format("%.3g-bit %s", weight.bits, weight_storage_name(weight.storage));
}

Label weight_label(Weight weight)
{
    const Label none = {""};
    const Label kernel =
        weight.kernel > 1 ? label_format(SHAPE_TIMES "%" PRIu32, weight.kernel) : none;
    const Label storage =
        weight_kind(weight) == KIND_FP16 ? none : label_format(", %s", storage_label(weight).text);
    const Label groups =
        weight.groups > 1 ? label_format(", %" PRIu32 " groups", weight.groups) : none;
    const Label width =
        weight_is_wide(weight) ? label_format(", width %" PRIu32, weight.width) : none;

    return label_format("%" PRIu32 SHAPE_TIMES "%" PRIu32 "%s%s%s%s", weight.cout, weight.cin,
                        kernel.text, storage.text, groups.text, width.text);
}
