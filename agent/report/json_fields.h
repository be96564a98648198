/* Members that the JSON of a run, `check`, `time` and `energy` has in common. */
#ifndef ANEFLEET_AGENT_REPORT_JSON_FIELDS_H
#define ANEFLEET_AGENT_REPORT_JSON_FIELDS_H

#include "common/base/json_writer.h"
#include "common/base/stats.h"
#include "common/hardware/shape.h"

/* An object of value, low and high, or null if there is no value. */
void json_fields_estimate(JsonWriter *json, const char *name, Estimate estimate, int decimals);

/* An object of code and message, or null if there is no code. */
void json_fields_error(JsonWriter *json, const char *name, const Error *error);

/* The members kind, cout, cin, parts and width. */
void json_fields_shape(JsonWriter *json, Shape shape);

#endif
