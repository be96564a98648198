/* What `watch status` prints, as does `watch on` when it is done. */
#ifndef ANEFLEET_AGENT_WATCH_STATUS_H
#define ANEFLEET_AGENT_WATCH_STATUS_H

#include "agent/home/home.h"

/* `argv0` is for the commands that it suggests. Fails as watch_read and schedule_read do. */
MUST_CHECK bool watch_status_add(const Home *home, const char *argv0, Buf *out, Error *err);

#endif
