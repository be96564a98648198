/* What `fix` prints. `program` is argv[0]. */
#ifndef ANEFLEET_AGENT_FIX_REPORT_H
#define ANEFLEET_AGENT_FIX_REPORT_H

#include "agent/fix/fix.h"

void fix_report_add_text(const FixRun *run, const char *program, bool on_terminal, Buf *out);

/* As schemas/fix.schema.json. */
void fix_report_add_json(const FixRun *run, Buf *out);

#endif
