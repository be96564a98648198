/* The maintainer's own files: one run of published figures, or a moderation log. */
#include <stdlib.h>
#include <string.h>

#include "aggregator/store/moderation.h"
#include "tests/fuzz/support/fuzz.h"
#include "tests/fuzz/support/reports.h"

static void try_published(const uint8_t *data, size_t size)
{
    Entry entry = {0};
    Error err;

    if (entry_from_record(&entry, INPUT_PUBLISHED, (const char *)data, size, &err))
        fuzz_report(&entry, 1);
    else
        fuzz_require_clean(&err);
    entry_free(&entry);
}

/* `export` writes the log, so what was read must come back the same. */
static void try_moderation(const char *lines)
{
    Moderation log = {0}, again = {0};
    Buf written = buf_new(MODERATION_MAX_BYTES), rewritten = buf_new(MODERATION_MAX_BYTES);
    Error err;

    if (moderation_parse(&log, lines, &err)) {
        moderation_write(&log, &written);
        REQUIRE(moderation_parse(&again, buf_text(&written), &err));
        moderation_write(&again, &rewritten);
        REQUIRE(strcmp(buf_text(&written), buf_text(&rewritten)) == 0);
    } else {
        fuzz_require_clean(&err);
    }
    buf_free(&written);
    buf_free(&rewritten);
    moderation_free(&log);
    moderation_free(&again);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = fuzz_text(data, size);

    try_published(data, size);
    try_moderation(text);
    free(text);
    return 0;
}
