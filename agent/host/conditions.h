/* The state that the Mac is in, as far as it bears on a timing. No reading here can fail a run. */
#ifndef ANEFLEET_AGENT_HOST_CONDITIONS_H
#define ANEFLEET_AGENT_HOST_CONDITIONS_H

#include "agent/darwin/system.h"

/* In each of these a larger value is worse for a timing, and "unknown" is the smallest. */
typedef enum { POWER_UNKNOWN, POWER_AC, POWER_UPS, POWER_BATTERY } PowerSource;

typedef struct {
    int thermal; /* 0 nominal to 4; or CONDITION_UNKNOWN, as are the next two */
    int low_power;
    int slept; /* known only over a span */
    PowerSource power;
    double load; /* over the last minute; NAN if unknown */

    /* 0 if unknown. The first runs on while the Mac sleeps, and the second does not. */
    uint64_t since_boot_ns, awake_ns;
} Conditions;

Conditions conditions_read(const System *system);

/* Over the span between two readings: the worse of each, the load before we added ours, and whether
 * the Mac slept. */
Conditions conditions_between(const Conditions *before, const Conditions *after);

/* The same, from `before` until now. */
Conditions conditions_since(const System *system, const Conditions *before);

void conditions_write(const Conditions *conditions, JsonWriter *json, const char *name);

#endif
