"""Profiles, configuration files, and `berth policy show`."""

import textwrap

import pytest
import yaml
from kueue_objects import flavor, pending, pod_set, queue

POLICY = "apiVersion: berth/v1\nkind: Policy\n"


def kueue_config(body, version="v1beta2"):
    return f"apiVersion: config.kueue.x-k8s.io/{version}\nkind: Configuration\n{body}\n"


def in_config_map(text):
    return (
        "apiVersion: v1\nkind: Namespace\nmetadata: {name: kueue-system}\n---\n"
        "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: kueue-manager-config}\n"
        "data:\n  controller_manager_config.yaml: |\n" + textwrap.indent(text, "    ")
    )


def plugins_of(berth, config, *flags):
    shown = berth.run("policy", "show", "--config", berth.write("c.yaml", config), *flags).stdout
    tiers = yaml.safe_load(shown)["tiers"]
    return {plugin["name"]: plugin.get("arguments") for t in tiers for plugin in t["plugins"]}


@pytest.mark.parametrize("profile", ["kueue", "kueue-fair"])
def test_a_shown_policy_loads_to_itself(berth, profile):
    resources = (
        'resources:\n  excludeResourcePrefixes: ["a: b", "#"]\n'
        "  transformations: [{input: x, outputs: {y: 2}}]"
    )
    config = berth.write("c.yaml", kueue_config(resources))
    shown = berth.run("policy", "show", profile, "--config", config).stdout

    assert berth.run("policy", "show", "--config", berth.write("p.yaml", shown)).stdout == shown
    assert yaml.safe_load(shown)["resources"] == yaml.safe_load(resources)["resources"]
    assert profile in berth.run("policy", "show").stdout


def test_a_policy_without_a_plugin_decides_without_it(berth):
    objects = [flavor(), *queue("a", 1), pending("old", "a", 1)]
    objects.append(pending("urgent", "a", 1, second=1, priority=9))
    by_age = berth.write("p.yaml", POLICY + "tiers: [{plugins: [age]}]")

    assert berth.decide(objects)["ns/urgent"]["verdict"] == "VERDICT_ADMIT"
    assert berth.decide(objects, "--config", by_age)["ns/old"]["verdict"] == "VERDICT_ADMIT"


@pytest.mark.parametrize(
    ("config", "flags", "is_fair"),
    [
        (kueue_config("health: {healthProbeBindAddress: ':8081'}"), [], False),
        (kueue_config("fairSharing: {}"), [], True),
        (kueue_config("fairSharing: {}"), ["--profile", "kueue"], True),
        (kueue_config(""), ["--profile", "kueue-fair"], True),
        (kueue_config("fairSharing: {}", "v1beta1"), [], False),
        (kueue_config("fairSharing: {enable: true}", "v1beta1"), [], True),
        (
            kueue_config("fairSharing: {enable: false}", "v1beta1"),
            ["--profile", "kueue-fair"],
            False,
        ),
        (in_config_map(kueue_config("fairSharing: {}")), [], True),
        (kueue_config("fairSharing: {}").replace("\n", "\r\n").encode("utf-16"), [], True),
        (kueue_config("fairSharing: {}").encode("utf-8-sig"), [], True),
    ],
)
def test_kueues_configuration_switches_fair_sharing(berth, config, flags, is_fair):
    plugins = plugins_of(berth, config, *flags)

    assert ("fair-preemption" in plugins, "classic-preemption" in plugins) == (is_fair, not is_fair)


def test_kueues_configuration_sets_the_strategies(berth):
    config = kueue_config("fairSharing: {preemptionStrategies: [LessThanInitialShare]}")

    assert plugins_of(berth, config)["fair-preemption"] == {
        "preemptionStrategies": ["LessThanInitialShare"]
    }


