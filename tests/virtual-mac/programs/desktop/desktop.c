#include "tests/virtual-mac/programs/desktop/desktop.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "tests/virtual-mac/base/names.h"

static const char *variable(const char *name)
{
    const char *value = getenv(name);
    if (!value)
        support_die("the desktop needs %s", name);
    return value;
}

static char *path_of(const char *name)
{
    return support_format("%s/Library/VirtualDesktop/%s", variable("HOME"), name);
}

bool desktop_has(const char *condition)
{
    char *path = support_format("%s" PROFILE_PATH, variable(SYSROOT_VARIABLE));
    cJSON *profile = support_read_json(path);
    bool has = cJSON_IsTrue(support_member(support_member(profile, "conditions"), condition));
    cJSON_Delete(profile);
    free(path);
    return has;
}

void desktop_replace(const char *name, const void *bytes, size_t size)
{
    char *path = path_of(name);
    support_write(path, bytes, size);
    free(path);
}

void desktop_add_line(const char *name, const char *line)
{
    char *path = path_of(name);
    support_make_parents(path);
    FILE *file = fopen(path, "ae");
    if (!file || fprintf(file, "%s\n", line) < 0 || fclose(file) != 0)
        support_die("cannot write %s", path);
    free(path);
}

void desktop_fail(int code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    _Exit(code);
}
