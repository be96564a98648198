/* Which Mac this is: its chip, its Neural Engine's cores and its macOS. */
#ifndef ANEFLEET_AGENT_HOST_HOST_H
#define ANEFLEET_AGENT_HOST_HOST_H

#include "agent/darwin/system.h"
#include "common/hardware/chip.h"
#include "common/hardware/macos.h"

typedef struct {
    System system;
    cJSON *readings;              /* see readings.h */
    const char *brand, *hw_model; /* in the readings; NULL if not read */
    Chip chip;
    MacOS os;
    bool translated; /* under Rosetta */

    /* What each source says, plausible or not; 0 if it is silent. The third is chip.ane_cores. */
    uint32_t registry_cores, framework_cores;
    uint32_t ane_cores; /* the largest plausible count, or 0 */

    /* "M4 Pro (Mac16,11), 16 ANE cores, macOS 27.2.1 (26B131)", safe to print. */
    char description[KIB];
} Host;

/* Opens the system and takes the readings, for which it starts a worker. On success, end with
 * host_free. */
MUST_CHECK bool host_detect(Host *host, Error *err);

/* The pure half of host_detect. The host takes over the readings. */
Host host_interpret(cJSON *readings);

void host_free(Host *host);

/* Fails with `virtual_machine` or `not_a_mac`. A chip that we do not know passes. */
MUST_CHECK bool host_check(const Host *host, Error *err);

/* The core count by which to choose a lattice, even if none was read. */
uint32_t host_lattice_cores(const Host *host);

/* Writes the members of a bundle's "host" that come from here. */
void host_write(const Host *host, JsonWriter *json);

#endif
