/* A compiled model, run by Core ML.
 *
 * The order is ml_model_open, then any number of times ml_model_load, ml_model_bind,
 * ml_model_predict and ml_model_unload, and last ml_model_close. */
#ifndef ANEFLEET_AGENT_CORE_ML_MODEL_H
#define ANEFLEET_AGENT_CORE_ML_MODEL_H

#include "agent/core_ml/core_ml.h"
#include "agent/model/tensor.h"

typedef struct {
    const CoreMl *core_ml;
    CfRef url;
    ObjcId configuration;
    cJSON *functions;   /* an array of names */
    char function[256]; /* the one that runs, once it has been loaded */

    /* From a load until its unload. */
    ObjcId object, inputs, backings, options, state;
    ObjcId outputs; /* of the last prediction */
} MlModel;

/* Names the .mlmodelc `folder`, to run on `units`. `function` is NULL for the model's default.
 * Close it even after a failure. */
MUST_CHECK bool ml_model_open(MlModel *model, const CoreMl *core_ml, const char *folder,
                              Device units, const char *function, Fault *fault);

/* Unload first. A zeroed MlModel may be closed. */
void ml_model_close(MlModel *model);

MUST_CHECK bool ml_model_load(MlModel *model, Fault *fault);
void ml_model_unload(MlModel *model);

/* Makes the inputs, and a state of zeros if the model has one. `backed` also makes the outputs,
 * which must then be arrays of a fixed shape. */
MUST_CHECK bool ml_model_bind(MlModel *model, bool backed, Fault *fault);

MUST_CHECK bool ml_model_visit(const MlModel *model, TensorSet set, TensorVisitor visitor,
                               Fault *fault);

/* Predicts once. Only the framework's call lies between the two clock readings. */
MUST_CHECK bool ml_model_predict(MlModel *model, uint64_t *elapsed_ns, Fault *fault);

#endif
