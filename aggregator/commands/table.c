#include "aggregator/commands/all.h"
#include "aggregator/commands/sources.h"
#include "aggregator/render/report.h"

enum { OPTION_FORMAT = SOURCES_OPTION_COUNT, OPTION_BY_OS };

static const CliOption options[] = {
    SOURCES_OPTIONS,
    {"format", REPORT_FORMATS, "how to print it; text by default"},
    {"by-os", NULL, "show chip against macOS version, with each build's failed runs"},
    {0},
};

static CliStatus run(const CliArgs *args, Error *err)
{
    const ReportKind kind = args->values[OPTION_BY_OS] ? REPORT_TABLE_BY_OS : REPORT_TABLE;

    return cli_status(sources_print(args, kind, OPTION_FORMAT, err));
}

const CliCommand command_table = {
    .name = "table",
    .operands = "[PATH..]",
    .summary = "print the cross-chip table",
    .description = "Prints the cross-chip table of the store and the PATHs together. A PATH is a "
                   "bundle, a file of the profiler, or a folder of them. A bad file is listed and "
                   "stops nothing. The store is not changed.",
    .options = options,
    .run = run,
};
