#include "agent/readers/bits.h"

#include <inttypes.h>

#include "common/base/text.h"

/* Most quantisers leave the LM head as it was, whether the config says so or not. */
static bool may_hide_hit(const Network *network, const Layer *layer)
{
    const bool may_be_fp16 = network->bits_vary || text_starts_with(layer->name, "lm_head");

    return !layer->optional && weight_is_clear(layer->weight) &&
           ((may_be_fp16 && !weight_is_clear(weight_with_bits(layer->weight, WEIGHT_USUAL_BITS))) ||
            (network->bits_vary && !weight_is_clear(weight_with_bits(layer->weight, 8))));
}

static bool note_stated(Network *network, Error *err)
{
    if (!network_note(network, NOTE_ASSUMED, err,
                      "The config says that it is quantised, so every weight is judged at %" PRIu32
                      " bits. If your converter stores them otherwise, give --bits.",
                      network->stated_bits))
        return false;
    for (size_t i = 0; i < network->layers.count; i++)
        if (may_hide_hit(network, &network->layers.items[i]))
            return network_note(network, NOTE_NOT_CHECKED, err,
                                "%s may keep more bits than the rest, and could then meet the "
                                "notch: see --bits 8 and --bits 16.",
                                network->layers.items[i].name);
    return true;
}

bool bits_apply(Network *network, uint32_t given, Error *err)
{
    const uint32_t bits = given ? given : network->stated_bits;

    for (size_t i = 0; bits && i < network->layers.count; i++) {
        Layer *layer = &network->layers.items[i];

        /* A checkpoint's packed tensor has the size of its bytes, and not of its weights. */
        if (!(layer->in_doubt && layer->stored.type))
            layer->weight = weight_with_bits(layer->weight, bits);
    }
    return given || !bits || note_stated(network, err);
}
