/* A judged energy record, as text and as JSON. */
#ifndef ANEFLEET_AGENT_REPORT_ENERGY_H
#define ANEFLEET_AGENT_REPORT_ENERGY_H

#include "common/base/json_writer.h"
#include "common/verdict/energy.h"

/* `rejection` has no code unless the record was rejected. `models` are the names of compiled
 * models, in the order of the arms; NULL for our own arms. */

/* After a blank line. */
void energy_add_text(const Energy *energy, const Error *rejection, char *const *models, Buf *out);

/* Writes the member "energy", as in schemas/energy.schema.json. */
void energy_write(const Energy *energy, const Error *rejection, char *const *models,
                  JsonWriter *json);

#endif
