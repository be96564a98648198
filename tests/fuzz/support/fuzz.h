/* What the fuzz targets share. Each target is one file in tests/fuzz/ (docs/fuzzing.md). */
#ifndef ANEFLEET_TESTS_FUZZ_SUPPORT_FUZZ_H
#define ANEFLEET_TESTS_FUZZ_SUPPORT_FUZZ_H

#include "common/bundle/bundle.h"

/* The target, as libFuzzer and replay.c call it. It returns 0. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* A property that no input may break. */
#define REQUIRE(condition) ((condition) ? (void)0 : fuzz_fail(__FILE__, __LINE__, #condition))
_Noreturn void fuzz_fail(const char *file, int line, const char *condition);

/* Requires what error.h promises: a code, and a message that is safe to print. */
void fuzz_require_clean(const Error *err);

/* The input as a string, which the caller frees. */
char *fuzz_text(const uint8_t *data, size_t size);

/* The key that the corpus names. Its seed is all zeros. */
const SigningKey *fuzz_key(void);

/* A bundle of any bytes at all with a good signature, as anyone can make. The caller frees it. */
Buf fuzz_sign(BundleType type, const void *frame, size_t size);

#endif
