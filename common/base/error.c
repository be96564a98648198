#include "common/base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/text.h"

void error_format(Error *err, const char *code, const char *format, ...)
{
    char message[2 * sizeof err->message];
    va_list args;

    va_start(args, format);
    vsnprintf(message, sizeof message, format, args);
    va_end(args);
    if (code != err->code)
        text_copy(err->code, sizeof err->code, code);
    text_copy(err->message, sizeof err->message, message);
    err->system_errno = 0;
}

void error_format_errno(Error *err, const char *code, const char *format, ...)
{
    const int number = errno;
    char what[sizeof err->message], why[96];
    va_list args;

    va_start(args, format);
    vsnprintf(what, sizeof what, format, args);
    va_end(args);
    if (strerror_r(number, why, sizeof why) != 0)
        snprintf(why, sizeof why, "error %d", number);
    error_format(err, number == ENOMEM ? ERROR_NO_MEMORY : code, "%s: %s", what, why);
    errno = err->system_errno = number;
}

bool error_is(const Error *err, const char *code)
{
    return strcmp(err->code, code) == 0;
}

void *error_calloc(size_t count, size_t size, Error *err)
{
    void *block = calloc(count, size);

    if (!block)
        (void)error_no_memory(err);
    return block;
}
