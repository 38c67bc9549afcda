#include <berth/berth.h>

#include "support.h"

static struct berth_policy *policy;

static void load(void)
{
    static const char config[] =
        "actions: 'enqueue, gangreclaim, preempt'\n"
        "configurations: [{name: preempt, arguments: {predicateErrorCacheEnable: 'f'}}]\n"
        "tiers:\n"
        "- plugins:\n"
        "  - {name: gang, enablePreemptable: false}\n"
        "  - {name: homemade, arguments: {sizes: [1, '2'], none: null}}\n"
        "- plugins: []\n"
        "- plugins: [{name: binpack, arguments: {binpack.cpu: 1_0, binpack.memory: '5'}}]\n"
        "metrics: {type: elasticsearch, elasticsearch: {password: secret}}\n";
    struct berth_error err;

    cr_assert_eq(berth_policy_create(NULL, config, &policy, &err), BERTH_OK, "%s", err.message);
}

static void unload(void)
{
    berth_policy_destroy(policy);
}

TestSuite(policy_api, .init = load, .fini = unload, .timeout = TIMEOUT_SECONDS);

static bool is_on(const struct berth_policy_entry *plugin, const char *name)
{
    bool answer;

    cr_assert_eq(berth_policy_entry_switch(plugin, name, &answer, NULL), BERTH_OK);
    return answer;
}

Test(policy_api, actions)
{
    cr_expect_str_eq(berth_policy_entry_name(berth_policy_action(policy, 0)), "enqueue");
    cr_expect_str_eq(berth_policy_entry_name(berth_policy_action(policy, 1)), "preempt");
    cr_expect_null(berth_policy_action(policy, 2));
    cr_expect(berth_policy_has_action(policy, "enqueue"));
    cr_expect(berth_policy_has_action(policy, "gangreclaim"));
    cr_expect_not(berth_policy_has_action(policy, "allocate"));
}

Test(policy_api, tiers)
{
    cr_expect_eq(berth_policy_tier_count(policy), 3);
    cr_expect_str_eq(berth_policy_entry_name(berth_policy_plugin(policy, 0, 1)), "homemade");
    cr_expect_str_eq(berth_policy_entry_name(berth_policy_plugin(policy, 2, 0)), "binpack");
    cr_expect_null(berth_policy_plugin(policy, 0, 2));
    cr_expect_null(berth_policy_plugin(policy, 1, 0));
    cr_expect_null(berth_policy_plugin(policy, 3, 0));
}

Test(policy_api, switches)
{
    const struct berth_policy_entry *gang = berth_policy_plugin(policy, 0, 0);
    bool unused;

    cr_expect_not(is_on(gang, "enablePreemptable"));
    cr_expect_not(is_on(gang, "enableHierarchy"));
    cr_expect(is_on(gang, "enabledOverused"));
    cr_expect_eq(berth_policy_entry_switch(gang, "enableOverused", &unused, NULL), BERTH_NOT_FOUND);
}

Test(policy_api, arguments)
{
    const struct berth_policy_entry *preempt = berth_policy_action(policy, 1);
    const struct berth_policy_entry *homemade = berth_policy_plugin(policy, 0, 1);
    const struct berth_policy_entry *binpack = berth_policy_plugin(policy, 2, 0);

    cr_expect_str_eq(berth_policy_entry_argument(preempt, "predicateErrorCacheEnable"), "false");
    cr_expect_str_eq(berth_policy_entry_argument(binpack, "binpack.cpu"), "10");
    cr_expect_str_eq(berth_policy_entry_argument(binpack, "binpack.memory"), "1");
    cr_expect_str_eq(berth_policy_entry_argument(binpack, "binpack.weight"), "1");
    cr_expect_null(berth_policy_entry_argument(binpack, "sizes"));
    cr_expect_str_eq(berth_policy_entry_argument(homemade, "sizes"), "[1, \"2\"]");
    cr_expect_str_eq(berth_policy_entry_argument_key(homemade, 0), "sizes");
    cr_expect_null(berth_policy_entry_argument_key(homemade, 1));
}

Test(policy_api, metrics)
{
    struct berth_policy *plain;

    cr_expect_str_eq(berth_policy_metric(policy, "elasticsearch.password"), "secret");
    cr_expect_str_eq(berth_policy_metric(policy, "interval"), "30s");
    cr_expect_null(berth_policy_metric(policy, "address"));
    cr_expect_str_eq(berth_policy_metric_key(policy, 0), "type");

    cr_assert_eq(berth_policy_create("volcano", NULL, &plain, NULL), BERTH_OK);
    cr_expect_null(berth_policy_metric(plain, "interval"));
    cr_expect_null(berth_policy_metric_key(plain, 0));
    berth_policy_destroy(plain);
}
