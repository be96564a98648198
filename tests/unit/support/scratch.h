/* Memory and files that last for one test. A suite that uses any of it, through whichever builder,
 * has `.fini = scratch_release`. A failure here fails the test. */
#ifndef ANEFLEET_TESTS_UNIT_SUPPORT_SCRATCH_H
#define ANEFLEET_TESTS_UNIT_SUPPORT_SCRATCH_H

#include "common/base/buf.h"

/* Zeroed. Unless it is NULL, `release` is given the block before that is freed. */
void *scratch_alloc(size_t size, void (*release)(void *));

Buf *scratch_buf(void);
const char *scratch_text(const char *format, ...) PRINTF_LIKE(1);

/* The file's bytes. Tests run in the root of the repository. */
const Buf *scratch_read(const char *path);

/* A path in a new, empty folder. */
const char *scratch_path(const char *name);

/* The newest goes first. */
void scratch_release(void);

#endif
