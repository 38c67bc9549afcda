/* Volcano's volcano-scheduler.conf. As in Volcano, an unknown key is passed over, and a known one
 * with a value of the wrong shape refuses the file. */
#include "base/text.h"
#include "policy/tiered.h"

static int read_configurations(const struct config *config, struct policy *policy,
                               struct berth_error *err)
{
    const struct value *list = value_get(config->root, "configurations");

    TRY(tiered_expect_maps(config, list, err));

    /* Backwards, so that the first entry for an action is the one that stays. */
    for (uint32_t i = list != NULL ? list->count : 0; i-- > 0;) {
        struct policy_entry entry;

        TRY(tiered_read_entry(config, &list->items[i], &entry, err));
        VECTOR_EACH (action, &policy->actions) {
            if (text_equal(action->name, entry.name))
                action->arguments = entry.arguments;
        }
    }
    return BERTH_OK;
}

static int refuse_two_hierarchies(const struct policy_entries *tier, struct berth_error *err)
{
    const struct policy_entry *proportion = policy_entries_find(tier, "proportion");

    VECTOR_EACH (plugin, tier) {
        if (proportion != NULL && text_equal(plugin->name, "drf") &&
            switch_is_on(plugin->switches, SWITCH_HIERARCHY))
            return error_set(err, BERTH_INVALID_ARGUMENT,
                             "%s:%u: drf with enableHierarchy cannot be in one tier with "
                             "proportion (line %u)",
                             plugin->file, plugin->line, proportion->line);
    }
    return BERTH_OK;
}

static void set_aside_gang_actions(struct arena *arena, struct policy *policy)
{
    struct policy_entries kept = {0};

    VECTOR_EACH (action, &policy->actions) {
        const bool is_skipped =
            text_equal(action->name, "gangpreempt") || text_equal(action->name, "gangreclaim");

        VECTOR_PUSH(arena, is_skipped ? &policy->skipped_actions : &kept, *action);
    }
    policy->actions = kept;

    struct text names = {.arena = arena};
    VECTOR_EACH (action, &policy->skipped_actions)
        text_printf(&names, "%s%s", names.length > 0 ? ", " : "", action->name);
    if (names.length > 0)
        config_warn(arena, policy, "ActionIgnored",
                    arena_printf(arena, "actions that berth does not have are skipped: %s",
                                 text_string(&names)));
}

int config_finish_volcano(struct arena *arena, struct policy *policy, struct berth_error *err)
{
    VECTOR_EACH (tier, &policy->tiers)
        TRY(refuse_two_hierarchies(tier, err));
    set_aside_gang_actions(arena, policy);
    return BERTH_OK;
}

static int load(const struct config *config, const char *profile, struct policy *policy,
                struct berth_error *err)
{
    TRY(config_load_base(config, &config_kind_volcano, profile, policy, err));
    TRY(config_expect(config, config->root, VALUE_MAP, err));
    TRY(tiered_read_actions(config, policy, err));
    TRY(read_configurations(config, policy, err));
    TRY(tiered_read_tiers(config, true, policy, err));
    TRY(config_read_metrics(config, policy, err));
    policy->document = config->root;
    return config_finish_volcano(config->arena, policy, err);
}

static const char *const own_names[] = {
    "configurations", "metrics",  "enqueue",   "backfill", "shuffle", "gang", "conformance", "drf",
    "overcommit",     "capacity", "nodeorder", "binpack",  "sla",     "tdm",  "usage",       NULL,
};

const struct config_kind config_kind_volcano = {
    .title = "Volcano's configuration",
    .dialect = "volcano",
    .config_map_key = "volcano-scheduler.conf",
    .own_names = own_names,
    .load = load,
};
