/* A Core ML model's inputs and outputs: making them from their descriptions, and visiting them.
 *
 * `descriptions` is a dictionary of MLFeatureDescription. Call these inside a pool. */
#ifndef ANEFLEET_AGENT_CORE_ML_FEATURES_H
#define ANEFLEET_AGENT_CORE_ML_FEATURES_H

#include "agent/darwin/runtime.h"
#include "agent/model/tensor.h"

/* A provider with a value of the default size for each description, for the caller to release. Its
 * numbers are 1, and its arrays and images are not yet filled. NULL on failure. */
ObjcId features_new(const Runtime *runtime, ObjcId descriptions, Fault *fault);

/* From each name to the provider's array, as output backings are given. The caller releases it. */
CfRef features_new_backings(const Runtime *runtime, ObjcId descriptions, ObjcId provider);

/* Visits the provider's arrays and images. */
MUST_CHECK bool features_visit(const Runtime *runtime, ObjcId descriptions, ObjcId provider,
                               TensorSet set, TensorVisitor visitor, Fault *fault);

#endif
