/* Volcano's volcano-scheduler.conf. As in Volcano, an unknown key is passed over, and a known one
 * with a value of the wrong shape refuses the file. */
#include "base/text.h"
#include "policy/config.h"

static const char blanks[] = " \t\r\n";

static const char *trimmed(struct arena *arena, const char *start, size_t length)
{
    const char *end = start + length;

    while (start < end && strchr(blanks, *start) != NULL)
        start++;
    while (start < end && strchr(blanks, end[-1]) != NULL)
        end--;
    return arena_printf(arena, "%.*s", (int)(end - start), start);
}

/* Passes a list, which may be NULL, of maps and nulls. */
static int expect_maps(const struct config *config, const struct value *list,
                       struct berth_error *err)
{
    TRY(config_expect(config, list, VALUE_LIST, err));
    for (uint32_t i = 0; list != NULL && i < list->count; i++) {
        const struct value *item = &list->items[i];

        if (item->kind != VALUE_NULL)
            TRY(config_expect(config, item, VALUE_MAP, err));
    }
    return BERTH_OK;
}

/* An entry of `plugins` or of `configurations`. Its name is empty if it has none. */
static int read_entry(const struct config *config, const struct value *map,
                      struct policy_entry *entry, struct berth_error *err)
{
    const struct value *name = value_get(map, "name");

    TRY(config_expect(config, name, VALUE_SCALAR, err));
    *entry = (struct policy_entry){
        .name = name != NULL ? name->text : "",
        .arguments = value_get(map, "arguments"),
        .file = config->file,
        .line = map->line,
    };
    return config_expect(config, entry->arguments, VALUE_MAP, err);
}

static int read_actions(const struct config *config, struct policy *policy, struct berth_error *err)
{
    const struct value *actions = value_get(config->root, "actions");
    const char *rest;

    TRY(config_require_text(config, config->root, "actions", &rest, err));
    policy->actions.count = 0;
    do {
        const size_t length = strcspn(rest, ",");
        const char *name = trimmed(config->arena, rest, length);

        if (name[0] == '\0')
            return config_fail(config, actions, err, "a name is missing beside a comma");
        VECTOR_PUSH(
            config->arena, &policy->actions,
            (struct policy_entry){.name = name, .file = config->file, .line = actions->line});
        rest += length;
    } while (*rest++ == ',');
    return BERTH_OK;
}

static int read_configurations(const struct config *config, struct policy *policy,
                               struct berth_error *err)
{
    const struct value *list = value_get(config->root, "configurations");

    TRY(expect_maps(config, list, err));

    /* Backwards, so that the first entry for an action is the one that stays. */
    for (uint32_t i = list != NULL ? list->count : 0; i-- > 0;) {
        struct policy_entry entry;

        TRY(read_entry(config, &list->items[i], &entry, err));
        VECTOR_EACH (action, &policy->actions) {
            if (text_equal(action->name, entry.name))
                action->arguments = entry.arguments;
        }
    }
    return BERTH_OK;
}

static int read_plugins(const struct config *config, const struct value *list,
                        struct policy_entries *tier, struct berth_error *err)
{
    TRY(expect_maps(config, list, err));
    for (uint32_t i = 0; list != NULL && i < list->count; i++) {
        struct policy_entry entry;

        TRY(read_entry(config, &list->items[i], &entry, err));
        TRY(config_read_switches(config, &list->items[i], &entry.switches, err));
        if (entry.name[0] != '\0')
            VECTOR_PUSH(config->arena, tier, entry);
    }
    return BERTH_OK;
}

static int read_tiers(const struct config *config, struct policy *policy, struct berth_error *err)
{
    const struct value *list = value_get(config->root, "tiers");

    policy->tiers.count = 0;
    TRY(expect_maps(config, list, err));
    for (uint32_t i = 0; list != NULL && i < list->count; i++) {
        struct policy_entries tier = {0};

        TRY(read_plugins(config, value_get(&list->items[i], "plugins"), &tier, err));
        VECTOR_PUSH(config->arena, &policy->tiers, tier);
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
    TRY(read_actions(config, policy, err));
    TRY(read_configurations(config, policy, err));
    TRY(read_tiers(config, policy, err));
    TRY(config_read_metrics(config, policy, err));
    policy->document = config->root;
    return config_finish_volcano(config->arena, policy, err);
}

const struct config_kind config_kind_volcano = {
    .title = "Volcano's configuration",
    .dialect = "volcano",
    .config_map_key = "volcano-scheduler.conf",
    .load = load,
};
