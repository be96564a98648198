/* The aggregator's commands, one file each. */
#ifndef ANEFLEET_AGGREGATOR_COMMANDS_ALL_H
#define ANEFLEET_AGGREGATOR_COMMANDS_ALL_H

#include "common/base/cli.h"

extern const CliCommand command_table;
extern const CliCommand command_compare;
extern const CliCommand command_wanted;
extern const CliCommand command_explain;
extern const CliCommand command_refresh;
extern const CliCommand command_runs;
extern const CliCommand command_failures;
extern const CliCommand command_ingest;
extern const CliCommand command_verify;
extern const CliCommand command_moderate;
extern const CliCommand command_export;
extern const CliCommand command_backup;
extern const CliCommand command_serve;
extern const CliCommand command_site;

#endif
