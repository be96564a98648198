/* The Mac's uptime, shared by all processes of the command.
 *
 * On the virtual clock, time moves only when a thread waits for it. It never moves past a thread
 * that is waiting for an earlier moment or is busy on the host. So a parent that samples power
 * twice a second sees each half second of its worker's evaluations, however the two are scheduled.
 */
#ifndef VIRTUAL_MAC_VCLOCK_H
#define VIRTUAL_MAC_VCLOCK_H

#include <stdint.h>

/* Makes the clock mind the calling thread. Waiting does so too. */
void vclock_join(void);

uint64_t vclock_uptime_ns(void);

/* Returns once the uptime is `wake_ns` or later. */
void vclock_wait_until(uint64_t wake_ns);

/* Lets that much time pass. */
void vclock_wait(uint64_t duration_ns);

#endif
