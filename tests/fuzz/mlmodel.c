/* The protobuf of a Core ML package, through its layers to the advice for each. */
#include "agent/readers/core_ml.h"
#include "agent/readers/file_kind.h"
#include "tests/fuzz/support/fuzz.h"
#include "tests/fuzz/support/networks.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const Span bytes = {(const char *)data, size};
    Network network = {0};
    Error err;

    REQUIRE(file_kind_of(bytes, "model.mlmodel") != FILE_CONFIG);

    const bool ok = core_ml_read_protobuf(&network, bytes, &err);
    fuzz_require_sound_network(&network, ok, &err);
    return 0;
}
