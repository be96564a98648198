/* From a path that the user gave to the models and files that are to be read. */
#ifndef ANEFLEET_AGENT_READERS_FIND_H
#define ANEFLEET_AGENT_READERS_FIND_H

#include "agent/network/network.h"

enum { FIND_MAX_MODELS = 1024 };

/* Appends the path itself, the shards of an index, or what a folder holds: its Core ML models, or
 * else its config, or else its checkpoint. `network` gets a note of what was passed over. Fails
 * with `not_found` or `too_large`, or as file_list and json_read_file do. */
MUST_CHECK bool find_models(const char *path, FileNames *found, Network *network, Error *err);

/* Appends the shards in the folder of a config, if there are any. */
MUST_CHECK bool find_checkpoint_beside(const char *config, FileNames *found, Network *network,
                                       Error *err);

/* Notes any checkpoint of which `found` has only some shards. */
MUST_CHECK bool find_missing_shards(const FileNames *found, Network *network, Error *err);

#endif
