#include "agent/commands/all.h"

static const CliCommand *const commands[] = {
    &command_run,       &command_doctor,
    &command_show,      &command_upload,
    &command_withdraw,  &command_watch,
    &command_check,     &command_fix,
    &command_time,      &command_energy,
    &command_uninstall, &command_watch_job,
    &command_worker,    NULL,
};

static const CliOption environment[] = {
    {"ANEFLEET_HOME", "DIR", "where the key and the saved bundles are kept"},
    {"ANEFLEET_SERVER", "URL", "the aggregator to use when there is no --server"},
    {"ANEFLEET_REPOSITORY", "URL", "the repository to use when there is no --repository"},
    {"NO_COLOR", "1", "print no colours"},
    {"ANEFLEET_TIMEOUT_S", "N", "the time limit of one request; 60 by default"},
    {"ANEFLEET_RETRY_MS", "N", "the first pause between attempts to send; 1000 by default"},
    {"ANEFLEET_WATCHDOG_MS", "N", "how long a worker may be silent; 45000 by default"},
    {"CURL_CA_BUNDLE", "FILE", "the certificates to trust; SSL_CERT_FILE also works"},
    {0},
};

static const CliProgram program = {
    .name = "anefleet-agent",
    .summary = "measure the Apple Neural Engine's weight-streaming notch on this Mac",
    .commands = commands,
    .default_command = &command_run,
    .environment = environment,
};

int main(int argc, char **argv)
{
    return (int)cli_main(&program, argc, argv);
}
