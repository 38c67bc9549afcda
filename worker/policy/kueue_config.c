/* Kueue's Configuration. Most of it concerns Kueue's own process, and is passed over. */
#include "base/text.h"
#include "policy/config.h"

/* Settings that change what Kueue decides, and that berth does not follow. */
static const struct {
    const char *section; /* NULL at the top level */
    const char *key;
    const char *code;
    const char *message;
} unhonoured[] = {
    {NULL, "admissionFairSharing", "AdmissionFairSharingIgnored",
     "admissionFairSharing is not honoured: past usage does not change the order in a queue"},
    {NULL, "waitForPodsReady", "WaitForPodsReadyIgnored",
     "waitForPodsReady is not honoured: admissions do not wait for earlier pods to be ready"},
    {NULL, "manageJobsWithoutQueueName", "ManageJobsWithoutQueueNameIgnored",
     "manageJobsWithoutQueueName is not honoured: a job with no queue gets no decision"},
    {NULL, "featureGates", "FeatureGatesIgnored",
     "featureGates are not honoured: berth decides as Kueue does with every gate at its default"},
    {"resources", "deviceClassMappings", "DeviceClassMappingsIgnored",
     "deviceClassMappings are not honoured: resource claims take no quota"},
    {"resources", "quotaCheckStrategy", "QuotaCheckStrategyIgnored",
     "quotaCheckStrategy is not honoured: a resource that a queue does not cover stops a workload"},
};

/* Of v1beta1 and v1beta2. A later release may add more, so another is no error. */
static const char top_keys[] =
    "apiVersion kind metadata namespace webhook leaderElection metrics health controller tls "
    "manageJobsWithoutQueueName managedJobsNamespaceSelector internalCertManagement "
    "waitForPodsReady clientConnection integrations queueVisibility multiKueue fairSharing "
    "admissionFairSharing resources featureGates objectRetentionPolicies visibilityServer "
    "pprofBindAddress";

/* v1beta1 has `enable` where v1beta2 goes by the section being there. */
static bool is_switched_on(const struct config *config, const struct value *section)
{
    const bool is_v1beta1 = strstr(value_get(config->root, "apiVersion")->text, "/v1beta1") != NULL;
    bool enabled = !is_v1beta1;

    value_to_bool(value_get(section, "enable"), &enabled);
    return section != NULL && enabled;
}

static void warn_of_unhonoured(const struct config *config, struct policy *policy)
{
    for (size_t i = 0; i < COUNT_OF(unhonoured); i++) {
        const char *section = unhonoured[i].section;
        const struct value *setting = value_get(
            section != NULL ? value_get(config->root, section) : config->root, unhonoured[i].key);
        bool enabled = true;

        value_to_bool(setting, &enabled);
        value_to_bool(value_get(setting, "enable"), &enabled);
        if (setting != NULL && enabled)
            config_warn(config->arena, policy, unhonoured[i].code, unhonoured[i].message);
    }
}

static void warn_of_unknown_keys(const struct config *config, struct policy *policy)
{
    struct text keys = {.arena = config->arena};

    for (uint32_t i = 0; i < config->root->count; i++) {
        const char *key = config->root->items[i].key;

        if (!words_include(top_keys, key))
            text_printf(&keys, "%s%.100s", keys.length > 0 ? ", " : "", key);
    }
    if (keys.length > 0)
        config_warn(config->arena, policy, "UnknownSetting",
                    arena_printf(config->arena,
                                 "unknown in Kueue's Configuration, and so of no effect: %s",
                                 text_string(&keys)));
}

/* The plugin's one argument has the name and form that it has in the Configuration. */
static void set_strategies(const struct config *config, const struct value *strategies,
                           struct policy *policy)
{
    struct value *arguments = ARENA_NEW(config->arena, struct value);

    *arguments = (struct value){
        .kind = VALUE_MAP,
        .count = 1,
        .items = arena_copy(config->arena, strategies, sizeof *strategies),
    };
    VECTOR_EACH (tier, &policy->tiers) {
        VECTOR_EACH (plugin, tier) {
            if (text_equal(plugin->name, "fair-preemption"))
                *plugin = (struct policy_entry){.name = plugin->name,
                                                .arguments = arguments,
                                                .file = config->file,
                                                .line = strategies->line};
        }
    }
}

static int load(const struct config *config, const char *profile, struct policy *policy,
                struct berth_error *err)
{
    const struct value *fair_sharing = value_get(config->root, "fairSharing");
    const struct value *strategies = value_get(fair_sharing, "preemptionStrategies");
    const struct value *enable = value_get(fair_sharing, "enable");
    bool unused;

    TRY(config_check_keys(config, fair_sharing,
                          (const char *const[]){"enable", "preemptionStrategies", NULL}, err));
    if (enable != NULL && !value_to_bool(enable, &unused))
        return config_fail(config, enable, err, "it is neither true nor false");

    /* What the file says of fair sharing wins; where it is silent, the named profile does. */
    TRY(config_load_base(config, &config_kind_kueue, profile, policy, err));
    if (fair_sharing != NULL) {
        const char *suffix = is_switched_on(config, fair_sharing) ? "-fair" : "";

        TRY(config_load_profile(config->arena,
                                arena_printf(config->arena, "%s%s", policy->dialect, suffix),
                                policy, err));
    }
    if (strategies != NULL && text_equal(policy->dialect, config_kind_kueue.guest_dialect))
        config_warn(config->arena, policy, "PreemptionStrategiesIgnored",
                    "preemptionStrategies are not honoured: berth's fair sharing has one rule");
    else if (strategies != NULL)
        set_strategies(config, strategies, policy);
    warn_of_unhonoured(config, policy);
    warn_of_unknown_keys(config, policy);
    return config_read_resources(config, policy, err);
}

const struct config_kind config_kind_kueue = {
    .title = "Kueue's Configuration",
    .dialect = "kueue",
    .guest_dialect = "berth",
    .api_group = "config.kueue.x-k8s.io/",
    .kind = "Configuration",
    .config_map_key = "controller_manager_config.yaml",
    .load = load,
};
