/* A rate limit for each of any number of names (addresses or keys), in fixed memory.
 *
 * Each name has an allowance that it may spend at once, and that grows back evenly over a period.
 * All that is kept of a name is a keyed hash and the time at which its allowance is whole again.
 * When there is no room, the name that has spent least is forgotten, so a flood of new names does
 * not free a heavy user. Any thread may call. */
#ifndef ANEFLEET_AGGREGATOR_SERVER_LIMITER_H
#define ANEFLEET_AGGREGATOR_SERVER_LIMITER_H

#include <stddef.h>
#include <stdint.h>

#include "common/base/error.h"

typedef struct Limiter Limiter;

/* `allowance` is in any unit; 0 is no limit. Returns NULL on failure. */
Limiter *limiter_new(int64_t allowance, int64_t period_ns, Error *err);

/* `limiter` may be NULL. */
void limiter_free(Limiter *limiter);

/* 0 if the name has at least one unit left, else the seconds until it has. */
uint32_t limiter_wait_s(Limiter *limiter, const void *name, size_t size, int64_t now_ns);

/* Spends, even past the allowance: what work costs is often known only afterwards. */
void limiter_spend(Limiter *limiter, const void *name, size_t size, int64_t units, int64_t now_ns);

#endif
