#ifndef ANEFLEET_TESTS_BENCH_HELPER_COMMANDS_H
#define ANEFLEET_TESTS_BENCH_HELPER_COMMANDS_H

#include "common/base/cli.h"

extern const CliCommand command_fleet, command_bare_ingest, command_upload, command_bare_evaluate;

#endif
