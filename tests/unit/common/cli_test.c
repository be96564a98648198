/* Abbreviated options. The end-to-end tests have the rest of the command line. */
#include "common/base/cli.h"

#include <criterion/criterion.h>
#include <criterion/redirect.h>

#include "common/base/label.h"
#include "tests/unit/support/expect.h"

static const CliOption options[] = {
    {"format", NULL, ""}, {"from", NULL, ""},   {"output", NULL, ""}, /* released */
    {"only", NULL, ""},   {"online", NULL, ""}, {"out", NULL, ""},    {0},
};

/* Criterion gives each test a process of its own. */
static const char *given;

static CliStatus note_option(const CliArgs *args, Error *err)
{
    (void)err;
    for (size_t i = 0; options[i].name; i++)
        if (args->values[i])
            given = options[i].name;
    return CLI_DONE;
}

/* NULL if it is refused. */
static const char *meaning_of(const char *option, int newer_options)
{
    const CliCommand command = {
        .name = "list", .options = options, .newer_options = newer_options, .run = note_option};
    const CliProgram program = {.name = "test",
                                .commands = (const CliCommand *const[]){&command, NULL}};
    char name[] = "test", verb[] = "list";
    Label word = label_format("%s", option);

    given = NULL;
    const CliStatus status = cli_main(&program, 3, (char *[]){name, verb, word.text, NULL});
    cr_expect(status == (given ? CLI_DONE : CLI_USAGE), "%s", option);
    return given;
}

Test(cli, a_prefix_must_be_unique_or_a_whole_name, .init = cr_redirect_stderr)
{
    expect_text(meaning_of("--fo", 0), "format");
    expect_text(meaning_of("--out", 0), "out");
    expect_text(meaning_of("--o", 0), NULL);
    expect_text(meaning_of("--outputs", 0), NULL);
}

Test(cli, newer_options_leave_a_prefix_its_meaning, .init = cr_redirect_stderr)
{
    expect_text(meaning_of("--o", 3), "output");
    expect_text(meaning_of("--ou", 3), "output");
    expect_text(meaning_of("--out", 3), "out");
    expect_text(meaning_of("--onli", 3), "online");
    expect_text(meaning_of("--on", 3), NULL);
    expect_text(meaning_of("--f", 3), NULL);
}
