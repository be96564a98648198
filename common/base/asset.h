/* Files embedded at build by tools/embed.sh. A table ends with an asset that has no path. */
#ifndef ANEFLEET_COMMON_BASE_ASSET_H
#define ANEFLEET_COMMON_BASE_ASSET_H

#include <stddef.h>

typedef struct {
    const char *path; /* from the root of the repository or of build/gen: "presets/stock.json" */
    const char *data; /* followed by a NUL */
    size_t size;
} Asset;

/* Each program links its own. The Makefile says what goes into which. */
extern const Asset agent_assets[];
extern const Asset aggregator_assets[];

/* NULL if the table has no such file. */
const Asset *asset_find(const Asset *table, const char *path);

#endif
