#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/release/loader/loader.h"

int value_to_host(const Table *table, int darwin)
{
    for (size_t i = 0; i < table->count; i++)
        if (table->pairs[i].darwin == darwin)
            return table->pairs[i].host;
    loader_fail("%s lacks Darwin's value %d", table->name, darwin);
}

int value_to_darwin(const Table *table, int host)
{
    for (size_t i = 0; i < table->count; i++)
        if (table->pairs[i].host == host)
            return table->pairs[i].darwin;
    loader_fail("%s lacks Linux's value %d", table->name, host);
}

int flags_to_host(const Table *table, int darwin)
{
    int host = 0;
    for (size_t i = 0; i < table->count; i++) {
        if (darwin & table->pairs[i].darwin)
            host |= table->pairs[i].host;
        darwin &= ~table->pairs[i].darwin;
    }
    if (darwin)
        loader_fail("%s lacks Darwin's flags %#x", table->name, (unsigned)darwin);
    return host;
}

int flags_to_darwin(const Table *table, int host)
{
    int darwin = 0;
    for (size_t i = 0; i < table->count; i++)
        if (host & table->pairs[i].host)
            darwin |= table->pairs[i].darwin;
    return darwin;
}

const char *path_in_sysroot(const char *path, char buffer[PATH_MAX])
{
    const char *root = getenv("ANEFLEET_SYSROOT");
    if (snprintf(buffer, PATH_MAX, "%s%s", root ? root : "/no-virtual-mac", path) >= PATH_MAX)
        loader_fail("the path %s is too long", path);
    return buffer;
}

bool path_starts_with(const char *path, const char *prefix)
{
    return strncmp(path, prefix, strlen(prefix)) == 0;
}
