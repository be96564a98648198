/* Everything that follows the measuring: seal, save, show, ask, and only then send.
 *
 *     Finish *finish = finish_open(&settings, err);
 *     ... measure, and write the payload with finish_key(finish) as its "key" ...
 *     ok = finish_run(finish, &payload, err);
 *     finish_close(finish); */
#ifndef ANEFLEET_AGENT_RUN_FINISH_H
#define ANEFLEET_AGENT_RUN_FINISH_H

#include "agent/report/profiler/view.h"
#include "agent/run/offer.h"

/* The options of `run` that do not change the experiment. Zero and NULL mean "not given". */
typedef struct {
    UploadOptions destination;
    ProfilerOptions profiler; /* its `out` also gets the bundle */
    UploadChoice upload;
    bool json;
    bool brief;     /* the summary, in place of the figures and the profiler's lines */
    bool scheduled; /* started by launchd and not by a person */
} FinishSettings;

/* Sets `upload` from whether --upload and --no-upload were given. Fails with `usage`. */
MUST_CHECK bool finish_choose_upload(FinishSettings *settings, bool yes, bool no, Error *err);

typedef struct Finish Finish;

/* Does what can fail before any time is spent on measuring: checks the server's address and the
 * --out folder, takes the home folder's lock, and reads or makes the key. NULL on failure. */
Finish *finish_open(const FinishSettings *settings, Error *err);

/* Releases the lock. `finish` may be NULL. */
void finish_close(Finish *finish);

/* "ssh-ed25519 AAAA...", valid until finish_close. */
const char *finish_key(const Finish *finish);

/* Takes the payload of a run, failed or not, through all the steps. Ctrl-C should have its default
 * action again by now, as this may wait for an answer. If one was caught before, nothing is asked
 * or sent.
 *
 * Fails if the bundle could not be saved, if an agreed upload did not arrive, or with `run_failed`
 * if a scan failed or computed a wrong output. The floor and refused variants do not count. A brief
 * run has said why by then, so that error has no message. */
MUST_CHECK bool finish_run(Finish *finish, const Buf *payload, Error *err);

#endif
