/* What the maintainers ask the fleet to run: results/requests/NAME.json
 * (schemas/request.schema.json). A request changes no figure, and no store holds it. */
#ifndef ANEFLEET_AGGREGATOR_ANALYSIS_REQUESTS_H
#define ANEFLEET_AGGREGATOR_ANALYSIS_REQUESTS_H

#include "aggregator/intake/intake.h"
#include "common/hardware/chip.h"

enum { REQUEST_REASON_CAPACITY = 400 };

/* A file gives one for each of its chips. */
typedef struct {
    char chip[CHIP_NAME_CAPACITY];
    char preset[256]; /* a name or an address, which a shell takes as one word with no quotes */
    char reason[REQUEST_REASON_CAPACITY];
    uint32_t machines;
} RunRequest;

typedef VEC(RunRequest) RunRequests;

/* Appends those of a results folder, which need have none. A bad file goes to settings->refused,
 * and the rest are read. */
MUST_CHECK bool requests_read(const char *folder, const IntakeSettings *settings,
                              RunRequests *requests, Error *err);

#endif
