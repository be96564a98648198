/* What `time` and `energy` say of an arm that is someone's model, beside its figures: the function
 * that ran, where Core ML put its operations, and whether its outputs agree with the others'.
 */
#ifndef ANEFLEET_AGENT_REPORT_MODEL_ARM_H
#define ANEFLEET_AGENT_REPORT_MODEL_ARM_H

#include "agent/measure/attempt.h"

typedef struct {
    const char *path;
    const char *units;  /* NULL on a private route */
    const cJSON *found; /* its entry in the result, under "arms" or else "refused" */
} ModelArm;

/* It points into both arguments. */
ModelArm model_arm_of(const Attempt *attempt, const cJSON *result, size_t index);

/* "small.mlpackage on gpu". */
void model_arm_add_name(const ModelArm *arm, Buf *out);

/* Indented lines. `alone` leaves out what is of use only beside other arms. */
void model_arm_add_notes(const ModelArm *arm, bool alone, Buf *out);

/* Writes the members "model", "units", "function", "functions", "operations" and "outputs". */
void model_arm_write(const ModelArm *arm, JsonWriter *json);

#endif
