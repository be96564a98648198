/* A bundle's header, signature and zstd frame: as they come, and then with the frame signed, since
 * a signature costs an attacker nothing. */
#include <string.h>

#include "tests/fuzz/support/fuzz.h"

static bool opens(Bundle *bundle, const void *bytes, size_t size)
{
    Error err;

    if (!bundle_open(bundle, bytes, size, &err)) {
        fuzz_require_clean(&err);
        return false;
    }
    const Id id = id_of((const char *)bytes + BUNDLE_HEADER_SIZE, size - BUNDLE_HEADER_SIZE);
    REQUIRE(bundle_looks_like(bytes, size));
    REQUIRE(id_compare(&id, &bundle->id) == 0);
    REQUIRE(bundle->json.size <= BUNDLE_MAX_UNPACKED);
    REQUIRE(strcmp(json_get_text(bundle->document, "key"),
                   signature_key_format(&bundle->signer).text) == 0);
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const size_t header_size = MIN_OF(size, BUNDLE_HEADER_SIZE);
    Bundle bundle = {0};

    const bool as_given = opens(&bundle, data, size);
    const BundleType type = as_given ? bundle.type : BUNDLE_RESULT;
    Buf resigned = fuzz_sign(type, data + header_size, size - header_size);
    const bool when_signed = opens(&bundle, resigned.data, resigned.size);

    /* One frame has one valid header, so nobody can make a second file of somebody's run. */
    if (as_given)
        REQUIRE(when_signed && memcmp(resigned.data, data, size) == 0);
    buf_free(&resigned);
    bundle_free(&bundle);
    return 0;
}
