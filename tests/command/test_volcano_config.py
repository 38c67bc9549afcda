"""Volcano's and Gödel's configuration files, as they are loaded, shown and checked."""

import json
import textwrap

import pytest
import yaml

ON_BY_DEFAULT = """
    enableQueueOrder enableJobOrder enableTaskOrder enableJobEnqueued enableJobReady
    enableJobPipelined enableJobStarving enabledOverused enabledAllocatable enablePreemptive
    enablePreemptable enableReclaimable enabledVictim enablePredicate enableNodeOrder enableBestNode
    enableTargetJob enableReservedNodes enabledSubJobReady enabledSubJobPipelined enabledSubJobOrder
    enabledHyperNodeOrder enabledHyperNodeGradient
"""
DEFAULTS = dict.fromkeys(ON_BY_DEFAULT.split(), True) | {
    "enableHierarchy": False,
    "EnabledClusterOrder": False,
}
POLICY = "apiVersion: berth/v1\nkind: Policy\ndialect: volcano\n"
GODEL = (
    "apiVersion: godelscheduler.config.kubewharf.io/v1beta1\nkind: GodelSchedulerConfiguration\n"
)
INSTALLED = (
    "priority, {name: gang, enablePreemptable: false}, conformance",
    "overcommit, {name: drf, enablePreemptable: false}, predicates, proportion, nodeorder, binpack",
)


def conf(*tiers, actions="allocate", more=""):
    """A tier is its plugins in flow style, by name or as maps. Tier n stands on line n + 2."""
    lines = [f'actions: "{actions}"', "tiers:"]
    for tier in tiers:
        plugins = [p if isinstance(p, dict) else {"name": p} for p in yaml.safe_load(f"[{tier}]")]
        lines.append(f"- plugins: {json.dumps(plugins)}")
    return "\n".join([*lines, more])


def with_arguments(plugin, arguments):
    return f"actions: allocate\ntiers:\n- plugins: [{{name: {plugin}, arguments: {{{arguments}}}}}]"


def in_config_map(text, key="volcano-scheduler.conf"):
    """The text starts on line 5."""
    return f"apiVersion: v1\nkind: ConfigMap\ndata:\n  {key}: |\n" + textwrap.indent(text, "    ")


def as_json_config_map(text):
    return json.dumps({"kind": "ConfigMap", "data": {"volcano-scheduler.conf": text}})


def show(berth, config, *flags, status=0):
    name = berth.write("c.yaml", config)
    return berth.run("policy", "show", "--config", name, *flags, status=status)


def shown(berth, config, *flags):
    return yaml.safe_load(show(berth, config, *flags).stdout)


def first_plugin(berth, config):
    return shown(berth, config)["tiers"][0]["plugins"][0]


def names(policy):
    return [[plugin["name"] for plugin in tier["plugins"]] for tier in policy["tiers"]]


def warnings(berth, config):
    nothing = berth.write(
        "in.json", [{"apiVersion": "v1", "kind": "Node", "metadata": {"name": "n"}}]
    )
    answer = berth.json("schedule", nothing, "--config", berth.write("c.yaml", config))
    return {warning["code"]: warning["message"] for warning in answer.get("warnings", [])}


def findings(berth, config, status):
    name = berth.write("c.yaml", config)
    report = json.loads(berth.run("check", "--config", name, "-o", "json", status=status).stdout)
    return report.get("findings", [])


def test_the_profile_is_the_installed_configuration(berth):
    installed = conf(*INSTALLED, actions="enqueue, allocate, backfill")

    assert show(berth, installed).stdout == berth.run("policy", "show", "volcano").stdout
    assert findings(berth, installed, status=0) == []


@pytest.mark.parametrize("wrap", [str, in_config_map, as_json_config_map])
@pytest.mark.parametrize("flags", [[], ["--profile", "volcano"]])
def test_a_file_replaces_actions_and_tiers_whole(berth, wrap, flags):
    config = conf("sla", "", "gang, cdp", actions=" reclaim ,allocate,reclaim", more="other: 1")

    policy = shown(berth, wrap(config), *flags)

    assert policy["dialect"] == "volcano"
    assert [action["name"] for action in policy["actions"]] == ["reclaim", "allocate", "reclaim"]
    assert names(policy) == [["sla"], [], ["gang", "cdp"]]


def test_a_file_without_tiers_has_no_plugins(berth):
    assert shown(berth, "actions: allocate")["tiers"] == []


