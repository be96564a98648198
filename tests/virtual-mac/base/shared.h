/* The structure that the launcher and every process of the command map.
 *
 * The processes may be of different architectures and may be killed at any moment, so every field
 * is eight bytes wide and there is no lock. */
#ifndef VIRTUAL_MAC_SHARED_H
#define VIRTUAL_MAC_SHARED_H

#include <stdatomic.h>

#include "tests/virtual-mac/base/names.h"

enum {
    PEERS_MAX = 64,
    PROGRAMS_MAX = 128,
    FAILURES_MAX = 64,
    POWER_SECONDS = 64,
    TALLIES_MAX = 1024,
    TALLY_KEY_SIZE = 720,
};

/* A thread that uses the clock. */
typedef struct {
    _Atomic int64_t thread; /* 0 in a free slot */
    _Atomic int64_t process;
    _Atomic uint64_t wake_ns;         /* the uptime that it waits for, or 0 */
    _Atomic uint64_t waits;           /* how many it has finished */
    _Atomic uint64_t yields;          /* its voluntary context switches when the last one ended */
    _Atomic uint64_t seen_blocked_ns; /* when it was last found blocked on the host, or 0 */
} SharedPeer;

/* One line of the account. */
struct SharedTally {
    _Atomic uint64_t hash; /* 0 in a free slot */
    _Atomic uint64_t count;
    _Atomic uint64_t elapsed_ns;
    _Atomic uint64_t nanojoules;
    uint64_t kind;
    char key[TALLY_KEY_SIZE]; /* a call's name; for the other kinds, a JSON object */
};

/* The energy that evaluations used in one second of uptime. */
typedef struct {
    _Atomic uint64_t second;
    _Atomic uint64_t nanojoules;
} SharedEnergy;

struct Shared {
    uint64_t seed;
    uint64_t real_clock;
    uint64_t no_evaluate;
    uint64_t accounting;
    double slow_factor;

    uint64_t boot_date_ns;
    uint64_t started_real_ns;
    uint64_t started_uptime_ns;
    _Atomic uint64_t uptime_ns;
    _Atomic uint64_t slept_ns;
    SharedPeer peers[PEERS_MAX];

    _Atomic int64_t program_owners[PROGRAMS_MAX]; /* process ids */
    _Atomic uint64_t failure_matches[FAILURES_MAX];
    _Atomic uint64_t loads;
    _Atomic uint64_t evaluations;
    _Atomic uint64_t used_ns; /* the engine's working time since its last rest */
    _Atomic uint64_t busy_until_ns;

    SharedEnergy energy[POWER_SECONDS];
    _Atomic uint64_t sensor_readings;

    _Atomic uint64_t unreleased_objects;
    SharedTally tallies[TALLIES_MAX];
};

#endif
