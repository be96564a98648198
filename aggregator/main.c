#include "aggregator/commands/all.h"

static const CliCommand *const commands[] = {
    &command_table,    &command_compare, &command_wanted, &command_explain,  &command_runs,
    &command_failures, &command_ingest,  &command_verify, &command_moderate, &command_export,
    &command_refresh,  &command_backup,  &command_serve,  &command_site,     NULL,
};

static const CliProgram program = {
    .name = "anefleet-aggregator",
    .summary = "merge anefleet results into the cross-chip table",
    .commands = commands,
};

int main(int argc, char **argv)
{
    return (int)cli_main(&program, argc, argv);
}
