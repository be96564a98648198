/* Core ML's cache under ~/Library/Caches, which goes by a .mlmodelc's path. */
#ifndef VIRTUAL_MAC_COREML_BUNDLE_CACHE_H
#define VIRTUAL_MAC_COREML_BUNDLE_CACHE_H

#include "tests/virtual-mac/coreml/placement.h"

/* Makes the model's entry, and tells the launcher where it is. False if it was there already. */
bool bundle_cache_add(const char *folder, const Placement *placement);

/* What the cache's path is made of, and so what Foundation answers. The caller frees the name. The
 * home is NULL if there is nowhere to write. */
char *bundle_cache_process_name(void);
const char *bundle_cache_home(void);

#endif
