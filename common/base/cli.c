#include "common/base/cli.h"

#include <inttypes.h>
#include <signal.h>
#include <sodium.h>
#include <string.h>

#include "common/base/cli_help.h"
#include "common/base/console.h"
#include "common/base/file.h"
#include "common/base/text.h"
#include "common/base/version.h"

static bool is_help(const char *word)
{
    return text_equal(word, "-h") || text_equal(word, "--help");
}

static bool find_option(const CliCommand *command, const char *name, size_t length, int *found,
                        Error *err)
{
    const CliOption *options = command->options;
    int matches = 0;

    for (int i = 0; options && length > 0 && options[i].name; i++) {
        const bool is_whole = strlen(options[i].name) == length;
        const bool yields = matches > 0 && *found < command->newer_options &&
                            i >= command->newer_options && !is_whole;

        if (strncmp(options[i].name, name, length) != 0 || yields)
            continue;
        *found = i;
        matches++;
        if (is_whole)
            return true;
    }
    return matches == 1 || error_set(err, ERROR_USAGE, "the option --%.*s is %s", (int)length, name,
                                     matches > 0 ? "ambiguous" : "not known");
}

/* Reads the option at `*word`, and steps over its value if that is the next word. */
static bool parse_option(const CliCommand *command, CliArgs *args, char ***word, Error *err)
{
    int index = 0;

    if (!text_starts_with(**word, "--"))
        return error_set(err, ERROR_USAGE, "the option %s is not known", **word);
    const char *name = **word + 2;
    const size_t length = strcspn(name, "=");
    if (!find_option(command, name, length, &index, err))
        return false;

    const CliOption *option = &args->options[index];
    const char *value = name[length] == '=' ? name + length + 1 : NULL;
    if (!option->value && value)
        return error_set(err, ERROR_USAGE, "--%s takes no value", option->name);
    if (option->value && !value && (*word)[1] && !text_starts_with((*word)[1], "--"))
        value = *++*word;
    if (option->value && !text_or(value, NULL))
        return error_set(err, ERROR_USAGE, "--%s needs a value: %s", option->name, option->value);
    args->values[index] = value ? value : "";
    return true;
}

static bool parse(const CliCommand *command, char **words, CliArgs *args, Error *err)
{
    bool options_ended = false;

    args->options = command->options;
    args->operands = words;
    for (char **word = words; *word; word++) {
        if (options_ended || (*word)[0] != '-' || (*word)[1] == '\0')
            args->operands[args->operand_count++] = *word;
        else if (text_equal(*word, "--"))
            options_ended = true;
        else if (!parse_option(command, args, &word, err))
            return false;
    }
    if (args->operand_count > 0 && !command->operands)
        return error_set(err, ERROR_USAGE, "`%s` takes no argument, but got \"%s\"", command->name,
                         args->operands[0]);
    return true;
}

static const CliCommand *find_command(const CliProgram *program, const char *name)
{
    for (const CliCommand *const *command = program->commands; *command; command++)
        if (text_equal((*command)->name, name))
            return *command;
    return NULL;
}

/* Writes the answer if the words ask about the program and not for any work. */
static bool describe(const CliProgram *program, const CliCommand *named, char **words, Buf *out)
{
    if (!named && text_equal(words[0], "--version")) {
        buf_printf(out, "%s %s\n", program->name, ANEFLEET_VERSION);
        return true;
    }
    if (!named && text_equal(words[0], "--man")) {
        cli_help_manual(program, out);
        return true;
    }
    if (!named && text_equal(words[0], "--completions"))
        return cli_help_completions(program, words[1], out);
    if (!named && text_equal(words[0], "help")) {
        cli_help(program, find_command(program, words[1]), out);
        return true;
    }
    for (; *words && !text_equal(*words, "--"); words++) {
        if (is_help(*words)) {
            cli_help(program, named, out);
            return true;
        }
    }
    return false;
}

static CliStatus dispatch(const CliProgram *program, const CliCommand *named, char **argv,
                          Error *err)
{
    const CliCommand *command = named ? named : program->default_command;
    char **words = argv + (named ? 2 : 1);
    CliArgs args = {.program = argv[0]};
    Buf answer = buf_new(MIB);

    if (describe(program, named, words, &answer)) {
        const bool printed = file_print(stdout, &answer, err);
        buf_free(&answer);
        return cli_status(printed);
    }
    if (!named && words[0] && words[0][0] != '-')
        return cli_status(error_set(err, ERROR_USAGE, "there is no command \"%s\"", words[0]));
    if (!command)
        return cli_status(error_set(err, ERROR_USAGE, "name a command"));
    return parse(command, words, &args, err) ? command->run(&args, err) : CLI_USAGE;
}

CliStatus cli_main(const CliProgram *program, int argc, char **argv)
{
    Error err = {0};

    if (argc < 1 || sodium_init() < 0)
        return CLI_FAILED;
    /* A closed pipe or a file size limit is then an error to report, not a sudden death. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);

    const CliCommand *named = find_command(program, argv[1]);
    CliStatus status = dispatch(program, named, argv, &err);
    if (status == CLI_DONE || status == CLI_FINDING) {
        if (fflush(stdout) == 0 && !ferror(stdout))
            return status;
        status = cli_status(error_errno(&err, "unwritable", "cannot write the output"));
    }
    if (err.message[0])
        console_say("%s: %s\n", program->name, err.message);
    if (status != CLI_USAGE && !error_is(&err, ERROR_USAGE))
        return status;
    fprintf(stderr, "Try `%s %s%s--help`.\n", program->name, named ? named->name : "",
            named ? " " : "");
    return CLI_USAGE;
}

bool cli_uint(const CliArgs *args, int option, uint32_t min, uint32_t max, uint32_t *value,
              Error *err)
{
    const char *text = args->values[option];
    uint64_t number;

    if (!text)
        return true;
    if (!text_to_uint(text, max, &number) || number < min)
        return error_set(err, ERROR_USAGE,
                         "--%s takes a whole number from %" PRIu32 " to %" PRIu32 ", not \"%s\"",
                         args->options[option].name, min, max, text);
    *value = (uint32_t)number;
    return true;
}

bool cli_choice(const CliArgs *args, int option, int *choice, Error *err)
{
    const CliOption *declared = &args->options[option];
    const char *text = args->values[option], *candidate = declared->value;

    if (!text)
        return true;
    for (int index = 0; *candidate; index++) {
        const size_t length = strcspn(candidate, "|");
        if (strlen(text) == length && memcmp(text, candidate, length) == 0) {
            *choice = index;
            return true;
        }
        candidate += length + (candidate[length] == '|');
    }
    return error_set(err, ERROR_USAGE, "--%s takes one of %s, not \"%s\"", declared->name,
                     declared->value, text);
}

bool cli_require(const CliArgs *args, int option, Error *err)
{
    const CliOption *declared = &args->options[option];

    return args->values[option] ||
           error_set(err, ERROR_USAGE, "--%s %s is required", declared->name, declared->value);
}
