/* A Hugging Face config.json or an ExecuTorch params.json: finding the language model in it, and
 * its sizes under their many names. What the file leaves to the model's code comes from
 * families.json, and each value taken from there becomes a note.
 *
 * Reading never reports failure. The first bad value sets `failed` and the Error, and from then on
 * every size reads as 0. */
#ifndef ANEFLEET_AGENT_CONFIG_CONFIG_H
#define ANEFLEET_AGENT_CONFIG_CONFIG_H

#include "agent/network/network.h"
#include "common/base/buf.h"
#include "common/base/json.h"

#define CONFIG_MAX_BYTES (8 * MIB)
#define CONFIG_EXECUTORCH "ExecuTorch" /* the family of files that have no model_type */

enum { CONFIG_MAX_LAYERS = 4096, CONFIG_MAX_DEPTH = 6 };

/* config_keys.c lists the names of each. */
typedef enum {
    KEY_HIDDEN,
    KEY_LAYERS,
    KEY_VOCABULARY,
    KEY_EMBEDDING,
    KEY_ENCODER_EMBEDDING,
    KEY_LAYER_INPUT,
    KEY_HEADS,
    KEY_KV_HEADS,
    KEY_HEAD_DIM,
    KEY_VALUE_DIM,
    KEY_GLOBAL_HEAD_DIM,
    KEY_GLOBAL_KV_HEADS,
    KEY_SHARED_KV_LAYERS,
    KEY_QUERY_GROUP,
    KEY_Q_RANK,
    KEY_KV_RANK,
    KEY_NOPE_DIM,
    KEY_ROPE_DIM,
    KEY_FULL_ATTENTION_INTERVAL,
    KEY_ATTENTION_PERIOD,
    KEY_ATTENTION_OFFSET,
    KEY_LINEAR_KEY_HEADS,
    KEY_LINEAR_KEY_DIM,
    KEY_LINEAR_VALUE_HEADS,
    KEY_LINEAR_VALUE_DIM,
    KEY_MAMBA_HEADS,
    KEY_MAMBA_HEAD_DIM,
    KEY_MAMBA_GROUPS,
    KEY_MAMBA_STATE,
    KEY_MAMBA_EXPANSION,
    KEY_MAMBA_RANK,
    KEY_FFN,
    KEY_UNADJUSTED_FFN,
    KEY_FFN_MULTIPLE,
    KEY_DENSE_FFN,
    KEY_EXPERTS,
    KEY_ACTIVE_EXPERTS,
    KEY_EXPERT_FFN,
    KEY_EXPERT_INPUT,
    KEY_SHARED_EXPERTS,
    KEY_SHARED_FFN,
    KEY_LEADING_DENSE_LAYERS,
    KEY_SPARSE_STEP,
    KEY_SPARSE_FREQUENCY,
    KEY_SPARSE_PERIOD,
    KEY_SPARSE_OFFSET,
    KEY_DECODER_LAYERS,
    KEY_DECODER_HIDDEN,
    KEY_ENCODER_LAYERS,
    KEY_ENCODER_HEADS,
    KEY_ENCODER_FFN,
    KEY_MEL_BINS,
    KEY_SUBSAMPLING_FACTOR,
    KEY_SUBSAMPLING_STRIDE,
    KEY_SUBSAMPLING_CHANNELS,
    KEY_COUNT,
} Key;

/* What a matrix belongs to. A key that is not understood puts some parts in doubt. */
typedef enum {
    PART_MIXER = 1, /* attention, or what stands in its place */
    PART_FFN = 2,
    PART_EXPERTS = 4,
    PART_HEAD = 8,
} Part;

typedef struct {
    uint32_t of[CONFIG_MAX_LAYERS];
} LayerSizes;

typedef struct {
    cJSON *document, *families;
    const cJSON *model;  /* the language model's object: the document, or one inside it */
    const cJSON *family; /* NULL if its model_type is not known */
    const cJSON *path[CONFIG_MAX_DEPTH]; /* from the document to the model */
    size_t depth;

    VEC(Part) parts;              /* of each of the network's layers */
    VEC(const void *) understood; /* the members that have been read */
    Network *network;             /* gets the notes */
    Error *err;
    bool failed;
} Config;

/* `text` is the file as UTF-8, and may be changed. Fails as json_parse does, or with `bad_config`.
 * Call config_close either way. */
MUST_CHECK bool config_open(Config *config, Buf *text, Network *network, Error *err);
void config_close(Config *config);

/* Makes that member, of that model_type, the model that is read from now on. */
void config_enter(Config *config, const char *name, const char *model_type);

/* The size, or the family's default for it, or else 0. */
uint32_t config_size(Config *config, Key key);

/* As config_size, but 0 is a failure. A model of unknown type may have no such size: it gets a note
 * and 0, and the caller leaves out what depends on it. */
uint32_t config_need(Config *config, Key key);

/* A size for each of `count` layers, which the file may list one by one. */
void config_layer_sizes(Config *config, Key key, uint32_t count, LayerSizes *sizes);

/* OpenELM's sizes: `base` times the multipliers in that member, to the nearest multiple of `step`.
 * False if the file has no such member. */
bool config_scaled_sizes(Config *config, const char *name, uint32_t base, uint64_t step,
                         uint32_t count, LayerSizes *sizes);

/* A positive number that need not be whole. */
double config_factor(Config *config, const char *name, double fallback);

/* Whether the file itself gives that size. */
bool config_states(const Config *config, Key key);

/* Counts the size as understood, where it shapes nothing. */
void config_skip(Config *config, Key key);

/* The name under which the file has that size, or else its usual one. Static. */
const char *config_name(const Config *config, Key key);

/* A member of the language model, or NULL. Asking for it counts as understanding it. */
const cJSON *config_member(Config *config, const char *name);
bool config_flag(Config *config, const char *name, bool fallback);

bool config_has_trait(const Config *config, const char *trait);

void config_note(Config *config, NoteKind kind, const char *format, ...) PRINTF_LIKE(3);
void config_fail(Config *config, const char *format, ...) PRINTF_LIKE(2);
void config_fail_for_memory(Config *config);

bool config_is_understood(const Config *config, const cJSON *member);
void config_understand(Config *config, const cJSON *member);

/* Whether a list in families.json, which may be NULL, has that word. */
bool config_lists(const cJSON *list, const char *word);

#endif