@pytest.mark.parametrize("switch", DEFAULTS)
def test_each_switch_is_read_by_its_exact_spelling(berth, switch):
    flipped = not DEFAULTS[switch]
    other_case = switch[0].swapcase() + switch[1:]

    exact = first_plugin(berth, conf(f"{{name: gang, {switch}: {flipped}}}"))
    inexact = first_plugin(berth, conf(f"{{name: gang, {other_case}: {flipped}}}"))

    assert exact == {"name": "gang"} | DEFAULTS | {switch: flipped}
    assert inexact == {"name": "gang"} | DEFAULTS


@pytest.mark.parametrize(
    ("plugin", "key", "given", "holds"),
    [
        ("binpack", "binpack.weight", "7", 7),
        ("binpack", "binpack.weight", "0x1e", 30),
        ("binpack", "binpack.weight", '"7"', 1),
        ("binpack", "binpack.weight", "7.0", 1),
        ("binpack", "binpack.weight", "1e1", 1),
        ("binpack", "binpack.weight", "null", 1),
        ("binpack", "binpack.resources.x.io/gpu", "3", 3),
        ("overcommit", "overcommit-factor", "2", 2),
        ("overcommit", "overcommit-factor", "1.5", 1.5),
        ("overcommit", "overcommit-factor", '"1.5"', 1.2),
        ("predicates", "predicate.NodePortsEnable", '"F"', False),
        ("predicates", "predicate.NodePortsEnable", "off", False),
        ("predicates", "predicate.NodePortsEnable", '"off"', True),
        ("sla", "sla-waiting-time", "1h2m3.5s", "1h2m3.5s"),
        ("usage", "thresholds", "{cpu: 50}", {"cpu": 50, "mem": 80}),
        ("usage", "thresholds", "{cpu: '50', memory: 9}", {"cpu": 80, "mem": 80}),
        ("extender", "extender.ignorable", '"true"', "true"),
    ],
)
def test_the_argument_that_holds_is_shown(berth, plugin, key, given, holds):
    assert first_plugin(berth, with_arguments(plugin, f"{key}: {given}"))["arguments"][key] == holds


def test_the_first_configuration_of_an_action_counts(berth):
    entries = """configurations:
    - {name: preempt, arguments: {minCandidateNodesAbsolute: 5}}
    - {name: preempt, arguments: {minCandidateNodesAbsolute: 6, predicateErrorCacheEnable: false}}
    """

    allocate, preempt = shown(berth, conf(actions="allocate, preempt", more=entries))["actions"]

    assert allocate["arguments"] == {"predicateErrorCacheEnable": True}
    assert preempt["arguments"]["minCandidateNodesAbsolute"] == 5
    assert preempt["arguments"]["predicateErrorCacheEnable"] is True


@pytest.mark.parametrize(
    "secrets",
    [
        "tls.insecureSkipVerify: 'true', elasticsearch.password: hunter2",
        "tls: {insecureSkipVerify: true}, elasticsearch: {password: hunter2}",
    ],
)
def test_metrics_are_shown_flat_and_without_passwords(berth, secrets):
    metrics = f"metrics: {{address: 'https://me:hunter2@es.example:9200', {secrets}}}"

    assert shown(berth, conf(more=metrics))["metrics"] == {
        "address": "https://me:HIDDEN@es.example:9200",
        "interval": "30s",
        "tls.insecureSkipVerify": "true",
        "elasticsearch.password": "HIDDEN",
    }


def test_a_policy_with_every_plugin_loads_to_itself(berth):
    config = conf(
        "priority, {name: gang, enableBestNode: no}, conformance, sla, tdm, cdp, pdb, usage",
        "",
        "overcommit, drf, predicates, {name: capacity, enableHierarchy: yes}, nodeorder, nodegroup",
        "{name: binpack, arguments: {binpack.resources: 'a/b, c/d', binpack.resources.a/b: -2}}",
        "resourcequota, resource-strategy-fit, FCFS, {name: 'x: y', arguments: {a: ['1', 1, '']}}",
        actions="enqueue, gangpreempt, allocate, backfill, preempt, reclaim, shuffle",
        more="metrics: {type: prometheus}",
    )

    text = show(berth, config).stdout

    assert show(berth, text).stdout == text
    assert yaml.safe_load(text)["tiers"][-1]["plugins"][-1]["arguments"] == {"a": ["1", 1, ""]}
    assert {found["code"] for found in findings(berth, text, status=0)} == {
        "ActionIgnored",
        "HiddenPlugin",
        "UnknownPlugin",
    }


def test_what_berth_lacks_is_named_in_a_warning(berth):
    found = warnings(berth, conf("gang, numa-aware", actions="allocate, gangreclaim"))

    assert "gangreclaim" in found["ActionIgnored"]
    assert "numa-aware" in found["UnknownPlugin"]


