/* What a config holds beside the sizes that were read. */
#ifndef ANEFLEET_AGENT_CONFIG_LEFTOVERS_H
#define ANEFLEET_AGENT_CONFIG_LEFTOVERS_H

#include "agent/config/config.h"

/* Reads the bits of quantised weights. Notes whatever else may describe weights and was never asked
 * for, and puts the layers that it may change in doubt. Call it last. */
void leftovers_read(Config *config);

#endif
