/* Memory, text, files and JSON for the launcher and the stand-ins.
 *
 * The virtual Mac is test equipment: when the host fails it, no result can be trusted, so these
 * end the process and do not return an error. */
#ifndef VIRTUAL_MAC_SUPPORT_H
#define VIRTUAL_MAC_SUPPORT_H

#include <cjson/cJSON.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PRINTF_LIKE(index) __attribute__((format(printf, index, (index) + 1)))
#define LENGTH_OF(array) (sizeof(array) / sizeof((array)[0]))

/* The exit code that says the virtual Mac itself failed. */
enum { EXIT_BROKEN = 125 };

/* Prints the sentence and exits with EXIT_BROKEN. */
__attribute__((noreturn)) PRINTF_LIKE(1) void support_die(const char *format, ...);

/* Zeroed memory, and formatted text, for the caller to free. */
__attribute__((returns_nonnull)) void *support_allocate(size_t count, size_t size);
__attribute__((returns_nonnull)) PRINTF_LIKE(1) char *support_format(const char *format, ...);

/* False if either is NULL. */
bool support_equal(const char *a, const char *b);

size_t support_round_up(size_t value, size_t multiple);

/* The file's bytes and a final NUL, for the caller to free; NULL with errno if it is unreadable.
 * `size` may be NULL. */
char *support_read(const char *path, size_t *size);

/* These two make any missing folders above `path`. */
void support_write(const char *path, const void *bytes, size_t size);
void support_make_parents(const char *path);

void support_move(const char *from, const char *to);

/* Removes a file or a folder with all it holds, following no link. A missing one is fine. */
void support_remove_tree(const char *path);

/* A file of UTF-8, or of UTF-16 with its mark, as UTF-8 for the caller to free. */
char *support_read_text(const char *path);

/* The parsed file, for the caller to delete. */
cJSON *support_read_json(const char *path);
void support_write_json(const char *path, const cJSON *json);

/* A member of `object`, which may be NULL; NULL, or 0, if there is none of that type. */
cJSON *support_member(const cJSON *object, const char *key);
const char *support_text(const cJSON *object, const char *key);
double support_number(const cJSON *object, const char *key);

/* Whether a version such as "14.3.1" is before major.minor. False for NULL. */
bool support_is_before(const char *version, long major, long minor);

/* The host's monotonic clock. */
uint64_t support_real_ns(void);

#endif
