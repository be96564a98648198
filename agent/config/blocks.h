/* The kinds of block that transformers are made of. Each function appends a block's matrices to the
 * config's network, and fails as reading the config does. */
#ifndef ANEFLEET_AGENT_CONFIG_BLOCKS_H
#define ANEFLEET_AGENT_CONFIG_BLOCKS_H

#include "agent/config/config.h"

/* Equal blocks. With a count of 0 nothing is read or added. */
typedef struct {
    Config *config;
    const char *prefix; /* of their layers' names */
    uint32_t hidden;
    uint32_t count, per_token;
} Blocks;

/* One matrix in each block. `layer` gives its form and what can be padded. */
void blocks_add(const Blocks *blocks, const char *name, uint64_t cout, uint64_t cin, Layer layer);

/* Multi-head, grouped or latent attention, as the config says. */
void blocks_add_attention(const Blocks *blocks, Key heads_key);

/* Its keys and values come from the encoder, once for a whole sequence. */
void blocks_add_cross_attention(const Blocks *blocks);

/* A gated delta net, as in Qwen3-Next and Qwen3.5. */
void blocks_add_linear_attention(const Blocks *blocks);

typedef enum { FFN_PLAIN, FFN_GATED, FFN_PACKED /* gated, and stored fused */ } FfnKind;

void blocks_add_ffn(const Blocks *blocks, Dimension width, FfnKind kind);

#endif
