#include "agent/check/advice.h"

#include "common/base/text.h"

/* The windows cover a twentieth of all sizes, so a clear one is near unless there is none. */
enum { MAX_PADDING_STEPS = 1 << 14 };

bool advice_is_clear(Shape shape)
{
    return !lattice_in_window(shape, LATTICE_STOCK_CORES) &&
           !lattice_in_window(shape, LATTICE_DUAL_CORES);
}

static bool has_side(const Layer *layer, Axis axis, Dimension dimension)
{
    return dimension.name && text_equal(layer->paddable[axis].name, dimension.name) &&
           layer->paddable[axis].size == dimension.size;
}

bool padding_touches(const Padding *padding, const Layer *layer)
{
    return has_side(layer, AXIS_CIN, padding->dimension) ||
           has_side(layer, AXIS_COUT, padding->dimension);
}

Shape padding_apply(const Padding *padding, const Layer *layer)
{
    Shape shape = layer->shape;

    if (has_side(layer, AXIS_CIN, padding->dimension))
        shape.cin = shape.cin / padding->dimension.size * padding->size;
    if (has_side(layer, AXIS_COUT, padding->dimension))
        shape.cout = shape.cout / padding->dimension.size * padding->size;
    return shape;
}

static bool padding_clears(const Padding *padding, const Network *network)
{
    for (size_t i = 0; i < network->layers.count; i++) {
        const Layer *layer = &network->layers.items[i];
        if (padding_touches(padding, layer) && !advice_is_clear(padding_apply(padding, layer)))
            return false;
    }
    return true;
}

static Padding find_padding(const Network *network, Dimension dimension)
{
    Padding padding = {dimension, dimension.size - dimension.size % ADVICE_PADDING_STEP};

    for (int step = 0; dimension.name && step < MAX_PADDING_STEPS; step++) {
        padding.size += ADVICE_PADDING_STEP;
        if (padding_clears(&padding, network))
            return padding;
    }
    return (Padding){0};
}

/* The one that adds the smaller share of weights; `a` if they are equal. */
static Padding cheaper(Padding a, Padding b)
{
    if (a.size == 0 || b.size == 0)
        return a.size ? a : b;
    return (uint64_t)b.size * a.dimension.size < (uint64_t)a.size * b.dimension.size ? b : a;
}

Shape advice_part_shape(const Conv *split, uint32_t index)
{
    const ConvPart part = conv_part(split, index);

    return shape_of(part.rows, part.columns, KIND_FP16);
}

static bool split_will_do(const Conv *split)
{
    for (uint32_t i = 0; i < split->shape.parts; i++) {
        const Shape part = advice_part_shape(split, i);
        if (MIN_OF(part.cout, part.cin) == 0 || MAX_OF(part.cout, part.cin) > CONV_MAX_CHANNELS ||
            !advice_is_clear(part))
            return false;
    }
    return true;
}

Conv advice_split(Shape shape, Kind kind)
{
    Conv split = conv_whole(shape_of(shape.cout, shape.cin, kind));

    for (split.shape.parts = 2; split.shape.parts <= CONV_MAX_PARTS; split.shape.parts++)
        if (split_will_do(&split))
            return split;
    return (Conv){0};
}

Advice advice_for(const Network *network, const Layer *layer)
{
    return (Advice){
        .padding = cheaper(find_padding(network, layer->paddable[AXIS_CIN]),
                           find_padding(network, layer->paddable[AXIS_COUT])),
        .splits = {[AXIS_CIN] = advice_split(layer->shape, KIND_SPLIT_CIN),
                   [AXIS_COUT] = advice_split(layer->shape, KIND_SPLIT_COUT)},
    };
}
