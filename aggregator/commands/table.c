#include "aggregator/commands/all.h"
#include "aggregator/commands/sources.h"
#include "aggregator/render/report.h"
#include "common/base/file.h"

enum { OPTION_FORMAT = SOURCES_OPTION_COUNT, OPTION_BY_OS };

static const CliOption options[] = {
    SOURCES_OPTIONS,
    {"format", REPORT_FORMATS, "how to print it; text by default"},
    {"by-os", NULL, "show chip against macOS version, with each build's failed runs"},
    {0},
};

static CliStatus run(const CliArgs *args, Error *err)
{
    Buf out = buf_new(REPORT_MAX_BYTES);
    Sources sources = {0};
    int format = FORMAT_TEXT;

    bool ok = cli_choice(args, OPTION_FORMAT, &format, err) && sources_open(&sources, args, err);
    if (ok) {
        (args->values[OPTION_BY_OS] ? report_table_by_os : report_table)(&sources.table,
                                                                         (Format)format, &out);
        ok = file_print(stdout, &out, err);
    }
    sources_close(&sources);
    buf_free(&out);
    return cli_status(ok);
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
