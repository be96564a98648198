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

typedef struct {
    Padding padding;
    Conv splits[AXIS_COUNT]; /* in 0 parts if none will do */
} Advice;

/* Whether the shape is outside the window on both core counts. */
bool advice_is_clear(Shape shape);

/* A padding clears every layer of the network that has the dimension, optional ones included. A
 * split has the fewest nearly equal parts that are all clear and that the engine can take. */
Advice advice_for(const Network *network, const Layer *layer);

/* Whether that padding changes the layer, and its shape afterwards. */
bool padding_touches(const Padding *padding, const Layer *layer);
Shape padding_apply(const Padding *padding, const Layer *layer);

/* The shape of one part of a split. */
Shape advice_part_shape(const Conv *split, uint32_t index);

/* The fewest parts of that kind that are clear of the notch on one engine and on two; or no parts.
 */
Conv advice_split(Shape shape, Kind kind);

#endif
