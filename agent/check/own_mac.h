/* What this Mac has measured itself, added to the table's evidence about its chip. Each
 * function fails only for want of memory. */
#ifndef ANEFLEET_AGENT_CHECK_OWN_MAC_H
#define ANEFLEET_AGENT_CHECK_OWN_MAC_H

#include "agent/check/measure_fixes.h"

/* The saved runs of the Mac and the macOS that made the newest. What cannot be read is passed
 * over. */
MUST_CHECK bool own_mac_add_runs(FleetTable *table, Network *network, Error *err);

/* Each shape that `--measure` has timed, against the best of its fixes. */
MUST_CHECK bool own_mac_add_measured(FleetTable *table, const MeasuredFixes *timed, Error *err);

#endif
