/* libSystem: sysctl, the clocks, pauses, the temporary folder and notification states. */
#ifndef ANEFLEET_AGENT_DARWIN_SYSTEM_H
#define ANEFLEET_AGENT_DARWIN_SYSTEM_H

#include <time.h>

#include "agent/darwin/library.h"

#define NS_PER_MS UINT64_C(1000000)
#define NS_PER_SECOND UINT64_C(1000000000)

/* Darwin's own clock ids. */
typedef enum {
    SYSTEM_CLOCK_WALL = 0,       /* since 1970 */
    SYSTEM_CLOCK_SINCE_BOOT = 4, /* CLOCK_MONOTONIC_RAW: runs on while the Mac sleeps */
    SYSTEM_CLOCK_AWAKE = 8,      /* CLOCK_UPTIME_RAW: stops while it sleeps */
} SystemClock;

typedef struct {
    int (*sysctlbyname)(const char *name, void *value, size_t *size, void *new_value,
                        size_t new_size);
    uint64_t (*clock_gettime_nsec_np)(uint32_t clock);
    int (*nanosleep)(const struct timespec *wanted, struct timespec *left);
    size_t (*confstr)(int name, char *text, size_t capacity);
    int (*getloadavg)(double *loads, int count);
    uint32_t (*notify_register_check)(const char *key, int *token);
    uint32_t (*notify_get_state)(int token, uint64_t *state);
    uint32_t (*notify_cancel)(int token);
    void *stack_block_class; /* _NSConcreteStackBlock */

    bool simulated; /* the stand-ins are loaded, so nothing read here is a measurement */
} System;

extern const Library system_library;

/* There is nothing to close. Fails as library_open does. */
MUST_CHECK bool system_open(System *system, Error *err);

static inline uint64_t system_clock_ns(const System *system, SystemClock clock)
{
    return system->clock_gettime_nsec_np((uint32_t)clock);
}

/* A signal cuts the pause short. */
void system_pause(const System *system, uint64_t duration_ns);

/* Each of these is false if there is no such reading. */
MUST_CHECK bool system_sysctl_text(const System *system, const char *name, char *text,
                                   size_t capacity);
MUST_CHECK bool system_sysctl_number(const System *system, const char *name, uint64_t *number);
MUST_CHECK bool system_notify_state(const System *system, const char *key, uint64_t *state);
MUST_CHECK bool system_load_average(const System *system, double *last_minute);

/* The user's private temporary folder, with no slash at its end. */
MUST_CHECK bool system_temporary_folder(const System *system, Path *folder, Error *err);

#endif
