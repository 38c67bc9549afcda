#include "policy/tiered.h"

#include "base/text.h"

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

int tiered_expect_maps(const struct config *config, const struct value *list,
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

int tiered_read_entry(const struct config *config, const struct value *map,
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

int tiered_read_actions(const struct config *config, struct policy *policy, struct berth_error *err)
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

static int read_plugins(const struct config *config, const struct value *list, bool has_switches,
                        struct policy_entries *tier, struct berth_error *err)
{
    TRY(tiered_expect_maps(config, list, err));
    for (uint32_t i = 0; list != NULL && i < list->count; i++) {
        struct policy_entry entry;

        TRY(tiered_read_entry(config, &list->items[i], &entry, err));
        if (has_switches)
            TRY(config_read_switches(config, &list->items[i], &entry.switches, err));
        if (entry.name[0] != '\0')
            VECTOR_PUSH(config->arena, tier, entry);
    }
    return BERTH_OK;
}

int tiered_read_tiers(const struct config *config, bool has_switches, struct policy *policy,
                      struct berth_error *err)
{
    const struct value *list = value_get(config->root, "tiers");

    policy->tiers.count = 0;
    TRY(tiered_expect_maps(config, list, err));
    for (uint32_t i = 0; list != NULL && i < list->count; i++) {
        struct policy_entries tier = {0};

        TRY(read_plugins(config, value_get(&list->items[i], "plugins"), has_switches, &tier, err));
        VECTOR_PUSH(config->arena, &policy->tiers, tier);
    }
    return BERTH_OK;
}

static size_t count_if_listed(const char *const *names, const char *name)
{
    while (*names != NULL && !text_equal(*names, name))
        names++;
    return *names != NULL;
}

size_t tiered_count_names(const struct config *config, const char *const *names)
{
    const struct value *root = config->root;
    const struct value *tiers = value_get(root, "tiers");
    char *actions = arena_strdup(config->arena, value_text(root, "actions"));
    size_t count = 0;

    for (uint32_t i = 0; i < root->count; i++)
        count += count_if_listed(names, root->items[i].key);
    while (actions != NULL)
        count += count_if_listed(names, strsep(&actions, ", \t\r\n"));
    for (uint32_t t = 0; tiers != NULL && t < tiers->count; t++) {
        const struct value *plugins = value_get(&tiers->items[t], "plugins");

        for (uint32_t i = 0; plugins != NULL && i < plugins->count; i++)
            count += count_if_listed(names, value_text(&plugins->items[i], "name"));
    }
    return count;
}
