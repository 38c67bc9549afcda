/* Gödel's GodelSchedulerConfiguration, of which berth follows the choice of order. */
#include "base/text.h"
#include "policy/config.h"

static const char default_order[] = "DefaultUnitQueueSort";

static int read_order(const struct config *config, const struct value *defaults,
                      struct policy *policy, struct berth_error *err)
{
    const struct value *plugin = value_get(defaults, "unitQueueSortPlugin");
    const char *name;

    if (plugin == NULL)
        return BERTH_OK;
    TRY(config_expect(config, plugin, VALUE_MAP, err));
    TRY(config_require_text(config, plugin, "name", &name, err));
    if (!text_equal(name, default_order) && !text_equal(name, "FCFS"))
        return config_fail(config, value_get(plugin, "name"), err,
                           "unknown order \"%s\"; there are: %s, FCFS", name, default_order);

    VECTOR_EACH (tier, &policy->tiers) {
        VECTOR_EACH (entry, tier) {
            if (text_equal(entry->name, default_order))
                *entry =
                    (struct policy_entry){.name = name, .file = config->file, .line = plugin->line};
        }
    }
    return BERTH_OK;
}

static bool has_any(const struct value *map, const char *const *keys)
{
    for (; *keys != NULL; keys++) {
        if (!value_is_empty(value_get(map, *keys)))
            return true;
    }
    return false;
}

static int warn_of_unhonoured(const struct config *config, const struct value *defaults,
                              struct policy *policy, struct berth_error *err)
{
    static const char *const sub_cluster_keys[] = {"subClusterKey", "subClusterProfiles", NULL};
    static const char *const node_plugin_keys[] = {"baseKubeletPlugins", "baseNMPlugins",
                                                   "pluginConfig", NULL};
    bool blocks = false;
    bool spares = true;

    TRY(config_read_bool(config, value_get(defaults, "blockQueue"), &blocks, err));
    TRY(config_read_bool(config, value_get(defaults, "disablePreemption"), &spares, err));
    if (has_any(config->root, sub_cluster_keys))
        config_warn(config->arena, policy, "SubClustersIgnored",
                    "subClusterKey and subClusterProfiles are not honoured: all units wait in one "
                    "queue, in the order of defaultProfile");
    if (blocks)
        config_warn(config->arena, policy, "BlockQueueIgnored",
                    "blockQueue is not honoured: a unit that does not fit holds up no other");
    if (!spares)
        config_warn(config->arena, policy, "PreemptionIgnored",
                    "disablePreemption: false is not honoured: the profile godel evicts nobody");
    if (has_any(defaults, node_plugin_keys))
        config_warn(config->arena, policy, "NodePluginsIgnored",
                    "baseKubeletPlugins, baseNMPlugins and pluginConfig are not honoured: nodes "
                    "are filtered by predicates and scored by nodeorder");
    return BERTH_OK;
}

static int load(const struct config *config, const char *profile, struct policy *policy,
                struct berth_error *err)
{
    const struct value *defaults = value_get(config->root, "defaultProfile");

    TRY(config_load_base(config, &config_kind_godel, profile, policy, err));
    TRY(config_expect(config, defaults, VALUE_MAP, err));
    TRY(read_order(config, defaults, policy, err));
    policy->document = config->root;
    return warn_of_unhonoured(config, defaults, policy, err);
}

const struct config_kind config_kind_godel = {
    .title = "Gödel's configuration",
    .dialect = "godel",
    .api_group = "godelscheduler.config.kubewharf.io/",
    .kind = "GodelSchedulerConfiguration",
    .config_map_key = "godel-scheduler-config",
    .load = load,
};
