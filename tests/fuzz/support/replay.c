/* Stands in for libFuzzer under any compiler: gives the target each file that is named. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/file.h"
#include "tests/fuzz/support/fuzz.h"

static bool replay(const char *path, Error *err)
{
    Buf file = buf_new(BUNDLE_MAX_UNPACKED);
    const bool ok = file_read(path, &file, err);

    if (ok) {
        /* A copy with no room to spare, so that the sanitizer sees a read past the end. */
        uint8_t *data = malloc(MAX_OF(file.size, 1));
        REQUIRE(data);
        LLVMFuzzerTestOneInput(memcpy(data, buf_text(&file), file.size), file.size);
        free(data);
    }
    buf_free(&file);
    return ok;
}

int main(int argc, char **argv)
{
    Error err;

    for (int i = 1; i < argc; i++) {
        if (!replay(argv[i], &err)) {
            fprintf(stderr, "%s\n", err.message);
            return EXIT_FAILURE;
        }
        printf("%s\n", argv[i]);
    }
    return EXIT_SUCCESS;
}
