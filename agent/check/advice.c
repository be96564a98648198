#include "agent/check/advice.h"

#include "common/base/text.h"

static bool fits_engine(Weight weight)
{
    return MAX_OF(weight.cout, weight.cin) <= CONV_MAX_CHANNELS;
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

Weight padding_apply(const Padding *padding, const Layer *layer)
{
    Weight shape = layer->weight;

    if (has_side(layer, AXIS_CIN, padding->dimension))
        shape.cin = shape.cin / padding->dimension.size * padding->size;
    if (has_side(layer, AXIS_COUT, padding->dimension))
        shape.cout = shape.cout / padding->dimension.size * padding->size;
    return shape;
}

static Padding find_padding(const Network *network, const Layer *own, Axis axis, bool fused)
{
    const Dimension dimension = own->paddable[axis];
    const Source *source = &network->sources.items[own->source];
    const Layer *layers = network->layers.items + source->first_layer;
    Padding padding = {dimension, dimension.size - dimension.size % ADVICE_PADDING_STEP};

    for (bool fits = dimension.name; fits;) {
        bool clears = true;
        padding.size += ADVICE_PADDING_STEP;
        for (const Layer *layer = layers; layer < layers + source->layer_count; layer++) {
            if (!padding_touches(&padding, layer))
                continue;
            const Weight padded = padding_apply(&padding, layer);
            clears &= weight_is_clear(padded);
            fits &= fits_engine(padded) || (layer != own && !layer_counts(layer, fused));
        }
        if (clears && fits)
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

Padding advice_padding(const Network *network, const Layer *layer, bool fused)
{
    return cheaper(find_padding(network, layer, AXIS_CIN, fused),
                   find_padding(network, layer, AXIS_COUT, fused));
}

Weight advice_part(Weight whole, const Conv *split, uint32_t index)
{
    const ConvPart part = conv_part(split, index);

    whole.cout = part.rows;
    whole.cin = part.columns;
    return whole;
}

static bool split_will_do(Weight whole, const Conv *split)
{
    for (uint32_t i = 0; i < split->shape.parts; i++) {
        const Weight part = advice_part(whole, split, i);
        if (MIN_OF(part.cout, part.cin) == 0 || !fits_engine(part) || !weight_is_clear(part))
            return false;
    }
    return true;
}

Conv advice_split(Weight weight, Kind kind)
{
    Conv split = conv_whole(shape_of(weight.cout, weight.cin, kind));

    for (split.shape.parts = 2; split.shape.parts <= CONV_MAX_PARTS; split.shape.parts++)
        if (weight.groups == 1 && split_will_do(weight, &split))
            return split;
    return (Conv){0};
}
