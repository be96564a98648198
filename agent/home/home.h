/* The agent's folder: ANEFLEET_HOME, or else the platform's per-user data folder.
 *
 *     key.json                          the signing key (key.h)
 *     kept/ unsent/ sent/ withdrawn/    bundles, by what has become of them (saved_bundles.h)
 *     withdrawals/                      signed withdrawals
 *     watch.json, watch.log             the scheduled job (agent/watch/)
 *     lock                              held by the agent that is measuring
 *     bin/                              the agent, if install.sh put it there */
#ifndef ANEFLEET_AGENT_HOME_HOME_H
#define ANEFLEET_AGENT_HOME_HOME_H

#include "common/base/file.h"

#define HOME_KEY "key.json"
#define HOME_LOCK "lock"
#define HOME_WITHDRAWALS "withdrawals"

enum { HOME_FOLDER_MODE = 0700, HOME_FILE_MODE = 0600 };

typedef struct {
    Path folder;
} Home;

typedef struct {
    bool held;
    int fd;
} HomeLock;

/* Works out where the folder is, and creates nothing. Fails with `no_home`. */
MUST_CHECK bool home_find(Home *home, Error *err);

/* Whether it is where it would be without ANEFLEET_HOME. */
bool home_is_default(const Home *home);

/* The path of `name` inside the folder. */
MUST_CHECK bool home_path(const Home *home, const char *name, Path *path, Error *err);

/* Creates the folder if need be and takes its lock, so that two agents neither disturb each other's
 * timings nor make two keys. Whatever measures holds it. It ends with the process, and a spawned
 * program does not inherit it. Fails at once with `busy` or `unwritable`. */
MUST_CHECK bool home_lock(const Home *home, HomeLock *lock, Error *err);

/* Does nothing to a lock that is zeroed or was released. */
void home_unlock(HomeLock *lock);

#endif
