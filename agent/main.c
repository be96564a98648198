#include "agent/commands/all.h"

static const CliCommand *const commands[] = {
    NULL,
};

static const CliProgram program = {
    .name = "anefleet-agent",
    .summary = "measure the Apple Neural Engine's weight-streaming notch on this Mac",
    .commands = commands,
};

int main(int argc, char **argv)
{
    return (int)cli_main(&program, argc, argv);
}
