#include "aggregator/commands/all.h"
#include "aggregator/commands/sources.h"
#include "aggregator/render/report.h"
#include "common/base/file.h"

enum { OPTION_FORMAT = SOURCES_OPTION_COUNT };

static const CliOption options[] = {
    SOURCES_OPTIONS,
    {"format", REPORT_FORMATS, "how to print it; text by default"},
    {0},
};

static CliStatus run(const CliArgs *args, Error *err)
{
    Buf out = buf_new(REPORT_MAX_BYTES);
    Sources sources = {0};
    Comparison changes = {0};
    Wanted wanted = {0};
    int format = FORMAT_TEXT;

    bool ok = cli_choice(args, OPTION_FORMAT, &format, err) && sources_open(&sources, args, err) &&
              compare_build(&changes, &sources.table, &(CompareRequest){0}, err) &&
              wanted_build(&wanted, &sources.table, &changes, err);
    if (ok) {
        report_wanted(&sources.table, &wanted, (Format)format, &out);
        ok = file_print(stdout, &out, err);
    }
    vec_free(&wanted);
    compare_free(&changes);
    sources_close(&sources);
    buf_free(&out);
    return cli_status(ok);
}

const CliCommand command_wanted = {
    .name = "wanted",
    .operands = "[PATH..]",
    .summary = "list the runs that would settle something",
    .description = "Lists the chips, macOS versions and presets whose runs would settle something, "
                   "with the number of machines needed and the reason.",
    .options = options,
    .run = run,
};
