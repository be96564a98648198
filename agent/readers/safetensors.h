/* The weights of a checkpoint, from the header of a .safetensors file. Tensors whose names differ
 * only in their numbers become one layer. */
#ifndef ANEFLEET_AGENT_READERS_SAFETENSORS_H
#define ANEFLEET_AGENT_READERS_SAFETENSORS_H

#include "agent/network/network.h"

#define SAFETENSORS_MAX_HEADER_BYTES (32 * MIB)

/* How many of the file's first bytes safetensors_read needs, from at least eight. Fails with
 * `bad_model` or `too_large`. */
MUST_CHECK bool safetensors_header_size(const Buf *head, size_t *size, Error *err);

/* Fails as that or json_parse does. */
MUST_CHECK bool safetensors_read(Network *network, const Buf *head, Error *err);

/* A checkpoint does not say whether its embedding serves as its head. Once every shard is read,
 * this notes where that matters. */
MUST_CHECK bool safetensors_note_tied_head(Network *network, Error *err);

#endif
