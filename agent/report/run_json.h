/* Assessment as JSON: what `run --json` and `show --json` print (schemas/verdict.schema.json). */
#ifndef ANEFLEET_AGENT_REPORT_RUN_JSON_H
#define ANEFLEET_AGENT_REPORT_RUN_JSON_H

#include "common/bundle/bundle.h"
#include "common/verdict/assessment.h"

/* What has become of the bundle. A string that does not apply is NULL. */
typedef struct {
    Id id;
    const char *state; /* see saved_state_name */
    const char *path;
    const char *page; /* on the server, if it was sent just now */
} BundleLocation;

void run_json(const Assessment *assessment, const BundleLocation *bundle, Buf *out);

#endif
