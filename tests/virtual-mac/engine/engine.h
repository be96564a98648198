/* What both of AppleNeuralEngine's routes come down to: compile, load, evaluate, unload. */
#ifndef VIRTUAL_MAC_ENGINE_H
#define VIRTUAL_MAC_ENGINE_H

#include "tests/virtual-mac/base/names.h"
#include "tests/virtual-mac/engine/program.h"

enum { ENGINE_TEXT_SIZE = 1024 };

/* The values of `-[_ANEModel state]`. */
typedef enum { MODEL_NEW = 1, MODEL_LOADED = 3, MODEL_UNLOADED = 4 } ModelState;

typedef struct {
    char *folder;
    char *identity;  /* the cache's key */
    char *text_name; /* in the folder */
    bool in_memory;
    bool was_unloaded;
    ModelState state;
    FailureSubject subject;

    /* While it is loaded. */
    Program *program;
    size_t slot;
    double load_factor;
    const Procedure *tallied; /* the one that `tally` is for */
    SharedTally *tally;
} Model;

/* How a call failed: EFFECT_ERROR, EFFECT_SILENT or EFFECT_EXCEPTION. */
typedef struct {
    Effect effect;
    const char *domain;
    long code;
    unsigned status; /* the driver's, or 0 */
    char text[ENGINE_TEXT_SIZE];
} EngineError;

typedef struct {
    long symbol;
    Surface *surface;
} Binding;

typedef struct {
    long procedure;
    Binding *bindings[SIDES];
    size_t counts[SIDES];
} Request;

void engine_model_init(Model *model, const char *folder, const char *identity, bool in_memory);

/* A loaded program stays loaded, as on a Mac. */
void engine_model_destroy(Model *model);

/* `text_name` is NULL when the caller did not say that the model is MIL. */
bool engine_compile(Model *model, const char *text_name, EngineError *error);
bool engine_load(Model *model, EngineError *error);
bool engine_evaluate(Model *model, const Request *request, EngineError *error);
bool engine_unload(Model *model, EngineError *error);

/* For Core ML, which reaches the engine by itself. */

/* Whether the compiler service, which takes one job at a time, is taken for good. */
bool engine_is_busy(void);

/* A loaded program has one of the machine's slots. A dead process's have gone with it. */
bool engine_claim_slot(size_t *slot);
void engine_free_slot(size_t slot);

/* Turns a step's usual error into the one that the profile asks for. Returns false. */
bool engine_fail_as(EngineError *error, Failure failure);

#endif
