/* Errors: a stable code for programs, and one sentence for people that says what failed, on which
 * value, and what to do. A function that can fail returns false and fills the caller's Error. */
#ifndef ANEFLEET_COMMON_BASE_ERROR_H
#define ANEFLEET_COMMON_BASE_ERROR_H

#include <stdbool.h>
#include <stddef.h>

#include "common/base/macros.h"

typedef struct {
    char code[32];     /* lower_snake_case; part of the public contract */
    char message[480]; /* valid UTF-8 with no control characters, so it is safe to print */
    int system_errno;  /* behind it, if error_errno made it; else 0 */
} Error;

#define ERROR_NO_MEMORY "out_of_memory"
#define ERROR_USAGE "usage"

/* `format` may quote err->message itself, to add context. */
void error_format(Error *err, const char *code, const char *format, ...) PRINTF_LIKE(3);

/* As error_format, with ": " and the text of errno appended. */
void error_format_errno(Error *err, const char *code, const char *format, ...) PRINTF_LIKE(3);

bool error_is(const Error *err, const char *code);

static inline bool error_result(void)
{
    return false;
}

/* These give false, so that a failure is one statement: `return error_set(err, ...);`. */
#define error_set(...) (error_format(__VA_ARGS__), error_result())
#define error_errno(...) (error_format_errno(__VA_ARGS__), error_result())
#define error_no_memory(err) error_set(err, ERROR_NO_MEMORY, "there is not enough memory")

/* calloc, that says so when it fails. */
void *error_calloc(size_t count, size_t size, Error *err);

#endif
