/* A way is a route and a dialect. */
#ifndef ANEFLEET_AGENT_MEASURE_WAYS_H
#define ANEFLEET_AGENT_MEASURE_WAYS_H

#include "agent/engine/scan_job.h"
#include "common/hardware/macos.h"

enum { WAYS_MAX = (int)ROUTE_COUNT * (int)DIALECT_COUNT };

typedef struct {
    RouteAndDialect items[WAYS_MAX];
    size_t count;
} Ways;

/* Whether that macOS can compile the dialect. One that is unknown is taken to be new. */
bool ways_has_dialect(const MacOS *os, Dialect dialect);

/* Those that can work on that macOS, in the order in which they are tried. There is at least one.
 */
Ways ways_for(const MacOS *os, RouteChoice choice);

/* Writes the members "route" and "dialect". */
void ways_write(RouteAndDialect way, JsonWriter *json);

#endif
