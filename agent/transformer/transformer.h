/* From a config to the weight matrices of the transformer that it describes. */
#ifndef ANEFLEET_AGENT_TRANSFORMER_TRANSFORMER_H
#define ANEFLEET_AGENT_TRANSFORMER_TRANSFORMER_H

#include "agent/config/config.h"

/* `head_parts` is the number of matrices that the LM head is cut into, usually 1. `text`
 * and failures are as for config_open. Call network_free either way. */
MUST_CHECK bool transformer_read(Network *network, Buf *text, uint32_t head_parts, Error *err);

#endif
