"""examples/kubernetes on a real API server. The tests play the kubelet and the controllers."""

import signal

import pytest
from api_server import ApiServer
from contract import now_ms, pb
from example_clients import EXAMPLES, python, start, start_guarded_broker
from kubernetes_objects import gang, make, node, pod, priority_class
from processes import Site, until

POOL = "test"


@pytest.fixture(scope="module")
def api(tmp_path_factory):
    with Site(tmp_path_factory.mktemp("kubernetes")) as site:
        api = ApiServer(site)
        api.define_custom_kinds()
        api.create(priority_class("low", 10), priority_class("high", 1000))
        api.token_file = site.folder / "executor.token"
        token = api.account_token(EXAMPLES / "kubernetes/rbac.yaml", "berth-executor")
        api.token_file.write_text(token)
        yield api


class Cluster:
    """Two nodes of four GPUs, and a berth of its own."""

    def __init__(self, site, api):
        self.site = site
        self.api = api
        self.cursor_file = site.folder / "cursor"
        api.create(node("a", 4), node("b", 4))
        site.start_redis()
        # The loop's broker wants a token; the test's own does not.
        self.credentials = start_guarded_broker(site)
        self.guarded_url = site.url
        self.berth = site.start_broker()

    def start_loop(self, interval_s=0.3):
        flags = {
            "api": self.api.url,
            "api-token": self.api.token_file,
            "api-ca": self.api.ca_file,
            "server": self.guarded_url,
            "pool": POOL,
            "cursor": self.cursor_file,
            "interval": interval_s,
        }
        argv = [*python("kubernetes/loop.py"), "--scheduler=volcano", "--scheduler=berth"]
        argv += [f"--{name}={value}" for name, value in flags.items()]
        return start(self.site, argv, self.credentials | {"PYTHONPATH": str(EXAMPLES / "python")})

    def start(self, *worker_flags):
        self.site.start_worker(*worker_flags)
        return self.start_loop()

    def decide_while_the_loop_is_away(self, *worker_flags):
        """The loop publishes, and is killed before there is an answer. Returns that entry."""
        loop = self.start_loop(interval_s=600)
        until(self.cursor_file.exists, "the loop has published")
        loop.kill()
        self.site.start_worker(*worker_flags)
        return until(self.berth.journal, "there is an entry")[0]

    def await_bound(self, *names):
        until(lambda: self.api.bound_pods().keys() >= set(names), f"{names} are bound")

    def run_gang(self, name, *shape):
        objects = gang(name, *shape)
        names = [each["metadata"]["name"] for each in objects[1:]]
        self.api.create(*objects)
        self.await_bound(*names)
        for each in names:
            ready = {"type": "Ready", "status": "True"}
            self.api.set_status("pod", each, phase="Running", conditions=[ready])

    def terminating(self):
        pods = (each["metadata"] for each in self.api.list("pods"))
        return {each["name"] for each in pods if "deletionTimestamp" in each}

    def protect(self, name):
        spec = {"maxUnavailable": 0, "selector": {"matchLabels": {"gang": name}}}
        self.api.create(make("policy/v1", "PodDisruptionBudget", name, spec=spec))
        self.api.set_status("pdb", name, observedGeneration=1, currentHealthy=1, desiredHealthy=1)

    def cursor(self):
        return pb.Cursor.FromString(self.cursor_file.read_bytes())

    def await_read(self, sequence):
        until(lambda: self.cursor().sequence >= sequence, f"the loop is past entry {sequence}")

    def await_rounds(self):
        """Until the loop has acted on a snapshot that was taken after now."""
        asked_ms = now_ms()
        until(self.cursor_file.exists, "the loop has published")
        newer = until(
            lambda: [each for each in self.berth.journal() if each.taken_at_ms > asked_ms],
            "a later snapshot is decided",
        )
        self.await_read(newer[0].sequence)


@pytest.fixture
def cluster(api, tmp_path):
    with Site(tmp_path) as site:
        yield Cluster(site, api)
    api.empty()


def test_a_gang_is_bound_and_then_evicted_for_one_of_higher_priority(api, cluster):
    loop = cluster.start()
    cluster.run_gang("sweep", 2, 4, "low")
    assert sorted(api.bound_pods().values()) == ["a", "b"]

    api.create(*gang("train", 4, 2, "high"))
    until(lambda: cluster.terminating() == {"sweep-0", "sweep-1"}, "the sweep is evicted")
    conditions = api.list("pods")[0]["status"]["conditions"]
    assert "EvictionByEvictionAPI" in [each.get("reason") for each in conditions]

    # Half of the gang would fit now.
    api.remove("pod", "sweep-0")
    cluster.await_rounds()
    assert api.bound_pods().keys() == {"sweep-1"}

    api.remove("pod", "sweep-1")
    cluster.await_bound("train-0", "train-1", "train-2", "train-3")
    assert sorted(api.bound_pods().values()) == ["a", "a", "b", "b"]
    until(lambda: cluster.berth.status().pools[0].holds == 0, "snapshots have ended all holds")
    assert loop.log().count("done: ") == 2 + 2 + 4
    assert "WARNING" not in loop.log()
    assert "ERROR" not in loop.log()
    cluster.site.berth("replay", "--verify")


