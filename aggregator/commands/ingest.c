#include <stdio.h>

#include "aggregator/commands/all.h"
#include "aggregator/commands/sources.h"

static const CliOption options[] = {SOURCES_OPTIONS, {0}};

static CliStatus run(const CliArgs *args, Error *err)
{
    IntakeCounts counts;

    if (!cli_require(args, SOURCES_DB, err) || !sources_check(args, err))
        return CLI_USAGE;
    if (args->operand_count == 0)
        return cli_status(error_set(err, ERROR_USAGE, "give a PATH to take in"));

    Store *store = store_open(args->values[SOURCES_DB], STORE_MAY_CREATE, err);
    const bool ok = store && sources_take_in(store, args, false, &counts, err);
    store_close(store);
    if (ok)
        printf("%zu added, %zu already held, %zu withdrawn, %zu refused, %zu other files passed "
               "over%s\n",
               counts.added, counts.already_held, counts.withdrawn, counts.refused, counts.ignored,
               args->values[SOURCES_ALLOW_SIMULATED] ? " (simulated runs allowed)" : "");
    return cli_status(ok && counts.refused == 0);
}

const CliCommand command_ingest = {
    .name = "ingest",
    .operands = "PATH..",
    .summary = "add files and folders to a store",
    .description = "Adds bundles, withdrawals, files of the profiler, published figures and the "
                   "moderation log to the store, which is made if need be. A bad file is named, "
                   "the rest are added, and the exit status is 1.",
    .options = options,
    .run = run,
};