def test_hierarchical_drf_and_proportion_may_be_in_different_tiers(berth):
    config = conf("{name: drf, enableHierarchy: true}", "proportion")

    assert names(shown(berth, config)) == [["drf"], ["proportion"]]


@pytest.mark.parametrize(
    ("config", "message"),
    [
        (conf(actions="allocate, prempt"), 'c.yaml:1: unknown action "prempt"'),
        (in_config_map(conf(actions="admit")), 'c.yaml:5: unknown action "admit"'),
        (as_json_config_map("\nactions: x"), "c.yaml:1: volcano-scheduler.conf:2: unknown action"),
        (conf(actions="allocate,"), "c.yaml:1: actions: a name is missing"),
        (conf(actions=""), "c.yaml:1: actions: it is empty"),
        ("tiers: []", "c.yaml:1: actions is missing"),
        (in_config_map("action: allocate"), "c.yaml:5: actions is missing"),
        ("actions: [allocate]", "c.yaml:1: actions: expected a single value"),
        (conf(more="- plugins: [gang]"), "c.yaml:3: expected a map"),
        (conf("{name: gang, arguments: [1]}"), "c.yaml:3: arguments: expected a map"),
        (conf("{name: gang, enableJobOrder: 0}"), "c.yaml:3: enableJobOrder: it is neither"),
        (conf("{name: gang, enableJobOrder: 'false'}"), "c.yaml:3: enableJobOrder: in quotes"),
        (conf(more="metrics: {address: [a]}"), "c.yaml:3: address: expected a single value"),
        (conf("gang", "proportion, {name: drf, enableHierarchy: true}"), "c.yaml:4: drf with"),
        (
            POLICY + "tiers: [{plugins: [{name: drf, enableHierarchy: true}, proportion]}]",
            "c.yaml:4: drf with",
        ),
        (POLICY + "tiers: [{plugins: [{name: gang, enableOverused: no}]}]", "unknown field"),
        (POLICY + "actions: [{name: allocate, enableJobOrder: no}]", "unknown field"),
        (GODEL + "defaultProfile:\n  unitQueueSortPlugin: {name: fcfs}", "c.yaml:4: name: unknown"),
    ],
    ids=lambda text: text[-30:],
)
def test_a_bad_file_is_refused_with_its_line(berth, config, message):
    assert message in show(berth, config, status=2).stderr


@pytest.mark.parametrize(("config", "profile"), [(conf(), "kueue"), (GODEL, "volcano")])
def test_a_file_goes_only_with_its_own_profile(berth, config, profile):
    refusal = show(berth, config, "--profile", profile, status=2).stderr

    assert f"does not go with the profile {profile}" in refusal


@pytest.mark.parametrize(
    ("config", "order"),
    [
        (GODEL + "leaderElection: {leaderElect: false}", "DefaultUnitQueueSort"),
        (GODEL + "defaultProfile: {unitQueueSortPlugin: {name: FCFS}}", "FCFS"),
        (
            in_config_map(
                GODEL + "defaultProfile: {unitQueueSortPlugin: {name: FCFS}}",
                key="godel-scheduler-config",
            ),
            "FCFS",
        ),
    ],
)
def test_godels_file_chooses_the_order(berth, config, order):
    text = show(berth, config).stdout
    policy = yaml.safe_load(text)

    assert (policy["dialect"], policy["actions"][0]["name"]) == ("godel", "place")
    assert names(policy) == [[order, "gang", "predicates", "nodeorder"]]
    assert show(berth, text).stdout == text


@pytest.mark.parametrize(
    ("settings", "codes"),
    [
        ("defaultProfile: {blockQueue: false, disablePreemption: true}\nsubClusterKey: ''", []),
        ("defaultProfile: {blockQueue: true}", ["BlockQueueIgnored"]),
        ("defaultProfile: {disablePreemption: false}", ["PreemptionIgnored"]),
        ("defaultProfile: {baseKubeletPlugins: {score: {}}}", ["NodePluginsIgnored"]),
        ("subClusterKey: zone", ["SubClustersIgnored"]),
        ("subClusterProfiles: [{subClusterName: a}]", ["SubClustersIgnored"]),
    ],
)
def test_godels_other_settings_are_warned_of(berth, settings, codes):
    assert list(warnings(berth, GODEL + settings)) == codes


def configured(*entries):
    return "actions: allocate\nconfigurations:\n" + "".join(f"- {e}\n" for e in entries)


