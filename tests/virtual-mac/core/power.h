/* The Mac's power draw, and the slow sensor that reports it. */
#ifndef VIRTUAL_MAC_POWER_H
#define VIRTUAL_MAC_POWER_H

#include "tests/virtual-mac/base/names.h"

/* Books the energy of an evaluation that ends now, and returns it in nanojoules. */
uint64_t power_spend(Unit unit, uint64_t elapsed_ns, double streamed_bytes);

/* PSTR in watts. It changes once a second, to the mean of the second that began `lag_s` ago. */
float power_read_sensor(void);

#endif
