/* A model's functions, as a JSON array of their names. */
#ifndef ANEFLEET_AGENT_MODEL_FUNCTIONS_H
#define ANEFLEET_AGENT_MODEL_FUNCTIONS_H

#include "common/base/buf.h"
#include "common/base/json.h"

/* The name of an ordinary model's only function. */
#define FUNCTIONS_USUAL "main"

/* Appends the names other than `except`, which may be NULL, with commas between. */
void functions_add_names(const cJSON *functions, const char *except, Buf *out);

/* Fails with `bad_model`, and lists them, unless one has that name. */
MUST_CHECK bool functions_need(const cJSON *functions, const char *name, Error *err);

#endif