MISTAKES = [
    (conf("{name: proportion, enableOverused: no}"), "3 MisspeltField", "mean enabledOverused?"),
    (conf("{name: gang, enableClusterOrder: no}"), "3 MisspeltField", "mean EnabledClusterOrder?"),
    (in_config_map(conf("{name: gang, argument: {}}")), "7 MisspeltField", "mean arguments?"),
    ("actions: allocate\ntier: []", "2 MisspeltField", "mean tiers?"),
    (conf(more="- plugin: []"), "3 MisspeltField", "mean plugins?"),
    (conf(more="metrics: {adress: x}"), "3 MisspeltField", "mean address?"),
    (conf("{name: binpack, binpack.weight: 2}"), "3 MisplacedField", "under arguments"),
    (with_arguments("gang", "enableJobOrder: no"), "3 MisplacedField", "is a switch"),
    (with_arguments("binpack", "binpack.wieght: 2"), "3 MisspeltField", "mean binpack.weight?"),
    (with_arguments("binpack", "binpack.cpu: '2'"), "3 WrongType", '"2", so the default 1 holds'),
    (with_arguments("sla", "sla-waiting-time: 1d"), "3 WrongType", "expected a duration"),
    (with_arguments("usage", "thresholds: {cpu: '50'}"), "3 WrongType", "the default 80 holds"),
    (conf("predicate"), "3 MisspeltPlugin", "mean predicates?"),
    (conf("{enableJobOrder: no}"), "3 MissingName", "without a name"),
    (conf("proportion", "capacity"), "4 ConflictingPlugins", "proportion (line 3)"),
    (configured("name: allocate", "name: allocate"), "4 RepeatedConfiguration", "first entry"),
    (configured("name: alocate"), "3 UnlistedAction", "mean allocate?"),
    (
        configured("{name: allocate, arguments: {predicateErrorCacheEnable: 0}}"),
        "3 WrongType",
        "the default true holds",
    ),
    (GODEL + "defaultProfile: {unitQueueSortPlugins: {}}", "3 MisspeltField", "SortPlugin?"),
]
DOUBTS = [
    (conf("{name: drf, disableJobOrder: true}"), "3 UnknownField", "switch is enableJobOrder"),
    (conf(more="colour: red"), "3 UnknownField", "no effect"),
    (with_arguments("gang", "size: 2"), "3 UnknownArgument", "no effect"),
    (with_arguments("usage", "thresholds: {memory: 50}"), "3 UnknownArgument", "no effect"),
    (conf("deviceshare"), "3 UnknownPlugin", "Volcano has it"),
    (conf("homemade"), "3 UnknownPlugin", "neither Volcano nor berth"),
    (conf("{name: proportion, enableHierarchy: true}"), "3 IdleSwitch", "no effect"),
    (configured("name: preempt"), "3 UnlistedAction", "not among the actions"),
    (conf(*INSTALLED, actions="reclaim"), "4 HiddenPlugin", "tier 1, with gang and conformance"),
]


@pytest.mark.parametrize(
    ("config", "place", "words", "status"),
    [(*case, 2) for case in MISTAKES] + [(*case, 0) for case in DOUBTS],
    ids=lambda value: str(value)[-25:],
)
def test_the_check_finds_what_is_passed_over(berth, config, place, words, status):
    [found] = findings(berth, config, status)

    assert f"{found['file']}:{found['line']} {found['code']}" == f"c.yaml:{place}"
    assert words in found["message"]


@pytest.mark.parametrize(
    ("actions", "tiers", "hidden"),
    [
        ("enqueue", ["overcommit", "proportion"], ["proportion enableJobEnqueued"]),
        ("enqueue", ["sla", "resourcequota", "sla"], ["sla enableJobEnqueued"]),
        ("enqueue", ["sla", "overcommit, proportion"], []),
        ("enqueue", ["{name: overcommit, enableJobEnqueued: no}", "proportion"], []),
        ("enqueue", ["overcommit", "{name: proportion, enableJobEnqueued: no}"], []),
        ("allocate", ["overcommit", "proportion"], []),
        ("allocate", ["gang", "sla"], ["sla enableJobPipelined"]),
        ("allocate", ["sla", "gang"], []),
        ("reclaim", ["priority", "gang"], ["gang enableJobStarving"]),
        ("reclaim", ["conformance", "drf"], []),
        ("reclaim", ["cdp", "{name: drf, enableHierarchy: true}"], ["drf enableReclaimable"]),
        ("preempt", ["priority", "pdb"], ["pdb enablePreemptable"]),
        ("preempt", ["conformance", "drf"], ["drf enablePreemptable"]),
        ("preempt", ["priority, gang, conformance", "drf, predicates, proportion"], []),
    ],
)
def test_the_check_finds_plugins_that_a_tier_hides(berth, actions, tiers, hidden):
    found = findings(berth, conf(*tiers, actions=actions), status=0)

    assert [f"{f['object'].removeprefix('plugin ')} {f['field']}" for f in found] == hidden
