#include "aggregator/commands/all.h"
#include "aggregator/commands/sources.h"

enum {
    OPTION_FORMAT = SOURCES_OPTION_COUNT,
    OPTION_ONLY,
    OPTION_KEY,
    OPTION_AGENT,
    OPTION_STANDING,
    OPTION_SOURCE,
};

static const CliOption options[] = {
    SOURCES_OPTIONS,
    SOURCES_FORMAT_OPTION,
    SOURCES_ONLY_OPTION,
    {"key", "KEY", "show only this key's runs: \"ssh-ed25519 AAAA..\""},
    {"agent", "VERSION", "show only the runs of this version of the agent"},
    {"standing", STANDING_NAMES, "show only the runs with this standing"},
    {"source", "reviewed|open|legacy", "show only the runs of this source"},
    {0},
};

static CliStatus run(const CliArgs *args, Error *err)
{
    const char *key_text = args->values[OPTION_KEY];
    int standing = 0, source = 0;
    const Filter *only;
    Filter filter;
    PublicKey key;

    if (key_text && !signature_key_parse(key_text, &key))
        return cli_status(
            error_set(err, ERROR_USAGE,
                      "--key takes a key in quotes, \"ssh-ed25519 AAAA..\", not \"%s\"", key_text));
    if (!cli_choice(args, OPTION_STANDING, &standing, err) ||
        !cli_choice(args, OPTION_SOURCE, &source, err) ||
        !sources_read_filter(args, OPTION_ONLY, &filter, &only, err))
        return CLI_USAGE;

    const RunFilter runs = {
        .only = only,
        .key = key_text ? &key : NULL,
        .agent = args->values[OPTION_AGENT],
        .standing = args->values[OPTION_STANDING] ? &(Standing){(Standing)standing} : NULL,
        .source = args->values[OPTION_SOURCE] ? &(Source){(Source)source} : NULL,
    };
    return cli_status(sources_print(args, (ReportRequest){REPORT_RUNS, .only = only, .runs = runs},
                                    OPTION_FORMAT, err));
}

const CliCommand command_runs = {
    .name = "runs",
    .operands = "[PATH..]",
    .summary = "list the runs, with their ids",
    .description = "Lists the runs of the store and the PATHs, the newest first. To choose by chip "
                   "or macOS, use --only. `explain` and `moderate` take the ids.",
    .options = options,
    .run = run,
};
