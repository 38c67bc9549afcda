"""KAI's manifests and configuration, from the file to the verdict."""

import json

import pytest

GPU = "nvidia.com/gpu"
UNBOUNDED = {name: {"limit": -1, "overQuotaWeight": 1} for name in ("cpu", "memory", "gpu")}


def make(api_version, kind, name, metadata=None, **fields):
    metadata = {"name": name, **(metadata or {})}
    return {"apiVersion": api_version, "kind": kind, "metadata": metadata, **fields}


def node(gpus):
    return make("v1", "Node", "n", status={"allocatable": {"cpu": 8, "pods": 20, GPU: gpus}})


def queue(name="default-queue", resources=UNBOUNDED, **spec):
    return make("scheduling.run.ai/v2", "Queue", name, spec={"resources": resources, **spec})


def pod_spec(gpus):
    container = {"name": "main", "resources": {"limits": {GPU: gpus} if gpus else {}}}
    return {"schedulerName": "kai-scheduler", "containers": [container]}


def pod(name, gpus=1, **metadata):
    return make("v1", "Pod", name, metadata, spec=pod_spec(gpus))


def part_of_a_gpu(name, fraction):
    return pod(name, gpus=0, annotations={"gpu-fraction": fraction})


def torch_job(workers, **spec):
    roles = {"Worker": {"replicas": workers, "template": {"spec": pod_spec(1)}}}
    return make("kubeflow.org/v1", "PyTorchJob", "t", spec={"pytorchReplicaSpecs": roles, **spec})


def verdicts(berth, objects, *flags):
    return {
        key.removeprefix("default/"): decision["verdict"].removeprefix("VERDICT_")
        for key, decision in berth.decide(objects, *flags).items()
    }


def findings(berth, *arguments, status):
    report = json.loads(berth.run("check", "-o", "json", *arguments, status=status).stdout)
    return report.get("findings", [])


def test_the_pods_of_a_job_start_one_by_one(berth):
    spec = {"parallelism": 2, "template": {"spec": pod_spec(1)}}
    objects = [node(1), queue(), make("batch/v1", "Job", "j", spec=spec)]

    assert verdicts(berth, objects) == {"job-j-0": "ADMIT", "job-j-1": "WAIT"}


@pytest.mark.parametrize(
    ("spec", "verdict"), [({}, "WAIT"), ({"elasticPolicy": {"minReplicas": 2}}, "ADMIT")]
)
def test_a_training_job_needs_all_its_workers_unless_it_is_elastic(berth, spec, verdict):
    assert verdicts(berth, [node(2), queue(), torch_job(3, **spec)]) == {"pytorchjob-t": verdict}


def test_a_standalone_pod_shares_no_gpu(berth):
    stranger = part_of_a_gpu("stranger", "0.5")
    stranger["spec"] |= {"schedulerName": "default-scheduler", "nodeName": "n"}

    assert verdicts(berth, [node(1), queue(), stranger, pod("whole")]) == {"whole": "ADMIT"}


def test_a_bad_fraction_stops_only_its_own_pod(berth):
    pods = [part_of_a_gpu("a", "0.5"), part_of_a_gpu("b", "0.5"), part_of_a_gpu("bad", "1.5")]
    objects = [node(1), queue(), *pods]

    assert verdicts(berth, objects) == {"a": "ADMIT", "b": "ADMIT", "bad": "WAIT"}
    assert 'gpu-fraction is "1.5"' in berth.decide(objects)["default/bad"]["message"]


@pytest.mark.parametrize(
    ("objects", "code", "cause"),
    [
        ([queue(), part_of_a_gpu("p", "0")], "Invalid", "above 0 and at most 1"),
        ([queue("a", parentQueue="b"), queue("b", parentQueue="a")], "QueueCycle", "leads back"),
        ([queue(), queue("leaf", parentQueue="default-queue"), pod("p")], "InnerQueue", '"leaf"'),
        ([queue(parentQueue="gone")], "MissingQueue", "nothing in or below"),
        ([queue(), pod("p", labels={"priorityClassName": "x"})], "MissingPriorityClass", '"x"'),
        ([queue(), pod("p", labels={"kai.scheduler/preemptibility": "no"})], "ValueIgnored", "nor"),
        ([queue(parentqueue="a")], "MisspeltField", "did you mean parentQueue?"),
    ],
)
def test_check_names_bad_input_once_with_its_cause(berth, objects, code, cause):
    [finding] = findings(berth, berth.write("in.json", [node(1), *objects]), status=2)

    assert finding["code"] == code
    assert cause in finding["message"]
    assert finding["line"] > 1


