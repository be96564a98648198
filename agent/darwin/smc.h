/* The whole Mac's power, from the key PSTR of its System Management Controller. It needs no root,
 * and only ever reads. The calls are those of vladkens/macmon and metaspartan/mactop. */
#ifndef ANEFLEET_AGENT_DARWIN_SMC_H
#define ANEFLEET_AGENT_DARWIN_SMC_H

#include "agent/darwin/fault.h"
#include "agent/darwin/iokit.h"

typedef struct {
    int (*IOServiceOpen)(IoObject service, IoObject task, uint32_t type, IoObject *connection);
    int (*IOServiceClose)(IoObject connection);
    int (*IOConnectCallStructMethod)(IoObject connection, uint32_t selector, const void *in,
                                     size_t in_size, void *out, size_t *out_size);
    const IoObject *mach_task_self_;

    IoObject connection;
} Smc;

/* Fails at the step "sensor" unless the key is there and is a float. Call smc_close either way. */
MUST_CHECK bool smc_open(Smc *smc, Fault *fault);

/* A zeroed Smc may be closed too. */
void smc_close(Smc *smc);

/* Watts, just as the sensor gives them. NAN if the reading fails. */
double smc_read_watts(const Smc *smc);

#endif
