#include "common/base/cli_help.h"

#include <string.h>

#include "common/base/text.h"
#include "common/base/version.h"

enum { HELP_COLUMN = 26 };

static void add_entry(Buf *out, const char *dashes, const char *name, const char *value,
                      const char *help)
{
    const size_t start = out->size;

    buf_printf(out, "  %s%s%s%s", dashes, name, value ? " " : "", text_or(value, ""));
    size_t column = out->size - start;
    if (column + 2 > HELP_COLUMN) {
        buf_add_char(out, '\n');
        column = 0;
    }
    buf_add_repeated(out, ' ', HELP_COLUMN - column);
    buf_add_wrapped(out, help, HELP_COLUMN);
}

static void add_options(Buf *out, const CliCommand *command)
{
    for (const CliOption *option = command->options; option && option->name; option++)
        add_entry(out, "--", option->name, option->value, option->help);
    add_entry(out, "-h, --", "help", NULL, "show this help");
}

void cli_help(const CliProgram *program, const CliCommand *command, Buf *out)
{
    if (command) {
        buf_printf(out, "Usage: %s %s [OPTION..]%s%s\n\n", program->name, command->name,
                   command->operands ? " " : "", text_or(command->operands, ""));
        buf_add_wrapped(out, text_or(command->description, text_or(command->summary, "")), 0);
        buf_add_text(out, "\nOptions:\n");
        add_options(out, command);
        return;
    }
    buf_printf(out, "%s: %s\n\nUsage: %s %s [OPTION..]\n\nCommands:\n", program->name,
               program->summary, program->name, program->default_command ? "[COMMAND]" : "COMMAND");
    for (const CliCommand *const *each = program->commands; *each; each++)
        if ((*each)->summary)
            add_entry(out, "", (*each)->name, NULL, (*each)->summary);
    if (program->default_command) {
        buf_printf(out, "\nOptions of `%s`, the default command:\n",
                   program->default_command->name);
        add_options(out, program->default_command);
    }
    buf_printf(out, "\nSee `%s COMMAND --help` for each command's options.\n", program->name);
}

/* One line of roff. The leading \& keeps a dot or a quote from being read as a request. */
static void add_roff(Buf *out, const char *before, const char *text, const char *after)
{
    buf_printf(out, "%s\\&", before);
    for (; *text; text++) {
        if (*text == '-' || *text == '\\')
            buf_add_text(out, *text == '-' ? "\\-" : "\\e");
        else
            buf_add_char(out, *text);
    }
    buf_add_text(out, after);
}

static void add_roff_list(Buf *out, const char *dashes, const CliOption *entries)
{
    for (; entries && entries->name; entries++) {
        buf_printf(out, ".TP\n\\fB%s", dashes);
        add_roff(out, "", entries->name, "\\fR");
        if (entries->value)
            add_roff(out, " \\fI", entries->value, "\\fR");
        add_roff(out, "\n", entries->help, "\n");
    }
}

void cli_help_manual(const CliProgram *program, Buf *out)
{
    buf_printf(out, ".TH %s 1 \"\" \"anefleet %s\"\n", program->name, ANEFLEET_VERSION);
    add_roff(out, ".SH NAME\n", program->name, " \\- ");
    add_roff(out, "", program->summary, "\n");
    add_roff(out, ".SH SYNOPSIS\n\\fB", program->name, "\\fR \\fICOMMAND\\fR [\\fIOPTION\\fR..]\n");
    if (program->default_command)
        add_roff(out, ".PP\nThe default command is \\fB", program->default_command->name,
                 "\\fR.\n");
    buf_add_text(out, ".SH COMMANDS\n");
    for (const CliCommand *const *each = program->commands; *each; each++) {
        if (!(*each)->summary)
            continue;
        add_roff(out, ".SS ", (*each)->name, " ");
        add_roff(out, "", text_or((*each)->operands, ""), "\n");
        add_roff(out, "", text_or((*each)->description, (*each)->summary), "\n");
        add_roff_list(out, "\\-\\-", (*each)->options);
    }
    if (program->environment) {
        buf_add_text(out, ".SH ENVIRONMENT\n");
        add_roff_list(out, "", program->environment);
    }
    buf_add_text(out, ".SH EXIT STATUS\n0 on success, 1 on failure, 2 on wrong usage, "
                      "and 3 when a fail-on option meets what it looks for.\n");
}

