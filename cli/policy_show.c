#include <stdio.h>

#include "base/text.h"
#include "commands.h"
#include "inputs.h"
#include "policy/profiles.h"
#include "policy_text.h"
#include "table.h"

static void list_profiles(struct arena *arena)
{
    struct table *table = table_create(arena, (const char *const[]){"PROFILE", "DECIDES", NULL});

    for (const struct profile *profile = profiles; profile->name != NULL; profile++) {
        table_cell(table, COLOUR_NONE, "%s", profile->name);
        table_cell(table, COLOUR_NONE, "%s", profile->summary);
    }
    table_print(table);
    say("name one to see it in full: berth policy show %s", profiles[0].name);
}

static int run(const struct invocation *call, struct berth_error *err)
{
    pb_policy *source;
    TRY(inputs_read_policy(call, &source, err));

    if (call->operand_count > 1)
        return error_set(err, BERTH_INVALID_ARGUMENT, "name one profile, not %zu",
                         call->operand_count);
    if (call->operand_count == 1)
        source->profile = call->operands[0];
    if (source->profile[0] == '\0' && source->config[0] == '\0') {
        list_profiles(call->arena);
        return BERTH_OK;
    }

    const struct policy *policy;
    TRY(policy_load(call->arena, source, flag_text(call, &flag_config), "", &policy, err));
    fputs(policy_to_text(call->arena, policy), stdout);
    return BERTH_OK;
}

const struct command command_policy_show = {
    .name = "policy show",
    .operands = "[PROFILE]",
    .summary = "print a policy in full, or list the profiles",
    .description = "Prints the actions and plugins that a profile and a configuration come to,\n"
                   "with every default filled in, as a file that can be edited and given to\n"
                   "--config. With neither, lists the built-in profiles.",
    .example = "berth policy show kueue > policy.yaml",
    .flags = (const struct flag *const[]){POLICY_FLAGS, NULL},
    .run = run,
};
