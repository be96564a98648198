/* Whatever `check` was given, as one list of weights. */
#ifndef ANEFLEET_AGENT_READERS_READ_H
#define ANEFLEET_AGENT_READERS_READ_H

#include "agent/network/network.h"

typedef struct {
    uint32_t head_parts; /* for a config; 0 if not given */
    uint32_t bits;       /* for all but a Core ML model; 0 if not given */
} ReadOptions;

/* Each fails with `usage` for an option that does not apply, or as the readers do, and names the
 * file. Zero the network first, and call network_free either way. */

/* "-" is standard input. Of several, a file of another kind only makes the answer incomplete. */
MUST_CHECK bool read_paths(Network *network, char *const *paths, size_t count, ReadOptions options,
                           Error *err);

MUST_CHECK bool read_shape(Network *network, const char *shape, ReadOptions options, Error *err);

#endif
