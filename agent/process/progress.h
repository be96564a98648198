/* Progress on standard error, with the time left: a bar that is redrawn on a terminal, and
 * otherwise a line for each stage.
 *
 * Work is counted in the seconds that it is expected to take. The time left is what remains of
 * those, corrected by how the work so far has gone. */
#ifndef ANEFLEET_AGENT_PROCESS_PROGRESS_H
#define ANEFLEET_AGENT_PROCESS_PROGRESS_H

#include "agent/darwin/system.h"

typedef struct {
    const System *system;
    bool on_terminal;
    bool line_open;
    bool quiet; /* the caller may set it: nothing stays on the screen */
    char stage[96];
    double total_s, done_s, stage_s; /* expected: all, the earlier stages, and this one */
    double stage_share;
    double spent_s, earned_s; /* real and expected time of the work that advanced */
    uint64_t advanced_ns;
} Progress;

Progress progress_new(const System *system, double total_s);

/* Counts the stage before as done. */
void progress_stage(Progress *progress, double expected_s, const char *format, ...) PRINTF_LIKE(3);

/* `share` is of this stage. Going back, to start it again, does not count as slow work. */
void progress_advance(Progress *progress, double share);

/* Prints a line that stays. */
void progress_note(Progress *progress, const char *format, ...) PRINTF_LIKE(2);

/* Erases the rewritten line. */
void progress_clear(Progress *progress);

#endif
