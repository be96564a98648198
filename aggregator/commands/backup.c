#include "aggregator/commands/all.h"
#include "aggregator/store/store.h"

enum { OPTION_DB, OPTION_OUT };

static const CliOption options[] = {
    {"db", "FILE", "the SQLite store"},
    {"out", "FILE", "the copy to make; it must not exist"},
    {0},
};

static CliStatus run(const CliArgs *args, Error *err)
{
    if (!cli_require(args, OPTION_DB, err) || !cli_require(args, OPTION_OUT, err))
        return CLI_USAGE;
    Store *store = store_open(args->values[OPTION_DB], STORE_READ_ONLY, err);
    const bool ok = store && store_backup(store, args->values[OPTION_OUT], err);
    store_close(store);
    return cli_status(ok);
}

const CliCommand command_backup = {
    .name = "backup",
    .summary = "copy a store, safely even while it is served",
    .description = "Copies the store into one new file. It is safe while the store is being "
                   "served, which a plain copy is not.",
    .options = options,
    .run = run,
};
