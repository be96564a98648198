/* The compute plan: where Core ML means to run each operation. It moves work to the CPU without
 * saying so, and the plan is the only sign of that. */
#ifndef ANEFLEET_AGENT_CORE_ML_PLAN_H
#define ANEFLEET_AGENT_CORE_ML_PLAN_H

#include "agent/core_ml/model.h"

/* Counts by Device. Constants run nowhere, and are not counted. */
typedef struct {
    uint32_t operations[DEVICE_COUNT];
    uint32_t convolutions[DEVICE_COUNT];
    Fault fault; /* if it is set there is no plan, as before macOS 14.4 */
} ComputePlan;

/* Of the function that the model has loaded. */
ComputePlan plan_read(const MlModel *model);

/* Writes the member "plan". */
void plan_write(const ComputePlan *plan, JsonWriter *json);

#endif
