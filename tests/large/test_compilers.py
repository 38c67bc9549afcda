"""Decisions do not depend on the compiler, or on how hard it optimises."""

import json
import os
import subprocess

import random_clusters
import random_kai
import random_nodes
from processes import ENVIRONMENT, Site
from program import ROOT

SEEDS = range(40)


def build(folder, compiler, *options):
    environment = os.environ | {"CC": compiler}
    subprocess.run(["meson", "setup", folder, ROOT, *options], env=environment, check=True)
    subprocess.run(["ninja", "-C", folder, "berth"], check=True)
    return folder / "berth"


def clusters():
    """(profile, the text of manifests)"""

    def listed(objects):
        return json.dumps({"apiVersion": "v1", "kind": "List", "items": objects})

    for seed in SEEDS:
        on_quota = listed(random_clusters.manifests_of(random_clusters.random_cluster(seed)))
        yield from ((profile, on_quota) for profile in ["kueue", "kueue-fair", "berth-fair"])
        for system in ["volcano", "kai"]:
            cluster = random_nodes.random_cluster(seed, system)
            on_nodes = listed(random_nodes.manifests_of(cluster, system))
            yield from ((profile, on_nodes) for profile in [system, "berth"])
        yield "kai", listed(random_kai.mixed_cluster(seed)[0])
    yield "mcad", (ROOT / "examples/mcad-preemption.yaml").read_text()


def test_a_debug_gcc_builds_journal_verifies_under_optimised_clang(tmp_path):
    subprocess.run([ROOT / "scripts/install-packages", "fuzz"], check=True)
    writer = build(tmp_path / "gcc", "gcc", "--buildtype=debug")
    reader = build(tmp_path / "clang", "clang", "--buildtype=release", "-Dc_args=-march=native")

    with Site(tmp_path) as site:
        site.start_redis()
        broker = site.start(
            "broker", [writer, "broker", "--redis", site.redis_url, "--listen=tcp://127.0.0.1:0"]
        )
        site.start("worker", [writer, "worker", "--redis", site.redis_url])
        site.url = broker.await_url()
        client = site.connect()
        inputs = list(clusters())
        for number, (profile, text) in enumerate(inputs):
            for _ in range(2):  # the second has the holds of the first
                fields = {"manifests": text, "policy": {"profile": profile}}
                client.decide(None, f"pool-{number}", **fields)

        verify = [reader, "replay", "--verify", "--redis", site.redis_url]
        result = subprocess.run(verify, env=ENVIRONMENT, capture_output=True, text=True)
        assert f"{2 * len(inputs)} entries verified" in result.stdout, result.stdout + result.stderr
