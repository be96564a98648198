/* A neural network as `check` sees it: its weight matrices, and what we could not be sure of. */
#ifndef ANEFLEET_AGENT_NETWORK_NETWORK_H
#define ANEFLEET_AGENT_NETWORK_NETWORK_H

#include "common/base/error.h"
#include "common/base/vec.h"
#include "common/hardware/lattice.h"

enum { NETWORK_NAME_CAPACITY = 64, NOTE_CAPACITY = 400 };

typedef enum { AXIS_CIN, AXIS_COUT, AXIS_COUNT } Axis;

/* A size that can grow by zeros, in every layer that has it, and leave the function as it was. The
 * hidden size and the attention's sizes are not such: norms and heads depend on them. */
typedef struct {
    const char *name;  /* static. Layers share the dimension if name and size are equal */
    uint32_t size;     /* the layer's side is this, or a multiple if it is fused */
    bool drop_outputs; /* no later layer takes the new channels, so the caller must cut them off */
} Dimension;

typedef enum {
    FORM_SINGLE,
    FORM_PART,       /* of a fusion that is listed too */
    FORM_FUSED,      /* all the projections of one input */
    FORM_HALF_FUSED, /* K and V without Q */
} Form;

typedef struct {
    char name[NETWORK_NAME_CAPACITY];
    Shape shape;
    Form form;
    bool optional;      /* the checkpoint has these weights in another form */
    uint32_t count;     /* of such matrices in the network */
    uint32_t per_token; /* how many of them run for one token */
    bool in_doubt;      /* its size may be wrong, so it gets no fix and is no hit */

    Dimension paddable[AXIS_COUNT]; /* no name on a side that is fixed */
} Layer;

typedef enum {
    NOTE_ASSUMED,     /* a value that the file does not give */
    NOTE_NOT_CHECKED, /* weights may be missing or misread, so the answer is not complete */
    NOTE_REMARK,
} NoteKind;

typedef struct {
    NoteKind kind;
    char text[NOTE_CAPACITY]; /* safe to print */
} Note;

typedef struct {
    char model_type[NETWORK_NAME_CAPACITY]; /* safe to print; "" if there is none */
    bool is_bare_shape;
    bool uncounted; /* how often its layers run is not known, so there is no estimate of time */
    uint32_t stated_bits; /* of each weight, where a config says that it is quantised; else 0 */
    VEC(Layer) layers;
    VEC(Note) notes;
} Network;

/* One matrix, from "COUTxCIN". Fails with `usage`. Call network_free either way. */
MUST_CHECK bool network_of_shape(Network *network, const char *text, Error *err);

/* Adds it unless it is there. Fails only for want of memory. */
MUST_CHECK bool network_add_note(Network *network, NoteKind kind, const char *text);

void network_free(Network *network);

/* Whether a hit on this layer is a hit on the network. With `fused`, optional fusions count. */
bool layer_counts(const Layer *layer, bool fused);

/* Whether the layer is in the graph that runs: the checkpoint's, or with `fused` the fully fused
 * one. Each weight is in exactly one such layer. */
bool layer_runs(const Layer *layer, bool fused);

bool layer_is_fused(const Layer *layer);

#endif
