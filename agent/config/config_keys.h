/* The vocabulary of config.json files. */
#ifndef ANEFLEET_AGENT_CONFIG_CONFIG_KEYS_H
#define ANEFLEET_AGENT_CONFIG_CONFIG_KEYS_H

#include "agent/config/config.h"

enum { CONFIG_MAX_NAMES = 8 };

typedef struct {
    const char *names[CONFIG_MAX_NAMES + 1]; /* the first that a file has wins; ends with NULL */
    uint32_t max;
} KeyNames;

extern const KeyNames config_keys[KEY_COUNT];

#endif
