/* berth's own Policy: the form of the profiles, and of what `berth policy show` prints. Each field
 * that a file has replaces the profile's. */
#include "base/text.h"
#include "policy/config.h"
#include "policy/profiles.h"

static int check_entry_keys(const struct config *config, const struct value *map, bool is_plugin,
                            struct berth_error *err)
{
    const char *keys[SWITCH_COUNT + 2] = {"name", "arguments"};
    size_t count = 2;

    for (enum plugin_switch which = SWITCH_FIRST; which < SWITCH_COUNT; which++)
        keys[count++] = is_plugin ? switch_name(which) : NULL;
    return config_check_keys(config, map, keys, err);
}

/* An entry is a name, or a map with a name, arguments and, for a plugin, switches. */
static int read_entry(const struct config *config, const struct value *value, bool is_plugin,
                      struct policy_entry *entry, struct berth_error *err)
{
    *entry = (struct policy_entry){.name = value->text, .file = config->file, .line = value->line};
    if (value->kind == VALUE_SCALAR)
        return BERTH_OK;

    TRY(check_entry_keys(config, value, is_plugin, err));
    TRY(config_require_text(config, value, "name", &entry->name, err));
    TRY(config_read_switches(config, value, &entry->switches, err));
    entry->arguments = value_get(value, "arguments");
    return config_expect(config, entry->arguments, VALUE_MAP, err);
}

static int read_entries(const struct config *config, const struct value *list, bool is_plugin,
                        struct policy_entries *entries, struct berth_error *err)
{
    *entries = (struct policy_entries){0};
    TRY(config_expect(config, list, VALUE_LIST, err));
    for (uint32_t i = 0; list != NULL && i < list->count; i++) {
        struct policy_entry entry;

        TRY(read_entry(config, &list->items[i], is_plugin, &entry, err));
        VECTOR_PUSH(config->arena, entries, entry);
    }
    return BERTH_OK;
}

static int read_tiers(const struct config *config, const struct value *list, struct policy *policy,
                      struct berth_error *err)
{
    policy->tiers.count = 0;
    TRY(config_expect(config, list, VALUE_LIST, err));
    for (uint32_t i = 0; i < list->count; i++) {
        struct policy_entries plugins;

        TRY(config_check_keys(config, &list->items[i], (const char *const[]){"plugins", NULL},
                              err));
        TRY(read_entries(config, value_get(&list->items[i], "plugins"), true, &plugins, err));
        VECTOR_PUSH(config->arena, &policy->tiers, plugins);
    }
    return BERTH_OK;
}

static int read_fields(const struct config *config, struct policy *policy, struct berth_error *err)
{
    static const char *const keys[] = {"apiVersion", "kind",      "metadata", "dialect", "actions",
                                       "tiers",      "resources", "metrics",  NULL};
    const struct value *version = value_get(config->root, "apiVersion");
    const struct value *actions = value_get(config->root, "actions");
    const struct value *tiers = value_get(config->root, "tiers");

    TRY(config_check_keys(config, config->root, keys, err));
    if (!text_equal(version->text, "berth/v1"))
        return config_fail(config, version, err, "this berth reads berth/v1, not %s",
                           version->text);
    if (value_get(config->root, "dialect") != NULL)
        TRY(config_require_text(config, config->root, "dialect", &policy->dialect, err));
    if (actions != NULL)
        TRY(read_entries(config, actions, false, &policy->actions, err));
    if (actions != NULL && policy->actions.count == 0)
        return config_fail(config, actions, err, "with no action nothing is decided");
    if (tiers != NULL)
        TRY(read_tiers(config, tiers, policy, err));
    TRY(config_read_metrics(config, policy, err));
    return config_read_resources(config, policy, err);
}

int config_load_profile(struct arena *arena, const char *name, struct policy *policy,
                        struct berth_error *err)
{
    const struct profile *profile = profile_find(name);

    if (profile == NULL) {
        struct text known = {.arena = arena};

        for (profile = profiles; profile->name != NULL; profile++)
            text_printf(&known, "%s%s", profile == profiles ? "" : ", ", profile->name);
        return error_set(err, BERTH_INVALID_ARGUMENT, "unknown profile \"%s\"; there are: %s", name,
                         text_string(&known));
    }

    const struct value *root;
    TRY(profile_document(profile, &root, err));
    policy->profile = profile->name;
    return read_fields(&(struct config){arena, profile->name, root}, policy, err);
}

static int load(const struct config *config, const char *profile, struct policy *policy,
                struct berth_error *err)
{
    const struct value *dialect = value_get(config->root, "dialect");
    const char *implied = profiles[0].name;

    TRY(config_expect(config, dialect, VALUE_SCALAR, err));
    if (dialect != NULL && profile_find(dialect->text) == NULL)
        return config_fail(config, dialect, err, "unknown dialect \"%s\"", dialect->text);
    if (dialect != NULL)
        implied = dialect->text;
    TRY(config_load_profile(config->arena, profile != NULL ? profile : implied, policy, err));
    TRY(read_fields(config, policy, err));
    if (text_equal(policy->dialect, config_kind_volcano.dialect))
        return config_finish_volcano(config->arena, policy, err);
    return BERTH_OK;
}

const struct config_kind config_kind_berth = {
    .api_group = "berth/",
    .kind = "Policy",
    .load = load,
};