def test_the_pods_of_another_scheduler_are_left_to_it(api, cluster):
    api.create(
        pod("theirs", 4, "default-scheduler", nodeName="a", priorityClassName="high"),
        pod("their-next", 4, "default-scheduler", priorityClassName="high"),
        pod("ours", 4),
    )
    cluster.start()

    cluster.await_bound("ours")

    assert api.bound_pods() == {"theirs": "a", "ours": "b"}


def test_a_budget_stops_the_eviction_and_berth_hears_of_it(api, cluster):
    # The decision would outlast the test, were it not reported.
    loop = cluster.start("--validity=10m")
    cluster.run_gang("loose", 1, 4, "low")
    cluster.run_gang("protected", 1, 4, "low")
    cluster.protect("protected")

    api.create(*gang("train", 2, 4, "high"))
    loop.await_log("giving up default/train: cannot evict default/protected-0")

    until(lambda: cluster.berth.status().pools[0].holds == 0, "the report has ended the holds")
    cluster.await_rounds()
    assert loop.log().count("giving up") == 1
    assert cluster.terminating() == set()


def test_a_gang_with_a_replaced_pod_is_declined_and_bound_by_a_new_decision(api, cluster):
    objects = gang("train", 2, 4)
    api.create(*objects)
    cluster.decide_while_the_loop_is_away("--validity=10m")
    api.remove("pod", "train-1")
    api.create(objects[-1])

    loop = cluster.start_loop()
    cluster.await_bound("train-0", "train-1")

    before_giving_up, _ = loop.log().split("giving up default/train: cannot bind default/train-1")
    assert "done: " not in before_giving_up


def test_a_pod_that_has_taken_a_victims_name_is_not_evicted(api, cluster):
    api.create(
        pod("steady", 4, nodeName="a", priorityClassName="high"),
        pod("victim", 4, nodeName="b", priorityClassName="low"),
        pod("urgent", 4, priorityClassName="high"),
    )
    entry = cluster.decide_while_the_loop_is_away()
    assert entry.decisions.decisions[0].targets[0].pods == ["default/victim"]
    api.remove("pod", "victim")
    api.create(pod("victim", 0, nodeName="b"))

    cluster.start_loop()
    cluster.await_bound("urgent")

    assert api.bound_pods().keys() == {"steady", "victim", "urgent"}
    assert cluster.terminating() == set()


def test_an_entry_that_is_read_twice_changes_nothing_more(api, cluster):
    api.create(*gang("train", 2, 4))
    entry = cluster.decide_while_the_loop_is_away("--validity=10m")
    cursor = cluster.cursor_file.read_bytes()
    loop = cluster.start_loop()
    cluster.await_read(entry.sequence)
    loop.kill()
    pods = api.list("pods")

    cluster.cursor_file.write_bytes(cursor)
    loop = cluster.start_loop()
    cluster.await_read(entry.sequence)

    assert loop.log().count("done: bind") == 2
    assert "giving up" not in loop.log()
    assert api.list("pods") == pods


def test_an_entry_that_has_expired_is_not_acted_on(api, cluster):
    api.create(pod("late", 1))
    entry = cluster.decide_while_the_loop_is_away("--validity=1s")
    api.kubectl("cordon", "a", "b")  # so that no later entry binds it
    until(lambda: now_ms() > entry.valid_until_ms, "the entry has expired")

    loop = cluster.start_loop()
    cluster.await_rounds()

    assert f"entry {entry.sequence} has expired" in loop.log()
    assert api.bound_pods() == {}


def test_it_goes_on_after_redis_has_restarted_or_lost_everything(api, cluster):
    loop = cluster.start("--validity=2s")
    cluster.await_rounds()

    cluster.site.redis_server.kill()
    cluster.site.start_redis()
    loop.await_log("Redis has restarted")
    api.create(pod("after-restart", 1))
    cluster.await_bound("after-restart")

    cluster.site.redis.flushall()
    loop.await_log("(code 11)")
    api.create(pod("after-loss", 1))
    cluster.await_bound("after-loss")


def test_a_request_with_no_answer_is_neither_reported_nor_passed_over(api, cluster):
    api.create(pod("patient", 1))
    loop = cluster.start_loop(interval_s=600)
    until(cluster.cursor_file.exists, "the loop has published")
    cursor = cluster.cursor()

    api.process.signal(signal.SIGSTOP)
    try:
        cluster.site.start_worker("--validity=1s")
        loop.await_log("no answer from the API server")
    finally:
        api.process.signal(signal.SIGCONT)

    assert "giving up" not in loop.log()
    assert cluster.cursor() == cursor


def test_it_reads_past_the_first_page_and_needs_no_custom_kinds(api, cluster):
    api.kubectl("delete", "crd", "--all")
    api.create(*(pod(f"a-{number}", 1, "default-scheduler") for number in range(500)), pod("z", 1))
    try:
        cluster.start()
        cluster.await_bound("z")
    finally:
        api.kubectl("delete", "--raw=/api/v1/namespaces/default/pods")
        api.define_custom_kinds()
