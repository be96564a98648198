/* The settings of protocol 2, which docs/method.md describes. */
#ifndef ANEFLEET_AGENT_PRESET_PROTOCOL_H
#define ANEFLEET_AGENT_PRESET_PROTOCOL_H

#include <stdint.h>

enum {
    PROTOCOL_VERSION = 2,

    /* With calls as short as ours the engine's clock takes 0.3 s to rise, and it falls after some
     * 100 ms without them. */
    PROTOCOL_COLD_WARM_UP_MS = 300,
    PROTOCOL_GAP_MS = 50,     /* after which the engine counts as cold */
    PROTOCOL_WARM_UP_MS = 60, /* before any other round */

    PROTOCOL_MAX_ROUNDS = 512,
    PROTOCOL_MAX_WARM = 1000,
    PROTOCOL_MAX_TIMED = 128,

    /* All arms of a scan are loaded at once, and the whole Mac has room for about 120 programs. */
    PROTOCOL_MAX_ARMS = 32,
};

typedef struct {
    uint32_t rounds;
    uint32_t warm;  /* untimed calls before each burst */
    uint32_t timed; /* calls of an arm in a round, over its two bursts */
} Protocol;

#define PROTOCOL_DEFAULT ((Protocol){.rounds = 12, .warm = 3, .timed = 12})

#endif
