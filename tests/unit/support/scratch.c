#include "tests/unit/support/scratch.h"

#include <stdarg.h>
#include <unistd.h>

#include "common/base/file.h"
#include "tests/unit/support/expect.h"

typedef struct Held {
    struct Held *older;
    void (*release)(void *);
    max_align_t block[];
} Held;

/* Criterion gives each test a process of its own. */
static Held *newest;

void *scratch_alloc(size_t size, void (*release)(void *))
{
    Held *held = calloc(1, sizeof *held + size);

    if (!held)
        abort();
    held->older = newest;
    held->release = release;
    newest = held;
    return held->block;
}

static void release_buf(void *buf)
{
    buf_free(buf);
}

Buf *scratch_buf(void)
{
    Buf *buf = scratch_alloc(sizeof *buf, release_buf);

    *buf = buf_new(64 * MIB);
    return buf;
}

const char *scratch_text(const char *format, ...)
{
    va_list args;

    va_start(args, format);
    const size_t size = (size_t)vsnprintf(NULL, 0, format, args) + 1;
    va_end(args);

    char *text = scratch_alloc(size, NULL);
    va_start(args, format);
    vsnprintf(text, size, format, args);
    va_end(args);
    return text;
}

const Buf *scratch_read(const char *path)
{
    Buf *bytes = scratch_buf();
    Error err;

    must(file_read(path, bytes, &err), &err);
    return bytes;
}

static void release_folder(void *folder)
{
    file_discard_tree(((Path *)folder)->text);
}

const char *scratch_path(const char *name)
{
    Path *folder = scratch_alloc(sizeof *folder, release_folder);
    Error err;

    must(path_format(folder, &err, "%s/anefleet-unit-XXXXXX", text_or(getenv("TMPDIR"), "/tmp")),
         &err);
    cr_assert_not_null(mkdtemp(folder->text));
    return scratch_text("%s/%s", folder->text, name);
}

void scratch_release(void)
{
    while (newest) {
        Held *held = newest;

        newest = held->older;
        if (held->release)
            held->release(held->block);
        free(held);
    }
}
