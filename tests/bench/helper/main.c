/* The parts of the benchmarks that have to be fast. tests/bench/main.py runs them. */
#include <sodium.h>

#include "tests/bench/helper/commands.h"

int main(int argc, char **argv)
{
    static const CliCommand *const commands[] = {&command_fleet, &command_bare_ingest,
                                                 &command_upload, &command_bare_evaluate, NULL};
    static const CliProgram program = {
        .name = "bench-helper",
        .summary = "fleets, baselines and load for anefleet's benchmarks",
        .commands = commands,
    };

    return sodium_init() < 0 ? CLI_FAILED : (int)cli_main(&program, argc, argv);
}
