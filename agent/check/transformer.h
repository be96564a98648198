/* From a Hugging Face config to the weight matrices of the transformer that it describes. */
#ifndef ANEFLEET_AGENT_CHECK_TRANSFORMER_H
#define ANEFLEET_AGENT_CHECK_TRANSFORMER_H

#include "agent/check/network.h"

/* `head_parts` is the number of matrices that the LM head is cut into, usually 1. Fails as
 * config_open does. Call network_free either way. */
MUST_CHECK bool transformer_read(Network *network, const char *path, uint32_t head_parts,
                                 Error *err);

#endif
