/* The agent's commands, one file each. */
#ifndef ANEFLEET_AGENT_COMMANDS_ALL_H
#define ANEFLEET_AGENT_COMMANDS_ALL_H

#include "common/base/cli.h"

extern const CliCommand command_check;
extern const CliCommand command_doctor;
extern const CliCommand command_energy;
extern const CliCommand command_fix;
extern const CliCommand command_run;
extern const CliCommand command_show;
extern const CliCommand command_time;
extern const CliCommand command_uninstall;
extern const CliCommand command_upload;
extern const CliCommand command_withdraw;
extern const CliCommand command_watch;
extern const CliCommand command_watch_job; /* what launchd starts */
extern const CliCommand command_worker;

#endif
