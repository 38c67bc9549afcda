"""Has the real kube-scheduler bind some pods, on a real API server, and measures its process.

All objects exist before it starts, so it never waits for a pod to be created.
"""

import http.client
import json
import os
import re
import ssl
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

os.environ["BERTH"] = sys.argv[1]
sys.path += [str(Path(__file__).resolve().parents[1] / folder) for folder in ("system", "large")]

from api_server import ApiServer
from processes import Site

NODES = "/api/v1/nodes"
PODS = "/api/v1/namespaces/default/pods"
# Version 0 starts from the server's cache as it is, with an event for each pod in it.
BOUND_PODS = f"{PODS}?watch=1&resourceVersion=0&fieldSelector=spec.nodeName!%3D"
CONNECTIONS = 4
PATIENCE_S = 300  # for one answer, or for the next pod to be bound
MOST_WATCHES = 20  # the server ends a watch whose reader lags
PROGRESS_EVERY = 2000


@dataclass
class Cost:
    cpu_seconds: float
    wall_seconds: float
    peak_mb: float


@dataclass
class Outcome:
    start_up: Cost  # with the nodes, and one pod that shows when it is ready
    whole: Cost
    bindings: dict  # pod's name -> node's name


def progress(text):
    print(f"kube-scheduler: {text}", file=sys.stderr, flush=True)


def cost_so_far(pid, started):
    after_name = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    user_ticks, system_ticks = map(int, after_name[11:13])
    peak_kib = int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1])
    return Cost(
        cpu_seconds=(user_ticks + system_ticks) / os.sysconf("SC_CLK_TCK"),
        wall_seconds=time.monotonic() - started,
        peak_mb=peak_kib * 1024 / 1e6,
    )


class Connection(http.client.HTTPSConnection):
    def __init__(self, server):
        trust = ssl.create_default_context(cafile=server.ca_file)
        super().__init__("127.0.0.1", server.port, timeout=PATIENCE_S, context=trust)
        self.token = server.admin_token

    def call(self, method, path, body=None):
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"}
        self.request(method, path, body and json.dumps(body).encode(), headers)
        response = self.getresponse()
        assert response.status in (200, 201), f"{method} {path}: {response.read().decode()}"
        return response


def create(server, path, objects):
    def create_share(first):
        with closing(Connection(server)) as connection:
            for index in range(first, len(objects), CONNECTIONS):
                connection.call("POST", path, objects[index]).read()
                if (index + 1) % PROGRESS_EVERY == 0:
                    progress(f"created {index + 1:,} of {len(objects):,} in {path}")

    with ThreadPoolExecutor(CONNECTIONS) as pool:
        list(pool.map(create_share, range(CONNECTIONS)))


def delete_pod(server, name):
    with closing(Connection(server)) as connection:
        connection.call("DELETE", f"{PODS}/{name}?gracePeriodSeconds=0").read()


def bound_pods(server):
    """Yields the names of each pod that has or gets a node, and of that node; some twice."""
    for _ in range(MOST_WATCHES):
        with closing(Connection(server)) as connection:
            for line in connection.call("GET", BOUND_PODS):
                event = json.loads(line)
                if event["type"] == "ADDED":
                    yield event["object"]["metadata"]["name"], event["object"]["spec"]["nodeName"]
                elif event["type"] == "ERROR":
                    progress(f"the watch has failed: {event['object']['message']}")
    raise AssertionError(f"the API server has ended {MOST_WATCHES} watches")


def write_configuration(server):
    """The default profile. A negative `qps` turns the client's rate limit off."""
    configuration = {
        "apiVersion": "kubescheduler.config.k8s.io/v1",
        "kind": "KubeSchedulerConfiguration",
        "leaderElection": {"leaderElect": False},
        "clientConnection": {"kubeconfig": str(server.admin), "qps": -1},
    }
    path = server.folder / "scheduler.json"
    path.write_text(json.dumps(configuration))
    return path


def bind_all(server, pods):
    """Creates the pods, and runs a new scheduler until the last is bound."""
    create(server, PODS, pods)
    names = {pod["metadata"]["name"] for pod in pods}
    bindings = {}
    started = time.monotonic()
    process = server.start(
        "kube-scheduler", "--secure-port=0", f"--config={write_configuration(server)}"
    )
    try:
        for pod, node in bound_pods(server):
            if pod not in names or pod in bindings:
                continue
            bindings[pod] = node
            if len(bindings) % PROGRESS_EVERY == 0:
                progress(f"bound {len(bindings):,} of {len(pods):,} pods")
            if len(bindings) == len(pods):
                return cost_so_far(process.pid, started), bindings
    except TimeoutError:
        sys.exit(f"kube-scheduler stopped after {len(bindings)} pods:\n{process.log()[-2000:]}")
    finally:
        process.kill()


def schedule(objects, folder):
    nodes = [each for each in objects if each["kind"] == "Node"]
    pods = [each for each in objects if each["kind"] == "Pod"]
    with Site(folder) as site:
        progress("starting etcd and the API server")
        server = ApiServer(site)
        create(server, NODES, nodes)

        start_up, _ = bind_all(server, [pods[0] | {"metadata": {"name": "probe"}}])
        delete_pod(server, "probe")
        progress(f"starts in {start_up.cpu_seconds:.1f} s of CPU")
        return Outcome(start_up, *bind_all(server, pods))
