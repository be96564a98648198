/* Runs an arm64 macOS executable on arm64 Linux: `loader LAUNCHER FILE [ARGUMENT..]`.
 *
 * It does dyld's job, and binds each import to glibc, either directly or through an adapter that
 * follows Darwin's ABI. An import that is on no list stops it, so nothing works by luck.
 *
 * To allow another import, add one line: to same_abi.c if its arguments, constants, structs and
 * result are the same on both systems, else to the table at the end of the file with its adapter.
 *
 * Adapters have libc's signatures and no context argument, so their state is static. */
#ifndef ANEFLEET_TESTS_RELEASE_LOADER_LOADER_H
#define ANEFLEET_TESTS_RELEASE_LOADER_LOADER_H

#include <limits.h>
#include <signal.h>
#include <stdbool.h>
#include <stddef.h>

#include "tests/release/loader/darwin.h"

/* The exit status when the loader, not the program, gives up. */
enum { LOADER_FAILED = 126 };

_Noreturn void loader_fail(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* The script that runs a Mach-O through this loader, and the Mach-O that is running. */
const char *loader_launcher(void);
const char *loader_executable(void);

/* image.c: maps and links the file, and returns its main. */
typedef int ImageMain(int argc, char **argv, char **environment, char **apple);
ImageMain *image_load(const char *path);
bool image_is_macho(const char *path);

/* imports.c: the allow-list. A name has no leading underscore. NULL if it is not allowed. */
void *imports_find(const char *name);

typedef struct {
    const char *name;
    void *address;
} Import;

/* clang-format off */
#define ADAPTED(name) {#name, (void *)darwin_##name}
/* clang-format on */

/* Each ends with a NULL name. */
extern const char *const same_abi_names[];
extern const Import dynamic_imports[], error_imports[], file_imports[], format_imports[],
    process_imports[], runtime_imports[], signal_imports[];

/* Darwin passes every variadic argument on the stack, and Linux only those that find no register.
 * So an adapter that declares all the registers as parameters reads Darwin's with va_arg:
 *
 *     int darwin_printf(const char *format, VARIADIC_AFTER_1)
 *
 * The number counts the named arguments. Start the list with va_start(list, LAST_REGISTER). */
#define VARIADIC_AFTER_1 long x1, VARIADIC_AFTER_2
#define VARIADIC_AFTER_2 long x2, VARIADIC_AFTER_3
#define VARIADIC_AFTER_3 long x3, VARIADIC_AFTER_4
#define VARIADIC_AFTER_4 long x4, VARIADIC_AFTER_5
#define VARIADIC_AFTER_5                                                                           \
    long x5, long x6, long x7, double d0, double d1, double d2, double d3, double d4, double d5,   \
        double d6, double LAST_REGISTER, ...

/* Sets `word` to the first variadic argument. */
#define READ_VARIADIC_WORD(word)                                                                   \
    do {                                                                                           \
        va_list list_;                                                                             \
        va_start(list_, LAST_REGISTER);                                                            \
        (word) = va_arg(list_, long);                                                              \
        va_end(list_);                                                                             \
    } while (0)

/* translate.c: between the two systems' constants. A value that a table lacks stops the loader. */
typedef struct {
    int darwin;
    int host;
} Pair;

typedef struct {
    const char *name;
    const Pair *pairs;
    size_t count;
} Table;

#define PAIR(name, value) {(value), (int)(name)},
#define DEFINE_TABLE(name, list)                                                                   \
    static const Pair name##_pairs[] = {list(PAIR)};                                               \
    static const Table name = {#list, name##_pairs, sizeof name##_pairs / sizeof(Pair)}

int value_to_host(const Table *table, int darwin);
int value_to_darwin(const Table *table, int host);
int flags_to_host(const Table *table, int darwin);
int flags_to_darwin(const Table *table, int host); /* drops what Darwin has no flag for */

/* `path` under the virtual Mac's root, in `buffer`. */
const char *path_in_sysroot(const char *path, char buffer[PATH_MAX]);
bool path_starts_with(const char *path, const char *prefix);

int error_to_darwin(int host);
int signal_to_darwin(int host);
sigset_t signal_set_to_host(DarwinSignalSet set);
int open_flags_to_host(int darwin);

#endif