@pytest.mark.parametrize(
    ("rules", "requests", "usage"),
    [
        ("excludeResourcePrefixes: [x.io/]", {"cpu": 1, "x.io/nic": 5}, {"cpu": 3000}),
        (
            "transformations: [{input: x.io/gpu, strategy: Replace, outputs: {credits: 10}}]",
            {"x.io/gpu": 2},
            {"credits": 60},
        ),
        (
            "transformations: [{input: cpu, outputs: {credits: 3}}]",
            {"cpu": "500m"},
            {"cpu": 1500, "credits": 6},
        ),
        (
            "transformations: [{input: a, strategy: Replace, outputs: {credits: 500m}},"
            " {input: b, strategy: Replace, outputs: {credits: 500m}}]",
            {"a": 1, "b": 1},
            {"credits": 3},
        ),
        (
            "transformations: [{input: a, strategy: Replace, multiplyBy: cpu,"
            " outputs: {credits: 1}}]",
            {"a": 4, "cpu": 2},
            {"cpu": 6000, "credits": 24},
        ),
        (
            "transformations: [{input: credits, multiplyBy: cpu, outputs: {cpu: 100m}}]",
            {"credits": 4, "cpu": 2},
            {"cpu": 8400, "credits": 12},
        ),
        (
            "transformations: [{input: a, strategy: Replace, outputs: {credits: 5, cpu: 1}},"
            " {input: b, strategy: Replace, outputs: {credits: -2, cpu: -9}}]",
            {"a": 1, "b": 1, "cpu": 2},
            {"cpu": 6000, "credits": 9},
        ),
    ],
)
def test_resource_rules_change_what_three_pods_are_charged(berth, rules, requests, usage):
    config = berth.write("c.yaml", kueue_config(f"resources: {{{rules}}}"))
    objects = [flavor(), *queue("a", quotas={"default": {"cpu": 9, "credits": 99}})]
    objects.append(pending("w", "a", pod_sets=[pod_set(requests, count=3)]))

    decision = berth.decide(objects, "--config", config)["ns/w"]

    assert {entry["resource"]: int(entry["amount"]) for entry in decision["usage"]} == usage


@pytest.mark.parametrize(
    ("setting", "codes"),
    [
        ("admissionFairSharing: {usageHalfLifeTime: 1h}", ["AdmissionFairSharingIgnored"]),
        ("manageJobsWithoutQueueName: true", ["ManageJobsWithoutQueueNameIgnored"]),
        ("manageJobsWithoutQueueName: false", []),
        ("waitForPodsReady: {timeout: 5m}", ["WaitForPodsReadyIgnored"]),
        ("featureGates: {PartialAdmission: false}", ["FeatureGatesIgnored"]),
        ("resources: {deviceClassMappings: [{name: gpu}]}", ["DeviceClassMappingsIgnored"]),
        ("resources: {quotaCheckStrategy: IgnoreUndeclared}", ["QuotaCheckStrategyIgnored"]),
        ("fairSharring: {}", ["UnknownSetting"]),
        ("leaderElection: {leaderElect: true}", []),
    ],
)
def test_settings_that_are_not_honoured_are_warned_of(berth, setting, codes):
    config = berth.write("c.yaml", kueue_config(setting))

    answer = berth.json("schedule", berth.write("in.json", [flavor()]), "--config", config)

    assert [warning["code"] for warning in answer.get("warnings", [])] == codes


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ("", "c.yaml: the file is empty"),
        ("kind: Pod", "c.yaml: no configuration is in it"),
        ("a: [", "c.yaml:"),
        (POLICY + "actions: [admitt]", 'c.yaml:3: unknown action "admitt"'),
        (POLICY + "actions: []", "c.yaml:3: actions: with no action"),
        (POLICY + "tiers:\n- plugins:\n  - gang", 'c.yaml:5: unknown plugin "gang"'),
        (POLICY + "tiers: [{plugins: [{name: age, arguments: {a: 1}}]}]", "takes no arguments"),
        (POLICY + "tier: []", "c.yaml:3: tier: unknown field"),
        (POLICY + "dialect: slurm", 'unknown dialect "slurm"'),
        (POLICY.replace("v1", "v9"), "reads berth/v1"),
        (POLICY + "---\n" + POLICY, "a second configuration; the first is at c.yaml:1"),
        (
            kueue_config("fairSharing:\n  preemptionStrategies: [Fastest]"),
            "c.yaml:4: preemptionStrategies: expected",
        ),
        (
            kueue_config("resources: {transformations: [{input: a, outputs: {b: lots}}]}"),
            'c.yaml:3: b: "lots" is not a quantity',
        ),
        ("# padding\n" * 110_000, "larger than the limit of 1 MiB"),
    ],
    ids=lambda text: text[-30:],
)
def test_a_bad_configuration_is_refused(berth, config, message):
    result = berth.run("policy", "show", "--config", berth.write("c.yaml", config), status=2)

    assert message in result.stderr
    assert result.stdout == ""
