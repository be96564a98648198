/* The header of a checkpoint, behind its right length. */
#include "agent/readers/safetensors.h"
#include "tests/fuzz/support/fuzz.h"
#include "tests/fuzz/support/networks.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const uint64_t length = size;
    Buf head = buf_new(SAFETENSORS_MAX_HEADER_BYTES);
    Network network = {0};
    Error err;

    buf_add(&head, &length, sizeof length);
    buf_add(&head, data, size);

    const bool ok = safetensors_read(&network, &head, &err);
    fuzz_require_sound_network(&network, ok, &err);
    buf_free(&head);
    return 0;
}
