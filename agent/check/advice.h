/* The smallest changes that keep a network's function and take a layer out of the window, on 16
 * cores and on 32. */
#ifndef ANEFLEET_AGENT_CHECK_ADVICE_H
#define ANEFLEET_AGENT_CHECK_ADVICE_H

#include "agent/model/conv.h"
#include "agent/network/network.h"

/* Each of 32 cores then gets whole rows, and a row of FP16 weights is whole lines. */
enum { ADVICE_PADDING_STEP = 32 };

typedef struct {
    Dimension dimension;
    uint32_t size; /* what it grows to; 0 if no padding will do */
} Padding;

/* Of the layer's two sides, the padding that adds fewer weights. It clears every layer of the same
 * source that has the dimension, optional ones included, and leaves each that counts within the
 * engine's channels. */
Padding advice_padding(const Network *network, const Layer *layer, bool fused);

/* Whether that padding changes the layer, and its weight afterwards. */
bool padding_touches(const Padding *padding, const Layer *layer);
Weight padding_apply(const Padding *padding, const Layer *layer);

/* The fewest nearly equal parts of that kind that are all clear and that the engine can take; or no
 * parts. */
Conv advice_split(Weight weight, Kind kind);

Weight advice_part(Weight whole, const Conv *split, uint32_t index);

#endif
