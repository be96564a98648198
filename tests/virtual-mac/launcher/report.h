/* What the launcher has to say once the command has ended. */
#ifndef VIRTUAL_MAC_REPORT_H
#define VIRTUAL_MAC_REPORT_H

#include "tests/virtual-mac/base/shared.h"
#include "tests/virtual-mac/base/support.h"

/* An array of sentences: what the stand-ins recorded, and what was left behind. The caller deletes
 * it. */
cJSON *report_findings(const char *root, unsigned orphans);

/* Writes the file of `--account`: schemas/virtual-mac-account.schema.json. */
void report_account(const char *path, const Shared *shared, const cJSON *findings);

#endif
