/* Everything that follows the measuring: seal, save, show, ask, and only then send.
 *
 *     Handover *handover = handover_open(&settings, err);
 *     ... measure, and write the payload with handover_key(handover) as its "key" ...
 *     ok = handover_finish(handover, &payload, err);
 *     handover_close(handover); */
#ifndef ANEFLEET_AGENT_RUN_FINISH_H
#define ANEFLEET_AGENT_RUN_FINISH_H

#include "common/base/buf.h"

typedef enum {
    UPLOAD_ASK, /* on /dev/tty; with no terminal the answer is no */
    UPLOAD_YES,
    UPLOAD_NO,
} UploadChoice;

/* The options of `run` that do not change the experiment. Zero and NULL mean "not given". */
typedef struct {
    const char *program; /* argv[0], for the commands that are suggested */
    const char *server;
    const char *out;
    const char *label; /* shown in the profiler's files alone, as is `cores` */
    uint32_t cores;
    UploadChoice upload;
    bool json;
    bool probe_anec; /* also print the probe's result as the profiler did */
} HandoverSettings;

/* Sets `upload` from whether --upload and --no-upload were given. Fails with `usage`. */
MUST_CHECK bool handover_choose_upload(HandoverSettings *settings, bool yes, bool no, Error *err);

typedef struct Handover Handover;

/* Does what can fail before any time is spent on measuring: checks the server's address and the
 * --out folder, takes the home folder's lock, and reads or makes the key. NULL on failure. */
Handover *handover_open(const HandoverSettings *settings, Error *err);

/* Releases the lock. `handover` may be NULL. */
void handover_close(Handover *handover);

/* "ssh-ed25519 AAAA...", valid until handover_close. */
const char *handover_key(const Handover *handover);

/* Takes the payload of a run, failed or not, through all the steps. Ctrl-C should have its default
 * action again by now, as this may wait for an answer.
 *
 * Fails if the bundle could not be saved, if an agreed upload did not arrive, or with `run_failed`
 * if a scan failed or computed a wrong output. The `floor` scan and refused variants do not count.
 */
MUST_CHECK bool handover_finish(Handover *handover, const Buf *payload, Error *err);

/* For --host-only: this Mac, and the shapes that a run would time. */
typedef struct {
    const char *scan; /* its scan's name */
    uint32_t cout, cin;
} HandoverShape;

typedef struct {
    const char *brand, *hw_model, *os_version, *os_build; /* NULL if unknown */
    uint32_t ane_cores;
    bool simulated;
    const char *preset;
    const HandoverShape *shapes;
    size_t shape_count;
    const char
        *anec_serialized; /* with --probe-anec: the serialiser's text, or NULL if it failed */
} HandoverPlan;

/* Prints the plan as the profiler's --host-only did. It needs no handover_open and saves nothing.
 */
MUST_CHECK bool handover_print_plan(const HandoverSettings *settings, const HandoverPlan *plan,
                                    Error *err);

#endif
