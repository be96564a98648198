/* What each layer of a stack is made of. Every family has its own way to say so. */
#ifndef ANEFLEET_AGENT_TRANSFORMER_LAYOUT_H
#define ANEFLEET_AGENT_TRANSFORMER_LAYOUT_H

#include "agent/config/config.h"

/* What mixes the tokens in a layer. */
typedef enum {
    MIXER_FULL,  /* attention over every token */
    MIXER_LOCAL, /* over a window or a chunk */
    MIXER_DELTA_NET,
    MIXER_CONV,
    MIXER_MAMBA,
    MIXER_MAMBA2,
    MIXER_NONE,
    MIXER_STRANGE,
} Mixer;

typedef struct {
    uint32_t count;
    uint32_t experts; /* in each sparse layer */
    Mixer mixers[CONFIG_MAX_LAYERS];
    bool dense[CONFIG_MAX_LAYERS], sparse[CONFIG_MAX_LAYERS]; /* a layer may be both, or neither */
} Layout;

/* Of the main stack, whose number of layers is that size. */
void layout_read(Layout *layout, Config *config, Key layers_key);

/* Of a stack that has full attention and a dense block in every layer. */
void layout_read_plain(Layout *layout, Config *config, Key layers_key);

uint32_t layout_count(const Layout *layout, Mixer mixer);

/* The first layer that uses an earlier one's K and V, as in Gemma 4; `count` if none does. */
uint32_t layout_first_sharing(Config *config, uint32_t count);

#endif
