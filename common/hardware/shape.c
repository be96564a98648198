#include "common/hardware/shape.h"

#include <inttypes.h>

#include "common/base/text.h"

static const KindInfo kinds[] = {
    [KIND_FP16] = {"conv_fp16", "FP16", "pad", 16, false, BLOB_FP16},
    [KIND_INT8] = {"conv_int8", "int8", "conv_int8", 8, false, BLOB_INT8},
    [KIND_LUT8] = {"conv_lut8", "8-bit palette", "conv_lut8", 8, false, BLOB_NONE},
    [KIND_LUT4] = {"conv_lut4", "4-bit palette", "conv_lut4", 4, false, BLOB_UINT4},
    [KIND_SPLIT_COUT] = {"conv_fp16_split_cout", "Cout split", "split_cout", 16, true, BLOB_FP16},
    [KIND_SPLIT_CIN] = {"conv_fp16_split_cin", "Cin split", "split_cin", 16, true, BLOB_FP16},
    [KIND_UNKNOWN] = {"unknown", "an unknown kind", "unknown", 16, false, BLOB_NONE},
};

const KindInfo *kind_info(Kind kind)
{
    return &kinds[kind];
}

const char *kind_name(Kind kind)
{
    return kinds[kind].name;
}

Kind kind_named(const char *name)
{
    Kind kind = 0;

    while (kind < KIND_UNKNOWN && !text_equal(kinds[kind].name, name))
        kind++;
    return kind;
}

Shape shape_of(uint32_t cout, uint32_t cin, Kind kind)
{
    return (Shape){cout, cin, kind, 1, 1};
}

bool shape_equal(Shape a, Shape b)
{
    return a.cout == b.cout && a.cin == b.cin && shape_alike(a, b);
}

bool shape_alike(Shape a, Shape b)
{
    return a.kind == b.kind && a.parts == b.parts && a.width == b.width;
}

uint64_t shape_bytes(Shape shape)
{
    return ((uint64_t)shape.cout * shape.cin * kinds[shape.kind].bits + 7) / 8;
}

double shape_gbps(Shape shape, double elapsed_ns)
{
    return (double)shape_bytes(shape) / elapsed_ns;
}

Label shape_kind_label(Shape shape)
{
    const char *label = kinds[shape.kind].label;

    return shape.parts > 1 ? label_format("%s in %" PRIu32, label, shape.parts)
                           : label_format("%s", label);
}

/* ", int8, width 32": what sets a shape apart from a plain one. */
static Label shape_remarks(Shape shape)
{
    const Label kind =
        shape.kind == KIND_FP16 ? (Label){""} : label_format(", %s", shape_kind_label(shape).text);

    return shape.width > 1 ? label_format("%s, width %" PRIu32, kind.text, shape.width) : kind;
}

Label shape_label(Shape shape, const char *times)
{
    return shape_pair_label(shape, shape, times);
}

static Label sizes_label(uint32_t control, uint32_t probe)
{
    return control == probe ? label_format("%" PRIu32, probe)
                            : label_format("%" PRIu32 "/%" PRIu32, control, probe);
}

Label shape_pair_label(Shape control, Shape probe, const char *times)
{
    return label_format("%s%s%s%s", sizes_label(control.cout, probe.cout).text, times,
                        sizes_label(control.cin, probe.cin).text, shape_remarks(probe).text);
}

Label shape_fix_label(Shape fix, Shape probe, const char *times)
{
    const Label pad = label_format("pad to %" PRIu32 "%s%" PRIu32, fix.cout, times, fix.cin);

    if (fix.cout == probe.cout && fix.cin == probe.cin)
        return shape_kind_label(fix);
    return fix.kind == probe.kind ? pad
                                  : label_format("%s, %s", pad.text, shape_kind_label(fix).text);
}
