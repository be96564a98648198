#include "common/base/asset.h"

#include <string.h>

const Asset *asset_find(const Asset *table, const char *path)
{
    for (; table->path; table++)
        if (strcmp(table->path, path) == 0)
            return table;
    return NULL;
}
