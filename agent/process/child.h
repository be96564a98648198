/* A child process running this same program, with its two output streams piped to us. */
#ifndef ANEFLEET_AGENT_PROCESS_CHILD_H
#define ANEFLEET_AGENT_PROCESS_CHILD_H

#include <sys/types.h>

#include "common/base/buf.h"

enum { CHILD_OUTPUT, CHILD_ERRORS, CHILD_STREAMS };
enum { CHILD_STUCK = -1 };

typedef struct {
    pid_t pid;
    int fds[CHILD_STREAMS]; /* -1 once closed */
    Buf output;             /* what has come so far; the caller may drain it */
    Buf errors;             /* the start of its standard error */
} Child;

/* `arguments` follow the program's name and end with NULL. On success, end with child_finish and
 * child_free. It is spawned, since Apple's frameworks do not survive a bare fork. */
MUST_CHECK bool child_start(Child *child, const char *const *arguments, size_t max_output,
                            Error *err);

/* Waits for either stream and reads what is there. False if the whole time passed in silence. */
bool child_read(Child *child, int timeout_ms);

/* Whether both streams have ended, as they do when it exits. */
bool child_is_done(const Child *child);

/* Kills it unless it is done, and returns its wait status. A dying process can stay inside the
 * Neural Engine's driver for good (altic-dev/FluidVoice issue 725), so after a few seconds this
 * leaves it behind and returns CHILD_STUCK. */
int child_finish(Child *child);

void child_free(Child *child);

#endif
