/* A program's command tables as help text, a manual page and shell completions. */
#ifndef ANEFLEET_COMMON_BASE_CLI_HELP_H
#define ANEFLEET_COMMON_BASE_CLI_HELP_H

#include "common/base/cli.h"

/* The help of one command, or of the program when `command` is NULL. */
void cli_help(const CliProgram *program, const CliCommand *command, Buf *out);

/* A page for section 1, in roff. */
void cli_help_manual(const CliProgram *program, Buf *out);

/* False unless `shell` is "bash", "zsh" or "fish". */
MUST_CHECK bool cli_help_completions(const CliProgram *program, const char *shell, Buf *out);

#endif
