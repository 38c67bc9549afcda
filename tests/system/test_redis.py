"""Redis as it is deployed, and as it fails."""

import re
import signal

import contract
import pytest
from clusters import Job, manifests, snapshot, verdicts
from contract import Refused
from processes import PATIENCE_S, berth, free_port, key, until
from relay import Relay

STATE = snapshot(Job("a", 4))


def await_ready(client):
    until(lambda: client.status().ready, "the broker is ready")


def test_while_redis_is_away_nothing_is_ready_and_all_recovers(site, service):
    service.decide(STATE)
    site.redis_server.kill()

    site.broker.await_log("not ready")
    site.worker.await_log("not ready")
    assert "not ready: Redis" in site.berth("status", expect=1).stderr
    with pytest.raises(Refused) as caught:
        service.publish(STATE)
    assert caught.value.code == contract.UNAVAILABLE
    assert verdicts(service.call("Schedule", snapshot=STATE)) == {"a": "ADMIT"}

    site.start_redis()
    await_ready(service)
    entry = service.decide(snapshot(Job("a", 4), Job("b", 4)))
    assert (entry.sequence, verdicts(entry)) == (2, {"a": "Held", "b": "ADMIT"})
    site.worker.await_log("ready: Redis is at", times=2)


def test_a_redis_that_takes_no_writes_is_not_ready(site, service):
    site.redis.config_set("min-replicas-to-write", 1)
    assert "NOREPLICAS" in site.berth("status", expect=1).stderr

    site.redis.config_set("min-replicas-to-write", 0)
    site.berth("status")


def test_the_parts_may_start_in_any_order(site):
    (site.folder / "state.json").write_text(manifests(Job("a", 4)))
    site.start_broker()
    site.start_worker().await_log("not ready")
    publish = site.start_berth("publish", "--server", site.url, "--wait", "state.json")
    site.start_redis()

    assert publish.wait() == 0
    assert "1 admitted" in publish.output()


def test_a_commit_that_redis_refuses_is_not_published(site, broker):
    receipt = broker.publish(STATE)
    site.redis.config_set("maxmemory", 1)
    site.start_worker().await_log("not committed")

    assert list(broker.call("ReadDecisions", wait_ms=300).entries) == []
    assert not site.local_charges("lab")
    site.redis.config_set("maxmemory", 0)
    broker.publish(STATE)
    assert verdicts(broker.await_entry(receipt)) == {"a": "ADMIT"}


@pytest.mark.parametrize("refusal", ["OOM", "READONLY"])
def test_a_full_or_read_only_redis_refuses_a_commit_whole(site, broker, refusal):
    relay = Relay(site)
    site.start_worker("--lease=1h", redis_url=relay.url)
    broker.decide(STATE)
    relay.commits_may_pass.clear()
    receipt = broker.publish(snapshot(Job("a", 4), Job("b", 4)))
    until(lambda: relay.commits == 2, "the commit is on its way")

    def ledger():
        pool = site.redis.hmget(key("pool:lab"), "holds", "answer", "sequence", "commit_id")
        others = ("journal", "sequence", "followers", "pools")
        return pool, site.local_charges("lab"), [site.redis.dump(key(name)) for name in others]

    before = ledger()
    relay.commit_answered.clear()
    if refusal == "OOM":
        site.redis.config_set("maxmemory", 1)
    else:
        site.redis.replicaof("127.0.0.1", free_port())
    relay.commits_may_pass.set()
    assert relay.commit_answered.wait(PATIENCE_S)
    assert ledger() == before
    with pytest.raises(Refused, match=refusal):
        broker.publish(STATE)

    site.redis.config_set("maxmemory", 0)
    site.redis.replicaof("no", "one")
    broker.publish(snapshot(Job("a", 4), Job("b", 4)))
    assert verdicts(broker.await_entry(receipt)) == {"a": "Held", "b": "ADMIT"}


def test_a_key_of_the_wrong_type_stops_a_commit_before_its_first_write(site, service):
    site.redis.set(key("counters"), "in the way")
    result = site.berth("publish", "--pool=lab", "--wait", "-", stdin=manifests(), expect=1)

    assert "is a string, not a hash" in result.stderr
    assert "is a string, not a hash" in site.berth("status").stdout
    assert service.journal() == []


