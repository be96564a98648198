#include "agent/model/conv.h"

#include <inttypes.h>

Conv conv_whole(Shape shape)
{
    return (Conv){.shape = shape, .live_cin = shape.cin};
}

bool conv_is_split(const Conv *conv)
{
    return kind_info(conv->shape.kind)->split;
}

bool conv_is_compressed(const Conv *conv)
{
    return kind_info(conv->shape.kind)->blob != BLOB_FP16;
}

static uint32_t split_channels(const Conv *conv)
{
    return conv->shape.kind == KIND_SPLIT_COUT ? conv->shape.cout : conv->shape.cin;
}

static bool validate_parts(const Conv *conv, Error *err)
{
    if (!conv_is_split(conv))
        return conv->shape.parts == 1 || error_set(err, "bad_shape", "only a split has parts");
    if (conv->shape.parts < 2 || conv->shape.parts > CONV_MAX_PARTS)
        return error_set(err, "bad_shape", "a split has 2 to %d parts, not %" PRIu32,
                         CONV_MAX_PARTS, conv->shape.parts);
    if (split_channels(conv) < conv->shape.parts * CONV_PART_STEP)
        return error_set(err, "bad_shape",
                         "%" PRIu32 " channels are too few for %" PRIu32 " parts of at least %d",
                         split_channels(conv), conv->shape.parts, CONV_PART_STEP);
    return true;
}

bool conv_validate(const Conv *conv, Error *err)
{
    if (kind_info(conv->shape.kind)->blob == BLOB_NONE)
        return error_set(err, "bad_shape", "the kind must be one that the agent can build, not %s",
                         kind_name(conv->shape.kind));
    if ((uint64_t)MAX_OF(conv->shape.cout, conv->shape.cin) * conv->shape.width > CONV_MAX_ELEMENTS)
        return error_set(err, "bad_shape",
                         "at %s the input or the output has over %d elements; lower the width",
                         shape_label(conv->shape, SHAPE_TIMES).text, CONV_MAX_ELEMENTS);
    if (conv->shape.cout < 1 || conv->shape.cout > CONV_MAX_CHANNELS || conv->shape.cin < 1 ||
        conv->shape.cin > CONV_MAX_CHANNELS)
        return error_set(err, "bad_shape",
                         "Cout and Cin must be from 1 to %d, and the shape is %" PRIu32 "x%" PRIu32,
                         CONV_MAX_CHANNELS, conv->shape.cout, conv->shape.cin);
    if (conv->live_cin < 1 || conv->live_cin > conv->shape.cin)
        return error_set(err, "bad_shape", "Cin %" PRIu32 " cannot hold %" PRIu32 " inputs",
                         conv->shape.cin, conv->live_cin);
    if (conv->shape.kind == KIND_LUT4 && conv->shape.cin % 2 != 0)
        return error_set(err, "bad_shape", "4-bit weights need an even Cin, not %" PRIu32,
                         conv->shape.cin);
    return validate_parts(conv, err);
}

static uint32_t boundary(const Conv *conv, uint32_t index)
{
    const uint32_t channels = split_channels(conv);

    if (index == conv->shape.parts)
        return channels;
    return channels / CONV_PART_STEP * index / conv->shape.parts * CONV_PART_STEP;
}

ConvPart conv_part(const Conv *conv, uint32_t index)
{
    const uint32_t first = boundary(conv, index), count = boundary(conv, index + 1) - first;

    if (conv->shape.kind == KIND_SPLIT_COUT)
        return (ConvPart){.first_row = first, .rows = count, .columns = conv->shape.cin};
    return (ConvPart){.rows = conv->shape.cout, .first_column = first, .columns = count};
}
