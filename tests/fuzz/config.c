/* A model's config.json, through its layers to the advice for each. */
#include "agent/transformer/transformer.h"
#include "common/base/encoding.h"
#include "tests/fuzz/support/fuzz.h"
#include "tests/fuzz/support/networks.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const uint32_t head_parts = 1 + (uint32_t)(size % 4);
    Buf text = buf_new(CONFIG_MAX_BYTES);
    Network network = {0};
    Error err;

    buf_add(&text, data, size);

    const bool ok =
        encoding_normalise(&text, &err) && transformer_read(&network, &text, head_parts, &err);
    fuzz_require_sound_network(&network, ok, &err);
    buf_free(&text);
    return 0;
}
