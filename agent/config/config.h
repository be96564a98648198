/* A Hugging Face config.json: finding the language model in it, and its sizes under their many
 * names. What the file leaves to the model's code comes from families.json, and each value taken
 * from there becomes a note.
 *
 * Reading never reports failure. The first bad value sets `failed` and the Error, and from then on
 * every size reads as 0. */
#ifndef ANEFLEET_AGENT_CONFIG_CONFIG_H
#define ANEFLEET_AGENT_CONFIG_CONFIG_H

#include "agent/network/network.h"
#include "common/base/buf.h"
#include "common/base/json.h"

#define CONFIG_MAX_BYTES (8 * MIB)

enum { CONFIG_MAX_LAYERS = 4096 };

/* config_keys.c lists the names of each. */
typedef enum {
    KEY_HIDDEN,
    KEY_LAYERS,
    KEY_VOCABULARY,
    KEY_EMBEDDING,
    KEY_HEADS,
    KEY_KV_HEADS,
    KEY_HEAD_DIM,
    KEY_VALUE_DIM,
    KEY_Q_RANK,
    KEY_KV_RANK,
    KEY_NOPE_DIM,
    KEY_ROPE_DIM,
    KEY_FULL_ATTENTION_INTERVAL,
    KEY_LINEAR_KEY_HEADS,
    KEY_LINEAR_KEY_DIM,
    KEY_LINEAR_VALUE_HEADS,
    KEY_LINEAR_VALUE_DIM,
    KEY_FFN,
    KEY_FFN_RATIO,
    KEY_DENSE_FFN,
    KEY_EXPERTS,
    KEY_ACTIVE_EXPERTS,
    KEY_EXPERT_FFN,
    KEY_SHARED_EXPERTS,
    KEY_SHARED_FFN,
    KEY_LEADING_DENSE_LAYERS,
    KEY_SPARSE_STEP,
    KEY_SPARSE_FREQUENCY,
    KEY_DECODER_LAYERS,
    KEY_ENCODER_LAYERS,
    KEY_ENCODER_HEADS,
    KEY_ENCODER_FFN,
    KEY_COUNT,
} Key;

typedef struct {
    cJSON *document, *families;
    const cJSON *model;  /* the language model's object: the document, or one inside it */
    const cJSON *family; /* NULL if its model_type is not known */

    VEC(const void *) understood; /* the members that have been read */
    Network *network;             /* gets the notes */
    Error *err;
    bool failed;
} Config;

/* `text` is the file as UTF-8, and may be changed. Fails as json_parse does, or with `bad_config`.
 * Call config_close either way. */
MUST_CHECK bool config_open(Config *config, Buf *text, Network *network, Error *err);
void config_close(Config *config);

/* The size, or the family's default for it, or else 0. */
uint32_t config_size(Config *config, Key key);

/* As config_size, but 0 is a failure. */
uint32_t config_need(Config *config, Key key);

/* The name under which the file has that size, or else its usual one. Static. */
const char *config_name(const Config *config, Key key);

/* A member of the language model, or NULL. Asking for it counts as understanding it. */
const cJSON *config_member(Config *config, const char *name);
bool config_flag(Config *config, const char *name, bool fallback);

bool config_has_trait(const Config *config, const char *trait);

void config_note(Config *config, NoteKind kind, const char *format, ...) PRINTF_LIKE(3);
void config_fail(Config *config, const char *format, ...) PRINTF_LIKE(2);
void config_fail_for_memory(Config *config);

/* Notes whatever may describe weights and was never asked for. Call it last. */
void config_note_the_rest(Config *config);

#endif
