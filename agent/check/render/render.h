/* What `check` prints. `timed` is NULL without --measure. Each fails as file_print does. */
#ifndef ANEFLEET_AGENT_CHECK_RENDER_RENDER_H
#define ANEFLEET_AGENT_CHECK_RENDER_RENDER_H

#include "agent/check/measure_fixes.h"

#define CHECK_MAX_OUTPUT (64 * MIB)

/* For a pipe: every layer, and the verdict last. `program` is argv[0]. */
MUST_CHECK bool check_print_lines(const CheckResult *result, const MeasuredFixes *timed,
                                  const char *program, Error *err);

/* For a terminal: the answer first, in 80 columns. */
MUST_CHECK bool check_print_screen(const CheckResult *result, const MeasuredFixes *timed,
                                   const char *program, bool verbose, Error *err);

/* As schemas/check.schema.json. */
MUST_CHECK bool check_print_json(const CheckResult *result, const MeasuredFixes *timed, Error *err);

#endif
