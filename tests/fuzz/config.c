/* A model's config.json, through its layers to the advice for each. */
#include <stdio.h>
#include <unistd.h>

#include "agent/check/advice.h"
#include "agent/check/transformer.h"
#include "common/base/file.h"
#include "tests/fuzz/support/fuzz.h"

/* The reader takes a path, so the input goes into one file that has no name on the disk. */
static Path as_file(const uint8_t *data, size_t size)
{
    static FILE *file;
    Error err;
    Path path;

    file = file ? file : tmpfile();
    REQUIRE(file && ftruncate(fileno(file), 0) == 0);
    REQUIRE(pwrite(fileno(file), data, size, 0) == (ssize_t)size);
    REQUIRE(lseek(fileno(file), 0, SEEK_SET) == 0);
    REQUIRE(path_format(&path, &err, "/dev/fd/%d", fileno(file)));
    return path;
}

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
    Network network = {0};
    Error err;

    const bool ok = transformer_read(&network, as_file(data, size).text, head_parts, &err);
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
    return 0;
}
