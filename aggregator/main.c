#include "aggregator/commands/all.h"

static const CliCommand *const commands[] = {
    NULL,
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