def test_a_call_that_timed_out_in_the_queue_is_not_carried_out(site, broker):
    site.redis.client_pause(3000, all=False)  # only writes wait, so each publish takes a thread
    busy = [site.connect() for _ in range(4)]
    for each in busy:
        each.send("PublishSnapshot", pool="busy", snapshot=STATE, taken_at_ms=1)

    def blocked_publishes():
        return sum(each["cmd"] == "set" for each in site.redis.client_list())

    until(lambda: blocked_publishes() == len(busy), "all the broker's threads are taken")
    broker.send("PublishSnapshot", pool="late", snapshot=STATE, taken_at_ms=1, timeout_ms=1)

    assert broker.receive_reply().code == contract.DEADLINE_EXCEEDED
    assert [each.receive_reply().code for each in busy] == [0] * len(busy)
    assert [pool.name for pool in broker.status().pools] == ["busy"]


def test_a_publish_whose_redis_changes_midway_still_has_its_snapshot(site):
    site.start_redis()
    relay = Relay(site, marker=key("piece:").encode())
    relay.commits_may_pass.clear()
    client = site.start_broker(redis_url=relay.url)
    client.send("PublishSnapshot", pool="lab", snapshot=STATE, taken_at_ms=1)
    assert relay.commit_arrived.wait(PATIENCE_S)

    site.broker.signal(signal.SIGSTOP)
    relay.commits_may_pass.set()
    assert relay.commit_answered.wait(PATIENCE_S)
    site.redis.client_kill_filter(_type="normal", skipme=True)
    site.redis.flushall()
    until(lambda: not relay.connections, "the relay has hung up")
    site.broker.signal(signal.SIGCONT)

    digest = client.receive("PublishSnapshot").snapshot_digest
    assert contract.pb.Snapshot.FromString(client.call("GetInput", digest=digest).content) == STATE


def test_scripts_are_loaded_again_after_a_flush(site, service):
    service.decide(STATE)
    site.redis.script_flush()

    assert verdicts(service.decide(STATE)) == {"a": "Held"}


def test_a_ledger_of_another_format_is_left_alone(site):
    site.start_redis()
    site.redis.set(key("format"), 2)
    client = site.start_broker()
    site.start_worker().await_log("format 2")

    assert "format 2" in client.status().problem
    with pytest.raises(Refused, match="format 2"):
        client.publish(STATE)
    assert site.redis.keys() == [key("format").encode()]


def test_a_redis_that_is_too_old_is_refused_with_advice(site):
    site.start_redis()
    relay = Relay(site)
    version = re.compile(rb"(?<=redis_version:)\d")
    relay.alter_reply = lambda data: version.sub(b"6", data)
    site.start_worker(redis_url=relay.url).await_log("upgrade it to 7.0 or later")

    assert "has version 6." in site.start_broker(redis_url=relay.url).status().problem
    assert site.redis.keys() == []


@pytest.mark.parametrize(
    ("flags", "warnings"),
    [
        ([], []),
        (["--maxmemory-policy", "volatile-lru"], ["maxmemory-policy volatile-lru: when it is"]),
        (["--appendonly", "no"], ["appendonly no: a restart loses"]),
        (["--appendfsync", "everysec"], ["appendfsync everysec: a power cut"]),
    ],
)
def test_each_risky_setting_is_warned_of(site, flags, warnings):
    site.start_redis("--appendfsync", "always", *flags)
    worker = site.start_worker()
    worker.await_log("ready: Redis")
    worker.stop()

    assert worker.log().count("Redis has ") == len(warnings)
    assert all(warning in worker.log() for warning in warnings)


def test_password_and_database_come_from_the_url_and_stay_secret(site):
    site.start_redis("--requirepass", "s3cret@/", "--unixsocket", "redis.sock")
    wrong = site.start_broker(redis_url=f"redis://:guess@127.0.0.1:{site.redis_port}")
    assert "WRONGPASS" in wrong.status().problem

    url = f"redis://:s3cret%40%2F@127.0.0.1:{site.redis_port}/3"
    client = site.start_broker(redis_url=url)
    worker = site.start_worker(redis_url="unix://default:s3cret%40%2F@redis.sock?db=3")
    assert verdicts(client.decide(STATE)) == {"a": "ADMIT"}
    assert "1 entry verified" in berth("replay", "--verify", env={"BERTH_REDIS": url}).stdout

    site.redis.execute_command("AUTH", "s3cret@/")
    assert list(site.redis.info("keyspace")) == ["db3"]
    assert "s3cret" not in site.broker.log() + worker.log() + site.berth("status").stdout
