/* The subcommands, each defined in the file of its name. */
#ifndef BERTH_CLI_COMMANDS_H
#define BERTH_CLI_COMMANDS_H

#include "command.h"

extern const struct command command_schedule;
extern const struct command command_policy_show;

#endif
