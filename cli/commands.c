#include "commands.h"

const struct command *const commands[] = {
    &command_schedule,     &command_check,       &command_explain,
    &command_queues,       &command_simulate,    &command_up,
    &command_publish,      &command_watch,       &command_status,
    &command_replay,       &command_quota_apply, &command_quota_show,
    &command_quota_repair, &command_quota_alloc, &command_quota_release,
    &command_pool_forget,  &command_broker,      &command_worker,
    &command_bridge,       &command_policy_show, NULL,
};
