/* What `watch on` agreed to, kept in the home folder as watch.json (schemas/watch.schema.json).
 * The job reads it each time, and does nothing once it is gone. */
#ifndef ANEFLEET_AGENT_WATCH_WATCH_H
#define ANEFLEET_AGENT_WATCH_WATCH_H

#include "agent/home/home.h"
#include "agent/net/url.h"

#define WATCH_FILE "watch.json"
#define WATCH_LOG "watch.log"

typedef struct {
    bool on;
    bool upload;
    Url server;   /* set only with `upload` */
    Path program; /* that the job starts */
} Watch;

/* With no file, the watch is off. Fails if the file cannot be understood. */
MUST_CHECK bool watch_read(const Home *home, Watch *watch, Error *err);

MUST_CHECK bool watch_write(const Home *home, const Watch *watch, Error *err);

/* Deletes the file and the job's log. */
MUST_CHECK bool watch_forget(const Home *home, Error *err);

#endif
