/* As much of JSON Schema as it takes to catch a misspelt setting or fault with the profile's own
 * schema. Keywords that it does not know pass. */
#ifndef VIRTUAL_MAC_SCHEMA_H
#define VIRTUAL_MAC_SCHEMA_H

#include "tests/virtual-mac/base/support.h"

/* Ends the process, naming the place, if `profile` does not fit. */
void schema_require(const cJSON *schema, const cJSON *profile);

#endif
