/* Notes on how far an answer can be trusted. */
#ifndef ANEFLEET_AGENT_CHECK_CAVEATS_H
#define ANEFLEET_AGENT_CHECK_CAVEATS_H

#include "agent/check/fleet_table.h"
#include "agent/network/network.h"

/* Notes what nobody has measured of the network's weights, and what the table has left out. Fails
 * only for want of memory. */
MUST_CHECK bool caveats_add(Network *network, const FleetTable *table, Error *err);

#endif
