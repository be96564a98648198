/* errno, in Darwin's numbers. */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "tests/release/loader/loader.h"

DEFINE_TABLE(errors, DARWIN_ERRORS);

int error_to_darwin(int host)
{
    return host ? value_to_darwin(&errors, host) : 0;
}

/* Every use of errno in the program calls this, and no library function sets errno to 0. So a host
 * errno other than 0 is news, and no adapter has to translate its own. */
static int *darwin_error(void)
{
    static int darwin_errno;
    if (errno) {
        darwin_errno = error_to_darwin(errno);
        errno = 0;
    }
    return &darwin_errno;
}

static const char *darwin_strerror(int number)
{
    return strerror(number ? value_to_host(&errors, number) : 0);
}

static int darwin_strerror_r(int number, char *text, size_t size)
{
    int length = snprintf(text, size, "%s", darwin_strerror(number));
    return (size_t)length < size ? 0 : error_to_darwin(ERANGE);
}

const Import error_imports[] = {
    {"__error", (void *)darwin_error},
    ADAPTED(strerror),
    ADAPTED(strerror_r),
    {0},
};