static void add_command_names(Buf *out, const CliProgram *program)
{
    for (const CliCommand *const *each = program->commands; *each; each++)
        if ((*each)->summary)
            buf_printf(out, " %s", (*each)->name);
}

static void add_option_names(Buf *out, const CliCommand *command)
{
    for (const CliOption *option = command ? command->options : NULL; option && option->name;
         option++)
        buf_printf(out, " --%s", option->name);
}

/* The literal words among "auto|stock|FILE". Capitals stand for what the user supplies. */
static void add_choices(Buf *out, const char *choices)
{
    while (choices && *choices) {
        const size_t length = strcspn(choices, "| []");
        if (length > 0 && strspn(choices, "abcdefghijklmnopqrstuvwxyz-_") == length)
            buf_printf(out, " %.*s", (int)length, choices);
        choices += length + (choices[length] != '\0');
    }
}

/* Shell code, the same in bash and zsh, that sets $offered from $command and $previous. */
static void add_offer(Buf *out, const CliProgram *program)
{
    buf_add_text(out, "    case $command:$previous in\n");
    for (const CliCommand *const *each = program->commands; *each; each++) {
        for (const CliOption *option = (*each)->options; option && option->name; option++) {
            if (!option->value)
                continue;
            buf_printf(out, "    %s:--%s", (*each)->name, option->name);
            if (*each == program->default_command)
                buf_printf(out, " | -*:--%s", option->name);
            buf_add_text(out, ") offered='");
            add_choices(out, option->value);
            buf_add_text(out, "' ;;\n");
        }
        buf_printf(out, "    %s:*) offered='--help", (*each)->name);
        add_option_names(out, *each);
        add_choices(out, (*each)->operands);
        buf_add_text(out, "' ;;\n");
    }
    buf_add_text(out, "    *) offered='--help --version");
    add_command_names(out, program);
    add_option_names(out, program->default_command);
    buf_add_text(out, "' ;;\n    esac\n");
}

static void add_bash(Buf *out, const CliProgram *program)
{
    const char *suffix = strrchr(program->name, '-') + 1;

    buf_printf(out, "_anefleet_%s() {\n    local command='' previous=$3 offered\n", suffix);
    buf_add_text(out, "    [ \"$COMP_CWORD\" -gt 1 ] && command=${COMP_WORDS[1]}\n");
    add_offer(out, program);
    buf_add_text(out, "    COMPREPLY=($(compgen -W \"$offered\" -- \"$2\"))\n}\n");
    buf_printf(out, "complete -o default -F _anefleet_%s %s\n", suffix, program->name);
}

static void add_zsh(Buf *out, const CliProgram *program)
{
    buf_printf(out, "#compdef %s\n    local command='' previous=$words[CURRENT-1] offered\n",
               program->name);
    buf_add_text(out, "    (( CURRENT > 2 )) && command=$words[2]\n");
    add_offer(out, program);
    buf_add_text(out, "    compadd -- ${=offered} || _files\n");
}

static void add_fish_description(Buf *out, const char *text)
{
    buf_add_text(out, " -d '");
    for (; *text; text++)
        buf_printf(out, "%s%c", strchr("'\\", *text) ? "\\" : "", *text);
    buf_add_text(out, "'\n");
}

static void add_fish(Buf *out, const CliProgram *program)
{
    for (const CliCommand *const *each = program->commands; *each; each++) {
        if (!(*each)->summary)
            continue;
        buf_printf(out, "complete -c %s -n __fish_use_subcommand -f -a %s", program->name,
                   (*each)->name);
        add_fish_description(out, (*each)->summary);
        for (const CliOption *option = (*each)->options; option && option->name; option++) {
            buf_printf(out, "complete -c %s -n '%s__fish_seen_subcommand_from %s' -l %s",
                       program->name,
                       *each == program->default_command ? "__fish_use_subcommand; or " : "",
                       (*each)->name, option->name);
            if (option->value) {
                buf_add_text(out, " -r -a '");
                add_choices(out, option->value);
                buf_add_char(out, '\'');
            }
            add_fish_description(out, option->help);
        }
    }
}

bool cli_help_completions(const CliProgram *program, const char *shell, Buf *out)
{
    if (text_equal(shell, "bash"))
        add_bash(out, program);
    else if (text_equal(shell, "zsh"))
        add_zsh(out, program);
    else if (text_equal(shell, "fish"))
        add_fish(out, program);
    else
        return false;
    return true;
}
