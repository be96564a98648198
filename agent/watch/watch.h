/* What `watch on` agreed to, kept in the home folder as watch.json (schemas/watch.schema.json).
 * The job reads it each time, and does nothing once it is gone. */
#ifndef ANEFLEET_AGENT_WATCH_WATCH_H
#define ANEFLEET_AGENT_WATCH_WATCH_H

#include "agent/publish/upload.h"

#define WATCH_FILE "watch.json"
#define WATCH_LOG "watch.log"

enum { WATCH_SETTING_COUNT = 8 };

/* The proxy's and the certificates' variables. A proxy's address may hold a password, so they are
 * kept here, for the owner alone, and not in the job's property list, which anyone can read. */
extern const char *const watch_setting_names[WATCH_SETTING_COUNT];

typedef struct {
    bool on;
    bool upload;
    Url server;                         /* set only with `upload` */
    Url repository;                     /* that takes the runs by its form; the text may be empty */
    Path program;                       /* that the job starts */
    Path settings[WATCH_SETTING_COUNT]; /* each may be empty */
} Watch;

/* With no file, the watch is off. Fails if the file cannot be understood. */
MUST_CHECK bool watch_read(const Home *home, Watch *watch, Error *err);

MUST_CHECK bool watch_write(const Home *home, const Watch *watch, Error *err);

/* Copies the settings from this process's environment, and back into the job's. */
MUST_CHECK bool watch_capture_settings(Watch *watch, Error *err);
MUST_CHECK bool watch_apply_settings(const Watch *watch, Error *err);

/* Where its runs go. It points into `watch`. */
UploadOptions watch_destination(const Watch *watch);

/* Deletes the file and the job's log. */
MUST_CHECK bool watch_forget(const Home *home, Error *err);

#endif
