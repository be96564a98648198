#include <string.h>

#include "aggregator/commands/all.h"
#include "aggregator/commands/public_url.h"
#include "aggregator/commands/sources.h"
#include "aggregator/repository/replies.h"
#include "common/base/file.h"

enum {
    OPTION_ALLOW_SIMULATED,
    OPTION_FAIL_ON_REFUSAL,
    OPTION_REPLIES,
    OPTION_PUBLIC_URL,
    OPTION_NEWEST_AGENT,
};
enum { REPLIES_MODE = 0644 };

static const CliOption options[] = {
    [OPTION_ALLOW_SIMULATED] = {"allow-simulated", NULL, "accept runs from the virtual Mac"},
    [OPTION_FAIL_ON_REFUSAL] = {"fail-on-refusal", NULL, "exit with 3 if any file is refused"},
    [OPTION_REPLIES] = {"replies", "FILE", "write an answer to each submission there, as JSON"},
    [OPTION_PUBLIC_URL] = {"public-url", "URL", "the site, for the answers' links"},
    [OPTION_NEWEST_AGENT] = {"newest-agent", "VERSION", "the release that the site installs"},
    {0},
};

static void report_refusals(const Arrivals *arrivals)
{
    for (size_t i = 0; i < arrivals->list.count; i++)
        if (arrivals->list.items[i].refusal)
            sources_report_refusal(arrivals->list.items[i].path, arrivals->list.items[i].refusal,
                                   NULL);
}

static bool write_replies(const ResultsFolder *results, const ReplySettings *settings,
                          const char *path, Error *err)
{
    Buf json = buf_new(REPORT_MAX_BYTES);

    const bool ok = replies_write(results, settings, &json, err) &&
                    file_replace(path, &json, REPLIES_MODE, err);
    buf_free(&json);
    return ok;
}

static void summarise(const ResultsFolder *results, bool had_submissions)
{
    const IntakeCounts *counts = &results->counts;

    report_refusals(&results->own);
    report_refusals(&results->submitted);
    if (had_submissions)
        printf("%zu added, %zu already held, %zu withdrawn before, %zu refused.\n", counts->added,
               counts->already_held, counts->withdrawn, counts->refused);
    printf("%s is up to date%s.\n", results->path,
           results->table.fleet.simulated ? ", and has SIMULATED runs" : "");
}

static CliStatus run(const CliArgs *args, Error *err)
{
    const char *const *values = args->values;
    const char *newest = values[OPTION_NEWEST_AGENT];
    ResultsFolder results = {0};
    PublicUrl url;
    const ReplySettings settings = {values[OPTION_PUBLIC_URL] ? url.text : NULL, newest};

    if (args->operand_count == 0)
        return cli_status(error_set(err, ERROR_USAGE, "give the FOLDER, such as results"));
    if (newest && (!*newest || newest[strspn(newest, "0123456789.")]))
        return cli_status(error_set(
            err, ERROR_USAGE, "--newest-agent takes a version such as 0.2.0, not \"%s\"", newest));

    const bool ok =
        (!settings.public_url || public_url_parse(values[OPTION_PUBLIC_URL], &url, err)) &&
        results_folder_open(&results, args->operands[0], args->operands + 1,
                            args->operand_count - 1, values[OPTION_ALLOW_SIMULATED], err) &&
        results_folder_write(&results, err) &&
        (!values[OPTION_REPLIES] ||
         write_replies(&results, &settings, values[OPTION_REPLIES], err));
    const bool refused = results.own.refused + results.submitted.refused > 0;
    if (ok)
        summarise(&results, args->operand_count > 1);
    results_folder_close(&results);
    return ok && refused && values[OPTION_FAIL_ON_REFUSAL] ? CLI_FINDING : cli_status(ok);
}

const CliCommand command_refresh = {
    .name = "refresh",
    .operands = "FOLDER [PATH..]",
    .summary = "take submissions into results/, and regenerate its table",
    .description = "Adds the bundles and withdrawals under the PATHs, as files or as armour, to "
                   "FOLDER. It files each under its id, removes withdrawn runs, and writes "
                   "TABLE.md, table.json and chart.svg. It changes nothing else there. A bad file "
                   "is named, and the rest are taken.",
    .options = options,
    .run = run,
};
