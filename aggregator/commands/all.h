/* The aggregator's commands, one file each. */
#ifndef ANEFLEET_AGGREGATOR_COMMANDS_ALL_H
#define ANEFLEET_AGGREGATOR_COMMANDS_ALL_H

#include "common/cli.h"

#endif
