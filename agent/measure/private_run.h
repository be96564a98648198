/* Measuring with no bundle, for results that stay on this Mac: `check --measure`, `time`, and
 * `energy` of compiled models. */
#ifndef ANEFLEET_AGENT_MEASURE_PRIVATE_RUN_H
#define ANEFLEET_AGENT_MEASURE_PRIVATE_RUN_H

#include "agent/darwin/iokit.h"
#include "agent/darwin/system.h"
#include "agent/home/home.h"
#include "common/hardware/chip.h"
#include "common/hardware/macos.h"

typedef struct {
    char description[256]; /* the Host's */
    Chip chip;
    MacOS os;
    bool simulated;
} LocalMac;

typedef struct {
    System system;
    LocalMac mac;
    HomeLock lock;
    Wakefulness wakefulness;
} PrivateRun;

/* Detects this Mac, shuts out other measurements, keeps the Mac awake and catches Ctrl-C. Fails as
 * host_check and home_lock do. On success, end with private_run_close. */
MUST_CHECK bool private_run_open(PrivateRun *local, Error *err);
void private_run_close(PrivateRun *local);

/* Writes the member "host". */
void private_run_write_mac(const LocalMac *mac, JsonWriter *json);

#endif
