"""Finding the primary through sentinels, and following it when it changes."""

from clusters import Job, snapshot, verdicts
from contract import now_ms
from processes import free_port, key, until
from replicated_redis import PRIMARY_NAME, DataServer, ReplicatedRedis, Sentinel
from shared_clusters import Node, declare, state

STATE = snapshot(Job("a", 4))
LATER = snapshot(Job("a", 4), Job("b", 4))


def start_and_decide(site, servers):
    client = site.start_broker()
    site.worker = site.start_worker()
    client.decide(STATE)
    servers.primary.await_replicas(1)
    return client


def assert_carries_on(site, client, servers):
    for process in (site.broker, site.worker):
        process.await_log(f"the primary is 127.0.0.1, port {servers.primary.port}")

    entry = client.decide(LATER)
    assert (entry.sequence, verdicts(entry)) == (2, {"a": "Held", "b": "ADMIT"})
    assert servers.primary.client.xlen(key("journal")) == 2


def test_the_service_outlives_its_primary_and_a_sentinel(site):
    servers = ReplicatedRedis(site, sentinels=3)
    client = start_and_decide(site, servers)
    servers.set_patience(1000)
    servers.sentinels[0].process.kill()
    servers.primary.process.kill()
    servers.await_new_primary()

    assert_carries_on(site, client, servers)


def test_a_primary_that_is_replaced_and_does_not_know_it_is_left(site):
    servers = ReplicatedRedis(site, sentinels=1)
    former = servers.primary
    former.client.execute_command("ACL SETUSER default -slaveof -replicaof")  # it is never told
    client = start_and_decide(site, servers)
    servers.fail_over()

    assert_carries_on(site, client, servers)
    assert former.client.info("replication")["role"] == "master"
    assert former.client.xlen(key("journal")) == 1


def test_a_broker_that_lags_a_failover_takes_a_cursor_of_the_new_primary(site):
    servers = ReplicatedRedis(site, sentinels=1)
    ahead, behind = site.start_broker(), site.start_broker()
    for _ in range(20):  # so each of its threads has just asked the sentinel
        before = behind.status().end
    servers.primary.await_replicas(1)
    servers.switch_at_once()

    cursor = until(lambda: (end := ahead.status().end) != before and end, "one broker knows")
    assert behind.call("ReadDecisions", cursor=cursor).cursor == cursor


def test_shared_quota_stays_closed_for_what_a_replaced_primary_still_grants(site):
    servers = ReplicatedRedis(site, sentinels=1)
    ahead = site.start_broker("--skew=100ms")
    behind = site.start_broker(redis_url=servers.primary.url)
    queues = declare(behind, Node("q", 1))
    site.start_worker("--validity=1s")
    behind.decide(state(queues))
    servers.primary.await_replicas(1)
    servers.switch_at_once()

    opening_ms = until(lambda: ahead.status().awaited_after_ms, "shared quota is closed")
    while now_ms() < opening_ms - 500:
        behind.publish(state(queues))
    last = behind.call("ReadDecisions", cursor={"sequence": behind.status().end.sequence - 1})
    assert last.entries[0].valid_until_ms <= opening_ms


def test_sentinels_that_are_away_or_name_a_replica_are_passed_over(site):
    servers = ReplicatedRedis(site, sentinels=1)
    mistaken = Sentinel(site).start(servers.replicas[0], quorum=2)
    ports = [free_port(), mistaken.port, servers.sentinels[0].port]

    def url(ports):
        return f"redis+sentinel://{','.join(f'127.0.0.1:{port}' for port in ports)}/{PRIMARY_NAME}"

    assert "is a replica" in site.start_broker(redis_url=url(ports[1::-1])).status().problem
    assert site.start_broker(redis_url=url(ports)).status().ready


def test_the_loss_of_every_sentinel_costs_no_connection(site):
    servers = ReplicatedRedis(site, sentinels=1)
    worker = site.start_worker()
    worker.await_log("ready: Redis")
    servers.sentinels[0].process.kill()

    def heartbeat_ms():
        [member] = site.redis.hvals(key("members"))
        return int(member.split()[0])

    killed_ms = heartbeat_ms()
    until(lambda: heartbeat_ms() > killed_ms + 1500, "it has asked the sentinel, and gone on")
    assert "not ready" not in worker.log()


def test_sentinels_have_a_password_of_their_own(site):
    servers = ReplicatedRedis(site, sentinels=1, sentinel_password="s3cret&@")
    assert "NOAUTH" in site.start_broker().status().problem
    wrong = site.start_broker(redis_url=site.redis_url + "?sentinel_password=s3cret")
    assert "WRONGPASS" in wrong.status().problem
    assert "s3cret" not in wrong.status().problem + site.broker.log()

    rules = ["on", ">other", "+sentinel|get-master-addr-by-name"]
    servers.sentinels[0].client.execute_command("ACL SETUSER", "berth", *rules)
    as_user = site.redis_url + "/2?sentinel_user=berth&sentinel_password=other"
    assert site.start_broker(redis_url=as_user).status().ready

    site.redis_url += "/2?sentinel_password=s3cret%26%40"
    site.start_broker().publish(STATE)
    assert list(site.redis.info("keyspace")) == ["db2"]


def test_a_url_that_misses_the_primary_says_how(site):
    servers = ReplicatedRedis(site, sentinels=1)

    assert (
        "no primary of that" in site.start_broker(redis_url=site.redis_url + "x").status().problem
    )
    plain = site.start_broker(redis_url=servers.sentinels[0].url)
    assert "is a sentinel: name it as redis+sentinel://" in plain.status().problem


def test_a_server_that_has_become_a_replica_is_hung_up_on(site):
    """So a name that has moved to its successor is looked up again."""
    server = DataServer(site).start()
    worker = site.start_worker(redis_url=server.url)
    worker.await_log("ready: Redis")

    def connections():
        return {each["id"] for each in server.client.client_list()} - {own}

    own = str(server.client.client_id())
    before = connections()
    server.client.replicaof("127.0.0.1", free_port())
    worker.await_log("READONLY")
    until(lambda: not before & connections(), "the worker has hung up")
