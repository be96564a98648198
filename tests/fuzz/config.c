/* A model's config.json, through its layers to the advice for each. */
#include "agent/check/advice.h"
#include "agent/config/transformer.h"
#include "common/base/encoding.h"
#include "tests/fuzz/support/fuzz.h"

static void require_good_advice(const Network *network, const Layer *layer)
{
    const Advice advice = advice_for(network, layer);

    if (advice.padding.size > 0) {
        REQUIRE(advice.padding.size > advice.padding.dimension.size);
        REQUIRE(advice_is_clear(padding_apply(&advice.padding, layer)));
    }
    for (const Conv *split = advice.splits; split < advice.splits + AXIS_COUNT; split++) {
        uint64_t bytes = 0;
        for (uint32_t i = 0; i < split->shape.parts; i++) {
            REQUIRE(advice_is_clear(advice_part_shape(split, i)));
            bytes += shape_bytes(advice_part_shape(split, i));
        }
        REQUIRE(split->shape.parts == 0 || bytes == shape_bytes(layer->shape));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const uint32_t head_parts = 1 + (uint32_t)(size % 4);
    Buf text = buf_new(CONFIG_MAX_BYTES);
    Network network = {0};
    Error err;

    buf_add(&text, data, size);

    const bool ok =
        encoding_normalise(&text, &err) && transformer_read(&network, &text, head_parts, &err);
    if (!ok)
        fuzz_require_clean(&err);
    for (size_t i = 0; ok && i < network.layers.count; i++) {
        const Layer *layer = &network.layers.items[i];
        REQUIRE(layer->shape.cout > 0 && layer->shape.cout <= SHAPE_MAX_CHANNELS);
        REQUIRE(layer->shape.cin > 0 && layer->shape.cin <= SHAPE_MAX_CHANNELS);
        REQUIRE(layer->count > 0 && layer->per_token <= layer->count);
        if (!advice_is_clear(layer->shape))
            require_good_advice(&network, layer);
    }
    network_free(&network);
    buf_free(&text);
    return 0;
}