def test_check_says_that_an_absent_limit_forbids_the_resource(berth):
    resources = {"gpu": {"quota": 4}, "cpu": {"limit": 0}}

    [finding] = findings(berth, berth.write("in.json", [queue(resources=resources)]), status=0)

    assert finding["code"] == "MissingLimit"
    assert "no limit for memory or gpu" in finding["message"]
    assert "forbids" in finding["message"]


# Configuration


def shown(berth, config, *flags):
    return berth.run("policy", "show", "--config", berth.write("c.yaml", config), *flags).stdout


def names(policy):
    return [line.split()[2] for line in policy.splitlines() if "- name:" in line]


def config_map(name, text):
    return make("v1", "ConfigMap", name, data={"config.yaml": text})


def test_a_key_replaces_its_default_whole_and_leaves_the_others(berth):
    default = names(berth.run("policy", "show", "--profile", "kai").stdout)
    actions = ["allocate", "consolidation", "reclaim", "preempt", "stalegangeviction"]
    plugins = default[len(actions) :]

    assert default == actions + plugins
    assert names(shown(berth, "actions: consolidation\ntiers: []")) == ["consolidation", *plugins]
    assert names(shown(berth, "tiers: [plugins: [name: gpupack]]")) == [*actions, "gpupack"]


def test_a_policy_shows_no_switches_and_reads_back_the_same(berth):
    config = """
        queueDepthPerAction: {reclaim: 7}
        tiers: [plugins: [{name: proportion, enableQueueOrder: false, arguments: {kValue: "0.5"}}]]
    """

    policy = shown(berth, config)

    assert "enable" not in policy
    assert policy.count("queueDepth: 7") == 1
    assert "0.5" in policy
    assert shown(berth, policy) == policy


@pytest.mark.parametrize(
    ("config", "flags", "dialect"),
    [
        ("actions: allocate", [], "volcano"),
        ("actions: allocate", ["--profile", "kai"], "kai"),
        ("actions: allocate,stalegangeviction", [], "kai"),
        ("actions: allocate\nqueueDepthPerAction: {}", [], "kai"),
        ("actions: enqueue, allocate\ntiers: [plugins: [name: gang, name: ray]]", [], "volcano"),
        ([config_map("a", "port: [80"), config_map("kai", "actions: allocate")], [], "kai"),
    ],
)
def test_the_profile_or_the_names_tell_whose_file_it_is(berth, config, flags, dialect):
    assert f"dialect: {dialect}\n" in shown(berth, config, *flags)


@pytest.mark.parametrize(("actions", "profile"), [("allocate", "kai"), ("enqueue", "volcano")])
def test_kais_objects_settle_what_the_names_do_not(berth, actions, profile):
    config = berth.write("c.yaml", f"actions: {actions}")

    result = berth.run("schedule", "--config", config, berth.write("in.json", [queue()]))

    assert f"using the profile {profile}" in result.stderr


def test_a_depth_limits_the_jobs_that_are_tried(berth):
    config = berth.write("c.yaml", "actions: allocate\nqueueDepthPerAction: {allocate: 1}")
    objects = [node(2), queue(), pod("a"), pod("b")]

    assert verdicts(berth, objects, "--config", config) == {"a": "ADMIT", "b": "WAIT"}


@pytest.mark.parametrize(
    ("config", "code", "status"),
    [
        ("queueDepthPerAction: {allocate: many}", "BadInput", 2),
        ("actions: consolidation, enqueu", "BadInput", 2),
        ("queueDepthPerAction: {alocate: 1}", "UnlistedAction", 2),
        ("actions: consolidation\nteirs: []", "MisspeltField", 2),
        ("tiers: [plugins: [name: gpupack, name: elastik]]", "MisspeltPlugin", 2),
        ("tiers: [plugins: [{name: nodeplacement, gpu: spread}]]", "MisplacedField", 2),
        ("tiers: [plugins: [{name: nodeplacement, arguments: {gpu: Spread}}]]", "WrongType", 2),
        ("tiers: [plugins: [{name: ray, enableTaskOrder: false}]]", "UnknownField", 0),
        ("tiers: [plugins: [name: ray, name: proportion], plugins: []]\nx: 1", "UnknownField", 0),
        ("actions: allocate\nusageDBConfig: {clientType: prometheus}", "UsageDatabaseIgnored", 0),
    ],
)
def test_check_reviews_the_configuration(berth, config, code, status):
    [finding] = findings(berth, "--config", berth.write("c.yaml", config), status=status)

    assert finding["code"] == code
