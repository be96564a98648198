#include <criterion/criterion.h>
#include <sodium.h>

#include "common/bundle/withdrawal.h"

static Buf sealed(void)
{
    const SigningKey key = signature_key_from_seed((const uint8_t[SIGNATURE_SEED_SIZE]){7});
    Buf bytes = buf_new(BUNDLE_MAX_PACKED);
    Error err;
    Id id;

    cr_assert_geq(sodium_init(), 0);
    cr_assert(withdrawal_seal(&key, &(RunId){{1}}, 1, &bytes, &id, &err));
    return bytes;
}

Test(bundle, every_changed_byte_and_every_cut_is_refused)
{
    Buf bytes = sealed();
    Bundle bundle = {0};
    Error err;

    for (size_t i = 0; i < bytes.size; i++) {
        const char flip = (char)(1 << i % 7);
        cr_assert(!bundle_open(&bundle, bytes.data, i, &err), "cut at %zu", i);
        bytes.data[i] = (char)(bytes.data[i] ^ flip);
        cr_assert(!bundle_open(&bundle, bytes.data, bytes.size, &err), "byte %zu", i);
        bytes.data[i] = (char)(bytes.data[i] ^ flip);
    }
    cr_assert(bundle_open(&bundle, bytes.data, bytes.size, &err));
    cr_assert_eq(bundle.type, BUNDLE_WITHDRAWAL);
    bundle_free(&bundle);
    buf_free(&bytes);
}
