/* The command line. A command declares its options once, in a table that drives the parser,
 * --help, the manual page and the shell completions.
 *
 *     enum { OPTION_OUT, OPTION_JSON };
 *     static const CliOption options[] = {
 *         [OPTION_OUT] = {"out", "DIR", "also write the bundle there"},
 *         [OPTION_JSON] = {"json", NULL, "print JSON"},
 *         {0},
 *     };
 *
 * The parser takes `--name value`, `--name=value` and any unique prefix of a name, before, between
 * or after the operands. `--` ends the options. */
#ifndef ANEFLEET_COMMON_BASE_CLI_H
#define ANEFLEET_COMMON_BASE_CLI_H

#include "common/base/buf.h"

enum { CLI_MAX_OPTIONS = 32 };

/* The exit codes of both programs. */
typedef enum {
    CLI_DONE = 0,
    CLI_FAILED = 1,
    CLI_USAGE = 2,
    CLI_FINDING = 3, /* a --fail-on-* flag met what it looks for */
} CliStatus;

typedef struct {
    const char *name;  /* without the dashes */
    const char *value; /* "DIR", "N", or choices as "text|json"; NULL for a switch */
    const char *help;  /* lower case, no full stop */
} CliOption;

typedef struct {
    const char *program; /* argv[0] */
    const CliOption *options;
    const char *values[CLI_MAX_OPTIONS]; /* by position in the table; "" for a switch that is on,
                                            NULL if not given */
    char **operands;
    size_t operand_count;
} CliArgs;

typedef struct {
    const char *name;
    const char *operands;     /* "BUNDLE.." or "on|off|status"; NULL if it takes none */
    const char *summary;      /* one line; NULL hides an internal command */
    const char *description;  /* a paragraph for --help and the manual page; may be NULL */
    const CliOption *options; /* ends with {0}; may be NULL */

    /* The position of the first option that came after the command's release, or 0. From there on,
     * options give way to the older ones, so that a prefix keeps its meaning. */
    int newer_options;

    /* If `err` is set on return with CLI_FAILED or CLI_USAGE, it is printed. The code `usage`
     * always gives CLI_USAGE. */
    CliStatus (*run)(const CliArgs *args, Error *err);
} CliCommand;

typedef struct {
    const char *name;
    const char *summary;
    const CliCommand *const *commands; /* ends with NULL */
    const CliCommand *default_command; /* may be NULL */
    const CliOption *environment;      /* variables, for the manual page; may be NULL */
} CliProgram;

/* Parses, runs the command and prints its error. Also answers --help, --version, `--man` and
 * `--completions bash|zsh|fish`. It reorders argv. */
CliStatus cli_main(const CliProgram *program, int argc, char **argv);

/* Each of these leaves its result alone if the option was not given, and fails with `usage`. */
MUST_CHECK bool cli_uint(const CliArgs *args, int option, uint32_t min, uint32_t max,
                         uint32_t *value, Error *err);

/* The position of the option's value among the choices that the table declares. */
MUST_CHECK bool cli_choice(const CliArgs *args, int option, int *choice, Error *err);

/* Fails with `usage` if the option was not given. */
MUST_CHECK bool cli_require(const CliArgs *args, int option, Error *err);

static inline CliStatus cli_status(bool ok)
{
    return ok ? CLI_DONE : CLI_FAILED;
}

#endif
