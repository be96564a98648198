/* What must hold for the layers that any reader gives. */
#ifndef ANEFLEET_TESTS_FUZZ_SUPPORT_NETWORKS_H
#define ANEFLEET_TESTS_FUZZ_SUPPORT_NETWORKS_H

#include "agent/network/network.h"

/* Takes a reader's outcome, and frees its network. Sizes must be in range, names safe to print, and
 * all advice clear of the notch and within the engine's channels. */
void fuzz_require_sound_network(Network *part, bool ok, const Error *err);

#endif
