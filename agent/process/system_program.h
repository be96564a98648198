/* Running one of macOS's own programs, with no shell in between. */
#ifndef ANEFLEET_AGENT_PROCESS_SYSTEM_PROGRAM_H
#define ANEFLEET_AGENT_PROCESS_SYSTEM_PROGRAM_H

#include "common/base/buf.h"

enum { SYSTEM_PROGRAM_MAX_WORDS = 12 };

/* `words` are its path on a Mac and its arguments, and end with NULL. `input` may be NULL, and its
 * output is discarded. `*status` gets its exit code, or -1 if it was killed. Fails with `not_a_mac`
 * or `cannot_start`. */
MUST_CHECK bool system_program_run(const char *const words[], const Buf *input, int *status,
                                   Error *err);

#endif
