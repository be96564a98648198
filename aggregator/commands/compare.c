#include <stdio.h>

#include "aggregator/commands/all.h"
#include "aggregator/commands/sources.h"
#include "aggregator/render/report.h"
#include "common/base/file.h"

enum { OPTION_FORMAT = SOURCES_OPTION_COUNT, OPTION_FROM, OPTION_TO, OPTION_BY_BUILD, OPTION_FAIL };

static const CliOption options[] = {
    SOURCES_OPTIONS,
    {"format", REPORT_FORMATS, "how to print it; text by default"},
    {"from", "OS", "the earlier macOS: a version, a build or VERSION/BUILD"},
    {"to", "OS", "the later macOS"},
    {"by-build", NULL, "compare consecutive builds instead of consecutive versions"},
    {"fail-on-regression", NULL, "exit with 3 if a regression is confirmed"},
    {0},
};

static bool read_request(const CliArgs *args, CompareRequest *request, Error *err)
{
    const char *from = args->values[OPTION_FROM], *to = args->values[OPTION_TO];

    *request = (CompareRequest){.chosen = from || to, .by_build = args->values[OPTION_BY_BUILD]};
    if (!request->chosen)
        return true;
    if (!from || !to || request->by_build)
        return error_set(err, ERROR_USAGE, "--from and --to go together, and without --by-build");
    if (!sources_parse_os("from", from, &request->from, err) ||
        !sources_parse_os("to", to, &request->to, err))
        return false;
    return compare_has_two_ends(request) ||
           error_set(err, ERROR_USAGE, "--from and --to are both %s", from);
}

/* Otherwise a mistyped version would pass for "no regression". */
static void note_if_unseen(const Table *table, const MacOS *os, const char *typed)
{
    for (size_t i = 0; i < table->rows.count; i++)
        if (compare_is_on(&table->rows.items[i], os))
            return;
    fprintf(stderr, "Note: no result is from exactly %s; `table --by-os` lists those there are.\n",
            typed);
}

static bool has_regression(const Comparison *comparison)
{
    for (size_t i = 0; i < comparison->cells.count; i++)
        if (comparison->cells.items[i].change == CHANGE_REGRESSED &&
            comparison->cells.items[i].evidence == EVIDENCE_CONFIRMED)
            return true;
    return false;
}

static CliStatus run(const CliArgs *args, Error *err)
{
    Buf out = buf_new(REPORT_MAX_BYTES);
    Sources sources = {0};
    Comparison comparison = {0};
    CompareRequest request;
    int format = FORMAT_TEXT;

    bool ok = cli_choice(args, OPTION_FORMAT, &format, err) && read_request(args, &request, err) &&
              sources_open(&sources, args, err) &&
              compare_build(&comparison, &sources.table, &request, err);
    if (ok && request.chosen) {
        note_if_unseen(&sources.table, &request.from, args->values[OPTION_FROM]);
        note_if_unseen(&sources.table, &request.to, args->values[OPTION_TO]);
    }
    if (ok) {
        report_comparison(&sources.table, &comparison, (Format)format, &out);
        ok = file_print(stdout, &out, err);
    }
    const bool finding = ok && args->values[OPTION_FAIL] && has_regression(&comparison);
    compare_free(&comparison);
    sources_close(&sources);
    buf_free(&out);
    return finding ? CLI_FINDING : cli_status(ok);
}

const CliCommand command_compare = {
    .name = "compare",
    .operands = "[PATH..]",
    .summary = "say what macOS updates changed",
    .description = "Compares like runs across macOS updates, by default each chip's consecutive "
                   "versions. A change is confirmed only by machines that ran on both sides.",
    .options = options,
    .run = run,
};
