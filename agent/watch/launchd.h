/* The per-user launchd job behind `watch`, from the template job.plist.
 *
 * It starts when it is loaded, at each login, and once an hour. A calendar interval is used because
 * launchd makes up for one that was slept through, and the process type is Interactive because
 * every other type is throttled (launchd.plist(5)). */
#ifndef ANEFLEET_AGENT_WATCH_LAUNCHD_H
#define ANEFLEET_AGENT_WATCH_LAUNCHD_H

#include "common/base/file.h"

#define LAUNCHD_LABEL "anefleet.watch"
#define LAUNCHD_COMMAND "watch-job"

/* Replaces any earlier job, and starts this one. The paths are absolute. Fails with `not_a_mac` or
 * `launchctl_failed`, and then leaves none. */
MUST_CHECK bool launchd_install(const char *program, const char *home, const char *log, Error *err);

/* Unloads the job and deletes its file. It is no failure if there is none. */
MUST_CHECK bool launchd_remove(Error *err);

bool launchd_is_loaded(void);

#endif
