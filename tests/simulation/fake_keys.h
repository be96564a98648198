/* What a thousand fake keys, all claiming the other side, can do to a chip that one to three honest
 * machines ran on one release. */
#ifndef ANEFLEET_TESTS_SIMULATION_FAKE_KEYS_H
#define ANEFLEET_TESTS_SIMULATION_FAKE_KEYS_H

#include "tests/simulation/noise.h"

#define HONEST_OS "26.5/25F71"

/* Shares of the trials. */
typedef struct {
    double release_moved;  /* the honest release's ratio changed at all, as its class then may */
    double headline_moved; /* and the headline's */
    double pending;        /* the claim shows as pending */
    /* After one honest machine has run the claimed macOS too, that release and the headline have
     * the ratios that they would have with no fake key, and nothing is pending. */
    double settled;
} FakeKeys;

/* With `reviewed` false, nobody vouches for the honest machines: that shows what review prevents.
 */
FakeKeys fake_keys_try(Rng *rng, const Noise *noise, const char *claimed_os, bool reviewed,
                       size_t trials);

#endif
