/* Running the command. */
#ifndef VIRTUAL_MAC_COMMAND_H
#define VIRTUAL_MAC_COMMAND_H

#include "tests/virtual-mac/base/shared.h"

/* Holds back the signals that command_run passes on, so that none ends the launcher. */
void command_hold_signals(void);

/* Runs it to its end, and returns its exit code as a shell would. */
int command_run(char **command, const char *root, const char *data);

/* Gives orphans of the command that use the stand-ins a moment to finish, then kills them.
 * Returns how many it killed. */
unsigned command_end_orphans(const Shared *shared);

#endif
