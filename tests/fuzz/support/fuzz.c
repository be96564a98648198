#include "tests/fuzz/support/fuzz.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/text.h"

void fuzz_fail(const char *file, int line, const char *condition)
{
    fprintf(stderr, "%s:%d: this does not hold: %s\n", file, line, condition);
    abort();
}

void fuzz_require_clean(const Error *err)
{
    char printable[sizeof err->message];

    text_copy(printable, sizeof printable, err->message);
    REQUIRE(err->code[0] && !err->code[strspn(err->code, "abcdefghijklmnopqrstuvwxyz_")]);
    REQUIRE(err->message[0] && strcmp(printable, err->message) == 0);
    REQUIRE(!error_is(err, ERROR_NO_MEMORY));
}

char *fuzz_text(const uint8_t *data, size_t size)
{
    char *text = calloc(size + 1, 1);

    REQUIRE(text);
    return size > 0 ? memcpy(text, data, size) : text;
}

const SigningKey *fuzz_key(void)
{
    static SigningKey key;
    static bool made;

    if (!made)
        key = signature_key_from_seed((const uint8_t[SIGNATURE_SEED_SIZE]){0});
    made = true;
    return &key;
}

Buf fuzz_sign(BundleType type, const void *frame, size_t size)
{
    static const uint8_t skippable_frame[] = {0x5A, 0x2A, 0x4D, 0x18, 0xF8, 0x01, 0x00, 0x00};
    const char *space = type == BUNDLE_RESULT ? "anefleet-result-v1" : "anefleet-withdrawal-v1";
    char armour[SIGNATURE_ARMOUR_SIZE];
    Buf bundle = buf_new(BUNDLE_HEADER_SIZE + size);

    signature_make(fuzz_key(), space, frame, size, armour);
    buf_add(&bundle, skippable_frame, sizeof skippable_frame);
    buf_add(&bundle, armour, sizeof armour);
    buf_add(&bundle, frame, size);
    REQUIRE(bundle.state == BUF_OK);
    return bundle;
}
