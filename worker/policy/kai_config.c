/* KAI-Scheduler's configuration. A key that is given replaces its default whole; as in KAI, one
 * that is empty counts as not given, and an unknown one is passed over. */
#include "policy/tiered.h"

#define DEPTHS "queueDepthPerAction"
#define USAGE_DATABASE "usageDBConfig"

/* The profile's actions have no arguments, and the file has no other way to give them any. */
static void set_depth(struct arena *arena, struct policy_entry *action, const struct value *depth)
{
    struct value *argument = arena_copy(arena, depth, sizeof *depth);
    const struct value map = {
        .kind = VALUE_MAP, .line = depth->line, .count = 1, .items = argument};

    argument->key = "queueDepth";
    action->arguments = arena_copy(arena, &map, sizeof map);
}

static int read_depths(const struct config *config, struct policy *policy, struct berth_error *err)
{
    const struct value *depths = value_get(config->root, DEPTHS);

    TRY(config_expect(config, depths, VALUE_MAP, err));
    for (uint32_t i = 0; depths != NULL && i < depths->count; i++) {
        const struct value *depth = &depths->items[i];
        int64_t number;

        if (depth->quoted || !value_to_integer(depth, &number))
            return config_fail(config, depth, err, "expected a whole number, with no quotes");
    }
    VECTOR_EACH (action, &policy->actions) {
        const struct value *depth = value_get(depths, action->name);

        if (depth != NULL)
            set_depth(config->arena, action, depth);
    }
    return BERTH_OK;
}

static int load(const struct config *config, const char *profile, struct policy *policy,
                struct berth_error *err)
{
    TRY(config_load_base(config, &config_kind_kai, profile, policy, err));
    if (!value_is_empty(value_get(config->root, "actions")))
        TRY(tiered_read_actions(config, policy, err));
    if (!value_is_empty(value_get(config->root, "tiers")))
        TRY(tiered_read_tiers(config, false, policy, err));
    TRY(read_depths(config, policy, err));
    if (!value_is_empty(value_get(config->root, USAGE_DATABASE)))
        config_warn(config->arena, policy, "UsageDatabaseIgnored",
                    USAGE_DATABASE " is not used: past usage comes with the snapshot's queues");
    policy->document = config->root;
    return BERTH_OK;
}

static const char *const own_names[] = {
    DEPTHS,
    USAGE_DATABASE,
    "consolidation",
    "stalegangeviction",
    "elastic",
    "kubeflow",
    "ray",
    "nodeavailability",
    "gpusharingorder",
    "gpupack",
    "gpuspread",
    "resourcetype",
    "subgrouporder",
    "taskorder",
    "nominatednode",
    "dynamicresources",
    "nodeplacement",
    "minruntime",
    "topology",
    "snapshot",
    "podaffinity",
    NULL,
};

const struct config_kind config_kind_kai = {
    .title = "KAI's configuration",
    .dialect = "kai",
    .config_map_key = "config.yaml",
    .key_is_common = true,
    .own_names = own_names,
    .load = load,
};
