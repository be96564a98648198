/* A judged energy record, as text and as JSON. */
#ifndef ANEFLEET_AGENT_REPORT_ENERGY_H
#define ANEFLEET_AGENT_REPORT_ENERGY_H

#include "agent/report/model_arm.h"
#include "common/verdict/energy.h"

/* `rejection` has no code unless the record was rejected. `models` has an item for each arm,
 * or is NULL for our own arms. */

/* After a blank line. */
void energy_add_text(const Energy *energy, const Error *rejection, const ModelArm *models,
                     Buf *out);

/* Writes the member "energy", as in schemas/energy.schema.json. */
void energy_write(const Energy *energy, const Error *rejection, const ModelArm *models,
                  JsonWriter *json);

#endif
