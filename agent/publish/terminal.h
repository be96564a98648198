/* Talking to the volunteer: a question on the terminal, and commands that can be pasted. */
#ifndef ANEFLEET_AGENT_PUBLISH_TERMINAL_H
#define ANEFLEET_AGENT_PUBLISH_TERMINAL_H

#include "common/base/buf.h"

#define AGENT_NAME "anefleet-agent"

typedef enum { TERMINAL_ABSENT, TERMINAL_NO, TERMINAL_YES } TerminalAnswer;

/* Shows `question`, which ends with "[y/N]", on /dev/tty, which is there even when standard input
 * is a pipe from curl, and reads a line. Only "y" or "yes", typed after the question appeared, is a
 * yes. A job in the background has no terminal. */
TerminalAnswer terminal_ask(const Buf *question);

/* Appends `word`, quoted if a shell would otherwise split or expand it. */
void terminal_add_word(Buf *out, const char *word);

/* As terminal_add_word, with ~ for the user's home, so that a pasted log hides their name. */
void terminal_add_path(Buf *out, const char *path);

/* Starts an indented line that can be pasted into any shell of this user: the program that was
 * started as `argv0`, by its name if PATH has it, and then `words`. */
void terminal_add_command(Buf *out, const char *argv0, const char *words);

/* Appends a blank, any `option`, and a path or name to such a line. With `may_break`, they go on a
 * line of their own, after a backslash, if they would pass the 80th column. */
void terminal_add_argument(Buf *out, const char *option, const char *value, bool may_break);

#endif
