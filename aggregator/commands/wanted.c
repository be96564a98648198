#include "aggregator/commands/all.h"
#include "aggregator/commands/sources.h"
#include "aggregator/render/report.h"

enum { OPTION_FORMAT = SOURCES_OPTION_COUNT };

static const CliOption options[] = {
    SOURCES_OPTIONS,
    SOURCES_FORMAT_OPTION,
    {0},
};

static CliStatus run(const CliArgs *args, Error *err)
{
    return cli_status(
        sources_print(args, (ReportRequest){.kind = REPORT_WANTED}, OPTION_FORMAT, err));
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
