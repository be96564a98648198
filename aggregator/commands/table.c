#include "aggregator/commands/all.h"
#include "aggregator/commands/sources.h"
#include "aggregator/render/report.h"

enum {
    OPTION_FORMAT = SOURCES_OPTION_COUNT,
    OPTION_BY_OS,
    OPTION_BRIEF,
    OPTION_GROUP,
    OPTION_ONLY
};

static const CliOption options[] = {
    SOURCES_OPTIONS,
    SOURCES_FORMAT_OPTION,
    {"by-os", NULL, "show chip against macOS version, with each build's failed runs"},
    {"brief", NULL, "show one line a chip, to paste into a README or a gist"},
    {"group", GROUP_BY_NAMES, "with --by-os: show classes of chips, with their bandwidths"},
    SOURCES_ONLY_OPTION,
    {0},
};

static bool read_request(const CliArgs *args, ReportRequest *request, Error *err)
{
    const bool by_os = args->values[OPTION_BY_OS] || args->values[OPTION_GROUP];
    int group = 0;

    if (by_os && args->values[OPTION_BRIEF])
        return error_set(err, ERROR_USAGE, "--brief goes without --by-os and --group");
    if (!cli_choice(args, OPTION_GROUP, &group, err))
        return false;
    request->group_by = (GroupBy)group;
    request->kind = args->values[OPTION_GROUP]   ? REPORT_GROUPS
                    : args->values[OPTION_BRIEF] ? REPORT_BRIEF
                    : by_os                      ? REPORT_TABLE_BY_OS
                                                 : REPORT_TABLE;
    return true;
}

static CliStatus run(const CliArgs *args, Error *err)
{
    ReportRequest request = {0};
    Filter filter;

    return cli_status(read_request(args, &request, err) &&
                      sources_read_filter(args, OPTION_ONLY, &filter, &request.only, err) &&
                      sources_print(args, request, OPTION_FORMAT, err));
}

const CliCommand command_table = {
    .name = "table",
    .operands = "[PATH..]",
    .summary = "print the cross-chip table",
    .description = "Prints the cross-chip table of the store and the PATHs together. A PATH is a "
                   "bundle, a file of the profiler, or a folder of them. A bad file is listed and "
                   "stops nothing. The store is not changed.",
    .options = options,
    .newer_options = OPTION_BRIEF,
    .run = run,
};
