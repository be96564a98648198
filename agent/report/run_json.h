/* Assessment as JSON: what `run --json` and `show --json` print (schemas/verdict.schema.json). */
#ifndef ANEFLEET_AGENT_REPORT_RUN_JSON_H
#define ANEFLEET_AGENT_REPORT_RUN_JSON_H

#include "agent/home/saved_bundles.h"
#include "common/verdict/assessment.h"

/* `page` is the run's on the server if it was sent just now, and else NULL. */
void run_json(const Assessment *assessment, const BundleLocation *bundle, const char *page,
              Buf *out);

#endif
