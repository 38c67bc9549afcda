/* The subcommands, each defined in the file of its name. */
#ifndef BERTH_CLI_COMMANDS_H
#define BERTH_CLI_COMMANDS_H

#include "command.h"

/* All of them, in the order in which --help lists them. Ends with NULL. */
extern const struct command *const commands[];

extern const struct command command_schedule;
extern const struct command command_check;
extern const struct command command_explain;
extern const struct command command_queues;
extern const struct command command_simulate;
extern const struct command command_journal_export;
extern const struct command command_journal_import;
extern const struct command command_policy_show;
extern const struct command command_up;
extern const struct command command_broker;
extern const struct command command_worker;
extern const struct command command_bridge;
extern const struct command command_publish;
extern const struct command command_watch;
extern const struct command command_status;
extern const struct command command_replay;
extern const struct command command_quota_apply;
extern const struct command command_quota_show;
extern const struct command command_quota_repair;
extern const struct command command_pool_forget;
extern const struct command command_quota_alloc;
extern const struct command command_quota_release;

#endif
