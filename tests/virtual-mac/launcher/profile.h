/* The profile that the stand-ins read: a file, the defaults beneath it, and the options on top.
 * A fault is no more than an edit of it, listed in faults.json. */
#ifndef VIRTUAL_MAC_PROFILE_H
#define VIRTUAL_MAC_PROFILE_H

#include "tests/virtual-mac/launcher/options.h"

/* `data` is the folder of profiles, defaults, faults and schema. The caller deletes the result. */
cJSON *profile_build(const char *data, const Options *options);

#endif
