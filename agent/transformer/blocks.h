/* The kinds of block that transformers are made of. Each blocks_add function appends matrices to
 * the config's network, and fails as reading the config does. */
#ifndef ANEFLEET_AGENT_TRANSFORMER_BLOCKS_H
#define ANEFLEET_AGENT_TRANSFORMER_BLOCKS_H

#include "agent/transformer/layout.h"

#define SINGLE ((Layer){.form = FORM_SINGLE})

/* Equal blocks. With a count of 0 nothing is added. A `stack` is all the layers of a Layout. */
typedef struct {
    Config *config;
    char prefix[NETWORK_NAME_CAPACITY]; /* of their layers' names */
    Part part;
    uint32_t hidden;
    uint32_t count, per_token;
    bool in_doubt;
} Blocks;

/* `count` blocks within `outer`, which run for each token if it does. `prefix` follows its own. */
Blocks blocks_each(const Blocks *outer, Part part, const char *prefix, uint32_t count);

/* One matrix in each block. `layer` gives its form and what can be padded. */
void blocks_add(const Blocks *blocks, const char *name, uint64_t cout, uint64_t cin, Layer layer);

enum { MAX_VARIANTS = 128 };

/* The layers of a stack whose block has the same sizes. */
typedef struct {
    const char *kind; /* static: a prefix for their names */
    uint64_t sizes[4];
    uint32_t first, count;
} Variant;

typedef struct {
    Variant items[MAX_VARIANTS];
    size_t count;
} Variants;

/* Counts one more layer. Fails past MAX_VARIANTS. */
void variants_tally(Variants *variants, Config *config, Variant layer);

/* Where a kind has several variants, each is named after its first layer. */
Blocks variants_blocks(const Variants *variants, size_t index, const Blocks *stack);

/* attention.c: multi-head, grouped or latent attention, in the layers that have it. */
void blocks_add_attention(const Blocks *stack, const Layout *layout, Key heads_key);

/* Its keys and values come from the encoder, once for a whole sequence. */
void blocks_add_cross_attention(const Blocks *stack);

/* mixers.c: gated delta nets, short convolutions and Mamba. */
void blocks_add_other_mixers(const Blocks *stack, const Layout *layout);

/* feed_forward.c: the dense blocks and the experts. */
void blocks_add_feed_forward(const Blocks *stack, const Layout *layout);

/* Dense blocks whose width is that size. */
void blocks_add_ffn(const Blocks *blocks, Key width_key);

/* Whether a model of unknown type has the marks of a modern decoder, and so probably a gate. */
bool blocks_look_gated(const Config *config);

/* head.c: the head that the architecture has, if any. An LM head is cut into `parts` matrices. */
void blocks_add_head(const Blocks *stack, uint32_t parts);

/* The first of that object's `architectures`, or "". */
const char *blocks_class_name(const cJSON *model);

#endif
