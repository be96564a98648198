/* An energy record, judged, as text and as JSON. */
#ifndef ANEFLEET_AGENT_REPORT_ENERGY_H
#define ANEFLEET_AGENT_REPORT_ENERGY_H

#include "common/base/json_writer.h"
#include "common/verdict/energy.h"

/* It points into the record, which must outlive it. */
typedef struct {
    const cJSON *record; /* NULL if there is none */
    Energy energy;       /* unless it was rejected */
    Error rejection;     /* no code unless it was */
    char *const *names;  /* of compiled models, in the order of the arms; NULL for our own arms */
} Joules;

/* `record` may be NULL. A rejection is no failure here. */
MUST_CHECK bool joules_judge(Joules *joules, const cJSON *record, Error *err);

/* After a blank line. Nothing if there is no record. */
void joules_add_text(const Joules *joules, Buf *out);

/* Writes the member "energy", as in schemas/energy.schema.json. Nothing if there is no record. */
void joules_write(const Joules *joules, JsonWriter *json);

#endif
