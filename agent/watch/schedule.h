/* When the job measures, and when it sends again. It keeps no state of its own: the saved bundles
 * say which builds have been measured. */
#ifndef ANEFLEET_AGENT_WATCH_SCHEDULE_H
#define ANEFLEET_AGENT_WATCH_SCHEDULE_H

#include "agent/watch/watch.h"
#include "common/hardware/macos.h"

enum {
    SCHEDULE_SETTLE_MINUTES = 30, /* after a start, which after an update means indexing */
    SCHEDULE_MAX_LOAD = 12,       /* a quiet M1 can show 8: romkatv/powerlevel10k issue 2287 */
    SCHEDULE_MAX_TRIES = 3,  /* of this agent on one build, while none of them gives a verdict */
    SCHEDULE_RETRY_DAYS = 3, /* of sending a bundle; after that it waits for `upload` */
};

typedef struct {
    MacOS os;
    bool measured;       /* this build has its scheduled run */
    bool gave_up;        /* and none of its tries could tell */
    const char *waiting; /* why now is a bad time, as a clause; NULL if it is a good one */
    int64_t now_s;
} Schedule;

/* Fails on a machine that cannot be measured, as host_check does. */
MUST_CHECK bool schedule_read(const Home *home, Schedule *schedule, Error *err);

/* Sends the recent scheduled runs that did not arrive. The watch must be one that uploads. */
MUST_CHECK bool schedule_resend(const Watch *watch, int64_t now_s, Error *err);

#endif
