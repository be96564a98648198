#include "agent/commands/all.h"

#include "agent/fix/report.h"
#include "common/base/console.h"

#define MAX_OUTPUT (256 * MIB)

enum { OPTION_OUT, OPTION_PARTS, OPTION_JSON };

static const CliOption options[] = {
    [OPTION_OUT] = {"out", "DIR", "the new .mlmodelc, which must not exist yet"},
    [OPTION_PARTS] = {"parts", "N", "for experiments: split every layer in N, notch or not"},
    [OPTION_JSON] = {"json", NULL, "print JSON"},
    {0},
};

static bool read_options(const CliArgs *args, Path *input, Path *output, uint32_t *forced,
                         Error *err)
{
    if (args->operand_count != 1)
        return error_set(err, ERROR_USAGE, "give one .mlmodelc or .mlpackage, and --out");
    return cli_require(args, OPTION_OUT, err) &&
           cli_uint(args, OPTION_PARTS, 2, CONV_MAX_PARTS, forced, err) &&
           path_trim(input, args->operands[0], err) &&
           path_trim(output, args->values[OPTION_OUT], err);
}

static bool report(const CliArgs *args, const FixRun *run, Error *err)
{
    const bool json = args->values[OPTION_JSON];
    Buf out = buf_new(MAX_OUTPUT);

    if (json)
        fix_report_add_json(run, &out);
    else
        fix_report_add_text(run, args->program, console_is_terminal(stdout), &out);

    const bool ok = json ? file_print(stdout, &out, err) : console_print(stdout, &out, err);
    buf_free(&out);
    return ok;
}

static CliStatus run_fix(const CliArgs *args, Error *err)
{
    Path input, output;
    FixRun run = {.input = input.text, .output = output.text};

    const bool ok = read_options(args, &input, &output, &run.forced, err) && fix_run(&run, err) &&
                    report(args, &run, err);
    fix_free(&run);
    return cli_status(ok);
}

const CliCommand command_fix = {
    .name = "fix",
    .operands = "MODEL",
    .summary = "copy a Core ML model, split off the notch (experimental)",
    .description =
        "Splits each affected conv, linear and matmul of an .mlmodelc along its output channels, "
        "and joins the parts again, so that the copy computes the same. The original is only read. "
        "It works on any system; only an .mlpackage needs a Mac, which compiles it first. "
        "Experimental: no Mac is known to have run it yet.",
    .options = options,
    .run = run_fix,
};
