/* The compile cache. As on a Mac, it is keyed by a model's identity and not by its contents, embeds
 * the weights, and outlives the process that filled it. */
#ifndef VIRTUAL_MAC_CACHE_H
#define VIRTUAL_MAC_CACHE_H

#include <time.h>

#include "tests/virtual-mac/engine/program.h"

bool cache_has(const char *identity);

/* Whether the entry was made from a text that was last changed in that same second. */
bool cache_is_fresh(const char *identity, time_t modified);

void cache_store(const char *identity, const MilProgram *mil, time_t modified);
void cache_purge(const char *identity);

/* The entry's program, or NULL if there is none. A process reads an entry only once, so results
 * survive an unload. Give it back with cache_close. */
Program *cache_open(const char *identity);
void cache_close(const Program *program);

#endif
