#include "aggregator/commands/all.h"
#include "aggregator/commands/sources.h"

enum { OPTION_FORMAT = SOURCES_OPTION_COUNT, OPTION_ONLY };

static const CliOption options[] = {
    SOURCES_OPTIONS,
    SOURCES_FORMAT_OPTION,
    SOURCES_ONLY_OPTION,
    {0},
};

static CliStatus run(const CliArgs *args, Error *err)
{
    ReportRequest request = {.kind = REPORT_FAILURES};
    Filter filter;

    return cli_status(sources_read_filter(args, OPTION_ONLY, &filter, &request.only, err) &&
                      sources_print(args, request, OPTION_FORMAT, err));
}

const CliCommand command_failures = {
    .name = "failures",
    .operands = "[PATH..]",
    .summary = "show what broke, by build, step and error",
    .description = "Lists each error that runs met, the newest macOS first, with the step that "
                   "failed, the chips that met it and one run to look at.",
    .options = options,
    .run = run,
};
