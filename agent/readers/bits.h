/* The bits that a converter will store, for weights that have not been converted yet. */
#ifndef ANEFLEET_AGENT_READERS_BITS_H
#define ANEFLEET_AGENT_READERS_BITS_H

#include "agent/network/network.h"

/* Gives each layer the user's bits, or with 0 those that its config states, if it does. Fails only
 * for want of memory. */
MUST_CHECK bool bits_apply(Network *network, uint32_t given, Error *err);

#endif
