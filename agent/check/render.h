/* What `check` prints. `timed` is NULL without --measure. */
#ifndef ANEFLEET_AGENT_CHECK_RENDER_H
#define ANEFLEET_AGENT_CHECK_RENDER_H

#include "agent/check/measure_fixes.h"

void check_render_text(const CheckResult *result, const MeasuredFixes *timed, Buf *out);

/* As schemas/check.schema.json. */
void check_render_json(const CheckResult *result, const MeasuredFixes *timed, Buf *out);

#endif
