"""The commands of docs/shadow.md, as they stand there, on a real API server."""

import json
import re
import subprocess
from pathlib import Path

import pytest
from api_server import ApiServer
from contract import now_ms
from example_clients import EXAMPLES, ROOT
from kubernetes_objects import gang, make, node, pod
from processes import BERTH, ENVIRONMENT, PATIENCE_S, Site, until

KINDS, RECIPE, COMPARE_PODS, COMPARE_WORKLOADS = re.findall(
    r"^```sh\n(.*?)^```", (ROOT / "docs/shadow.md").read_text(), re.DOTALL | re.MULTILINE
)
EVERYTHING = "$kueue,$volcano,$kai,$godel,$mcad"


class Trial:
    def __init__(self, site):
        self.site = site
        self.api = ApiServer(site)
        self.api.define_custom_kinds()
        token = self.api.account_token(EXAMPLES / "kubernetes/shadow-rbac.yaml", "berth-shadow")
        self.reader = self.api.write_kubeconfig("shadow", token)
        for name in ("ml", "research", "serving"):
            self.api.create(make("v1", "Namespace", name))
        site.start_redis()
        self.client = site.start_broker()
        site.start_worker()

    def shell(self, commands, kinds="", expect=0):
        env = ENVIRONMENT | self.api.environment(self.reader)
        env["PATH"] = f"{Path(BERTH).parent}:{env['PATH']}"
        result = subprocess.run(
            ["bash", "-euc", f"{KINDS}server={self.site.url} kinds={kinds}\n{commands}"],
            cwd=self.site.folder,
            env=env,
            capture_output=True,
            text=True,
            timeout=2 * PATIENCE_S,
        )
        assert result.returncode == expect, result.stderr
        return result

    def publish(self, system):
        """The verdicts, by workload."""
        self.shell(RECIPE, f"${system}")
        answer = json.loads((self.site.folder / "answer.json").read_text())
        assert "warnings" not in answer
        return {each["workload"]: each["verdict"].split("_")[1] for each in answer["decisions"]}

    def versions(self):
        items = self.api.list(self.shell('printf %s "$kinds"', EVERYTHING).stdout)
        return {each["metadata"]["uid"]: each["metadata"]["resourceVersion"] for each in items}

    def load(self, what):
        """A list of objects, or of files and folders of examples/."""
        if isinstance(what[0], dict):
            self.api.create(*what)
        else:
            self.api.kubectl("create", *(f"--filename={EXAMPLES / name}" for name in what))


@pytest.fixture(scope="module")
def shared_trial(tmp_path_factory):
    with Site(tmp_path_factory.mktemp("shadow")) as site:
        yield Trial(site)


@pytest.fixture
def trial(shared_trial):
    yield shared_trial
    shared_trial.api.empty()


def godel_gang():
    metadata = {"annotations": {"godel.bytedance.com/pod-group-name": "train"}}
    return [
        make("scheduling.godel.kubewharf.io/v1alpha1", "PodGroup", "train", spec={"minMember": 2}),
        *(pod(f"train-{number}", 2, "godel-scheduler", metadata) for number in range(2)),
    ]


KUEUE = ["story/queues.yaml", "story/3-reclaim.yaml"]
SYSTEMS = {
    "kubernetes": (
        [node("a", 4), pod("fits", 4, "default-scheduler"), pod("huge", 8, "default-scheduler")],
        {"default/fits": "ADMIT", "default/huge": "WAIT"},
    ),
    "kueue": (KUEUE, {"serving/launch": "PREEMPT"}),
    "volcano": (
        [node("a", 4), *gang("fits", 2, 2), *gang("huge", 3, 2)],
        {"default/fits": "ADMIT", "default/huge": "WAIT"},
    ),
    "kai": (["kai"], {"default/chat": "PREEMPT", "default/search": "PREEMPT"}),
    "godel": ([node("a", 4), *godel_gang()], {"default/train": "ADMIT"}),
    "mcad": (["mcad"], {"ml/serve": "ADMIT", "ml/sweep": "WAIT"}),
}


@pytest.mark.parametrize("system", SYSTEMS)
def test_the_recipe_decides_and_changes_nothing(trial, system):
    cluster, verdicts = SYSTEMS[system]
    trial.load(cluster)
    before = trial.versions()

    began_ms = now_ms()
    assert trial.publish(system) == verdicts
    assert trial.publish(system) == verdicts

    first, second = trial.client.journal()[-2:]
    assert first.shadow
    assert began_ms - 1000 < first.taken_at_ms <= first.committed_ms
    assert not second.view.holds
    assert [(pool.shadow, pool.holds) for pool in trial.client.status().pools] == [(True, 0)]
    assert trial.site.local_charges("shadow") == {}
    assert trial.versions() == before


def test_the_account_can_change_nothing(trial):
    trial.load([node("a", 4), pod("p", 1)])

    for change in ("delete pod p", "cordon a", "run other --image=train"):
        assert "forbidden" in trial.shell(f"kubectl {change}", expect=1).stderr


def test_the_recipe_fails_if_a_kind_cannot_be_read(trial):
    assert "Forbidden" in trial.shell(RECIPE, "$kubernetes,configmaps", expect=1).stderr


def test_pods_are_compared_with_what_kube_scheduler_did(trial):
    pods = [pod("train", 4, "default-scheduler"), pod("unserved", 1)]
    trial.load([node("large", 4), node("small", 1), *pods])
    trial.publish("kubernetes")

    flags = [f"--kubeconfig={trial.api.admin}", "--secure-port=0", "--leader-elect=false"]
    scheduler = trial.api.start("kube-scheduler", *flags)
    until(lambda: trial.api.bound_pods(), "kube-scheduler has bound the pod")
    scheduler.kill()

    assert sorted(trial.shell(COMPARE_PODS).stdout.splitlines()) == [
        "default/train\tlarge\tlarge",
        "default/unserved\tsmall\tnone",
    ]


def test_workloads_are_compared_with_what_kueue_did(trial):
    trial.load(["story/queues.yaml", "story/1-admit.yaml"])
    trial.publish("kueue")

    admission = json.dumps({"status": {"admission": {"clusterQueue": "serving"}}})
    trial.api.kubectl("patch", "workload/api", "-n", "serving", "--type=merge", "-p", admission)

    assert sorted(trial.shell(COMPARE_WORKLOADS).stdout.splitlines()) == [
        "research/train\tVERDICT_ADMIT\tfalse",
        "serving/api\tVERDICT_ADMIT\ttrue",
    ]
