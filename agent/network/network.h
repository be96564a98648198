/* A neural network as `check` sees it: its weight matrices, and what we could not be sure of. */
#ifndef ANEFLEET_AGENT_NETWORK_NETWORK_H
#define ANEFLEET_AGENT_NETWORK_NETWORK_H

#include "agent/network/weight.h"
#include "common/base/file.h"

enum {
    NETWORK_NAME_CAPACITY = 64,
    NETWORK_MAX_LAYERS = 32768,
    NETWORK_MAX_NOTES = 256,
    LAYER_NAME_CAPACITY = 200,
    LAYER_MAX_RANK = 8,
    NOTE_CAPACITY = 400,
};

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
    FORM_TABLE,      /* an embedding, which is streamed only if it is also the LM head */
} Form;

/* How a model or a checkpoint holds a weight. It is zeroed for a config's. */
typedef struct {
    const char *function, *operation, *producer; /* NULL in a checkpoint */
    const char *type;                            /* of the elements that are stored */
    uint64_t bytes;                              /* of one such matrix */
    uint32_t rank, sizes[LAYER_MAX_RANK];        /* once it is expanded */
    uint32_t stage;                              /* counts the programs of a pipeline */
    bool splittable;                             /* by `fix` */
} Stored;

typedef struct {
    char name[LAYER_NAME_CAPACITY]; /* safe to print, as are the texts of `stored` */
    Weight weight;
    Stored stored;
    uint32_t source; /* its place among the network's */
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

typedef enum { SOURCE_SHAPE, SOURCE_CONFIG, SOURCE_CHECKPOINT, SOURCE_CORE_ML } SourceKind;

/* One of the files or models that were read. Its layers follow each other. */
typedef struct {
    SourceKind kind;
    const char *path;       /* as it was given; NULL for a shape */
    const char *fix_target; /* the folder that `fix` takes, or NULL */
    size_t first_layer, layer_count;
} Source;

typedef struct {
    char model_type[NETWORK_NAME_CAPACITY]; /* safe to print; "" if there is none */
    bool incomplete;                        /* a NOTE_NOT_CHECKED was added */
    bool has_functions;                     /* a source has several, or several stages */
    bool uncounted; /* how often its layers run is not known, so there is no estimate of time */
    uint32_t stated_bits; /* of each weight, where a config says that it is quantised; else 0 */
    bool bits_vary;       /* and it makes exceptions */
    VEC(Layer) layers;
    VEC(Note) notes;
    VEC(Source) sources;
    FileNames texts; /* that the layers and sources point to */
} Network;

/* A reader fills a network of its own, and network_absorb adds that to the whole. */

/* One matrix, from "COUTxCIN". Fails with `usage`. Call network_free either way. */
MUST_CHECK bool network_of_shape(Network *network, const char *text, Error *err);

/* Fails with `too_large` past NETWORK_MAX_LAYERS. */
MUST_CHECK bool network_add_layer(Network *network, const Layer *layer, Error *err);

/* Adds `part` as that source, whose texts are copied. `label` goes before each note that is about
 * this part alone, and may be NULL. Free `part` afterwards. */
MUST_CHECK bool network_absorb(Network *whole, Network *part, Source source, const char *label,
                               Error *err);

/* The end of a source's path. A config.json or a model.mil keeps its folder's name. */
const char *source_short_name(const char *path);

/* Whether any source is of that kind. */
bool network_has(const Network *network, SourceKind kind);

/* Adds it unless it is there, or there are too many. Fails only for want of memory. */
MUST_CHECK bool network_add_note(Network *network, NoteKind kind, const char *text);
MUST_CHECK bool network_note(Network *network, NoteKind kind, Error *err, const char *format, ...)
    PRINTF_LIKE(4);

void network_free(Network *network);

/* Whether a hit on this layer is a hit on the network. With `fused`, optional fusions count. */
bool layer_counts(const Layer *layer, bool fused);

/* Whether the layer is in the graph that runs: the checkpoint's, or with `fused` the fully fused
 * one. Each weight is in exactly one such layer. */
bool layer_runs(const Layer *layer, bool fused);

bool layer_is_fused(const Layer *layer);

/* The name with a star for each number in it: "layers.*.mlp.up_proj". */
void layer_name_pattern(const char *name, char pattern[LAYER_NAME_CAPACITY]);

#endif
