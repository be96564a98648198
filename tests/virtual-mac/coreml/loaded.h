/* One function of a model, loaded by Core ML. */
#ifndef VIRTUAL_MAC_COREML_LOADED_H
#define VIRTUAL_MAC_COREML_LOADED_H

#include "tests/virtual-mac/coreml/placement.h"

typedef struct {
    Compiled compiled;
    Placement placement;
    Feature *features;
    size_t feature_count;

    bool is_loaded, is_computed;
    size_t slot; /* on the engine */
    Stream stream;
    double load_factor;
    SharedTally *tally;
} Loaded;

/* `loaded` starts as zeros, and must be closed whether this succeeds or not. */
bool loaded_open(Loaded *loaded, const char *folder, Configuration configuration,
                 EngineError *error);
void loaded_close(Loaded *loaded);

/* The bytes to which Core ML pads the rows of an output that it makes itself. */
size_t loaded_row_alignment(const Loaded *loaded);

/* Every feature must have an array or an image that fits it. The call began at `started_ns`. */
bool loaded_predict(Loaded *loaded, uint64_t started_ns, EngineError *error);

#endif
