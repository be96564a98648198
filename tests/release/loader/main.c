#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "tests/release/loader/loader.h"

static const char *launcher;
static char executable[PATH_MAX];

const char *loader_launcher(void)
{
    return launcher;
}

const char *loader_executable(void)
{
    return executable;
}

void loader_fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("loader: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    _exit(LOADER_FAILED);
}

int main(int argc, char **argv)
{
    if (argc < 3)
        loader_fail("usage: loader LAUNCHER FILE [ARGUMENT..]");
    launcher = argv[1];
    if (!realpath(argv[2], executable))
        loader_fail("cannot find %s", argv[2]);

    ImageMain *image_main = image_load(executable);
    char *apple[] = {NULL};
    errno = 0;
    return image_main(argc - 2, argv + 2, environ, apple);
}
