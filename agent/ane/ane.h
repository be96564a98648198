/* AppleNeuralEngine.framework: compiling, loading and evaluating a model, by either of two routes.
 *
 * The order is ane_model_open, ane_compile, then any number of times ane_load, ane_attributes,
 * ane_new_request, ane_evaluate and ane_unload, and last ane_model_close. Any of these may raise
 * an exception or never return, so only a worker calls them. */
#ifndef ANEFLEET_AGENT_ANE_ANE_H
#define ANEFLEET_AGENT_ANE_ANE_H

#include "agent/ane/surface.h"
#include "agent/darwin/runtime.h"
#include "agent/darwin/system.h"
#include "agent/model/model.h"

#define ANE_MODEL_ESPRESSO "model.espresso.net" /* an older Core ML model has it for MODEL_TEXT */

typedef enum { ANE_ROUTE_CLIENT, ANE_ROUTE_IN_MEMORY, ANE_ROUTE_COUNT } AneRoute;

typedef struct AneRouteOps AneRouteOps;

/* The framework, opened for one route. It must not move while a model or surface uses it. */
typedef struct {
    System system;
    Runtime runtime;
    SurfaceKit surfaces;
    const AneRouteOps *ops;
} Ane;

typedef struct {
    const Ane *ane;
    Path folder; /* the caller's */
    Path staged; /* the in-memory route's own copy of it, or "" */
    ObjcId object;
    ObjcId client;
    CfRef options;
    CfRef evaluate_options;
} AneModel;

/* A surface, and the model's symbol that it stands for. */
typedef struct {
    const Surface *surface;
    uint32_t symbol_index;
} AneBinding;

extern const Library ane_library;

/* Fails unless every library, class and method of the route is there, those for cleaning up
 * included. There is nothing to close. */
MUST_CHECK bool ane_open(Ane *ane, AneRoute route, Fault *fault);

/* Names the model in `folder`, which must stay until ane_model_close. Close it even after a
 * failure. The same folder names the same model in any process of this program. */
MUST_CHECK bool ane_model_open(AneModel *model, const Ane *ane, const char *folder, Fault *fault);

/* Also purges the compiled program from the system's cache, which holds a copy of the weights and
 * which the user cannot clear. Unload first. A zeroed AneModel may be closed. */
void ane_model_close(AneModel *model);

MUST_CHECK bool ane_compile(const AneModel *model, Fault *fault);
MUST_CHECK bool ane_load(const AneModel *model, Fault *fault);
MUST_CHECK bool ane_unload(const AneModel *model, Fault *fault);

/* cf_to_json of a loaded model's modelAttributes. */
cJSON *ane_attributes(const AneModel *model);

/* A request, to evaluate any number of times and free with ane_free_request. NULL on failure. */
ObjcId ane_new_request(const Ane *ane, const AneBinding *inputs, size_t input_count,
                       const AneBinding *outputs, size_t output_count, uint32_t procedure,
                       Fault *fault);
void ane_free_request(const Ane *ane, ObjcId request);

/* Evaluates once. Only the framework's call lies between the two clock readings. */
MUST_CHECK bool ane_evaluate(const AneModel *model, ObjcId request, uint64_t *elapsed_ns,
                             Fault *fault);

/* Writes one member for each reading of _ANEDeviceInfo, or null where it has no such method. */
void ane_write_device_info(const Runtime *runtime, JsonWriter *json);

#endif
