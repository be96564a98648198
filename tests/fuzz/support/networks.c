#include "tests/fuzz/support/networks.h"

#include "agent/check/advice.h"
#include "common/base/text.h"
#include "tests/fuzz/support/fuzz.h"

static void require_good_part(Weight part)
{
    REQUIRE(weight_is_clear(part) && MAX_OF(part.cout, part.cin) <= CONV_MAX_CHANNELS);
}

static void require_good_advice(const Network *network, const Layer *layer)
{
    const Padding padding = advice_padding(network, layer, false);

    if (padding.size > 0) {
        REQUIRE(padding.size > padding.dimension.size);
        require_good_part(padding_apply(&padding, layer));
    }
    for (Kind kind = KIND_SPLIT_COUT; kind <= KIND_SPLIT_CIN; kind++) {
        const Conv split = advice_split(layer->weight, kind);
        uint64_t count = 0;
        for (uint32_t i = 0; i < split.shape.parts; i++) {
            const Weight part = advice_part(layer->weight, &split, i);
            require_good_part(part);
            count += (uint64_t)part.cout * part.cin;
        }
        REQUIRE(count == 0 || count == (uint64_t)layer->weight.cout * layer->weight.cin);
    }
}

void fuzz_require_sound_network(Network *part, bool ok, const Error *err)
{
    Network network = {0};
    Error no_memory;

    if (ok)
        REQUIRE(network_absorb(&network, part, (Source){0}, NULL, &no_memory));
    else
        fuzz_require_clean(err);
    for (size_t i = 0; i < network.layers.count; i++) {
        const Layer *layer = &network.layers.items[i];
        char safe[LAYER_NAME_CAPACITY];
        text_copy(safe, sizeof safe, layer->name);
        REQUIRE(text_equal(safe, layer->name));
        REQUIRE(weight_has_sides(layer->weight.cout, layer->weight.cin, layer->weight.kernel));
        REQUIRE(layer->weight.bits >= 0 && layer->weight.groups > 0);
        REQUIRE(layer->count > 0 && layer->per_token <= layer->count);
        if (!weight_is_clear(layer->weight))
            require_good_advice(&network, layer);
    }
    network_free(&network);
    network_free(part);
}
