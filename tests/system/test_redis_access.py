"""Sharing a Redis: prefixes, and the ACL that the docs give."""

import re

from clusters import Job, report, snapshot, verdicts
from contract import pb
from processes import berth, key
from program import ROOT
from replicated_redis import ReplicatedRedis

STATE = snapshot(Job("a", 4))


def documented_acl():
    page = (ROOT / "docs" / "redis.md").read_text()
    return re.search(r"^ACL SETUSER [^`]*", page, re.MULTILINE)[0].split()


def test_ledgers_with_different_prefixes_share_nothing(site):
    site.start_redis()
    tags = {"": "{berth}", "?prefix=a": "{a}", "?prefix=a:pool": "{a:pool}"}
    for options in tags:
        client = site.start_broker(redis_url=site.redis_url + options)
        site.start_worker(redis_url=site.redis_url + options)
        entry = client.decide(STATE, key("lab"), idempotency_key="k")

        assert (entry.sequence, entry.pool, verdicts(entry)) == (1, key("lab"), {"a": "ADMIT"})
        assert len(client.status().workers) == 1

    names = [name.decode() for name in site.redis.scan_iter()]
    assert {name[: name.index("}") + 1] for name in names} == set(tags.values())
    assert all(f"{tag}:pool:{key('lab')}" in names for tag in tags.values())


def test_the_documented_acl_is_enough(site):
    servers = ReplicatedRedis(site)
    site.redis.execute_command(*(word.replace("{berth}", "{team}") for word in documented_acl()))
    site.redis.config_set("maxmemory-policy", "allkeys-lru")
    url = f"redis://berth:PASSWORD@127.0.0.1:{servers.primary.port}/1?prefix=team&replicas=1"
    client = site.start_broker(redis_url=url)
    worker = site.start_worker(redis_url=url)

    entry = client.decide(STATE, idempotency_key="k")
    report(client, entry, "a", pb.OUTCOME_KIND_DECLINED)
    assert verdicts(client.decide(STATE)) == {"a": "ADMIT"}
    client.call("Explain", pool="lab", workload="a")
    site.berth("status")
    assert "2 entries verified" in berth("replay", "--verify", "--redis", url).stdout
    worker.await_log("maxmemory-policy allkeys-lru")
    worker.stop()
    site.broker.stop()

    assert {each["object"] for each in site.redis.acl_log()} == {"config|get"}


def test_the_documented_acl_has_every_command_in_the_source(site):
    """Also those of paths that the test above does not take."""
    site.start_redis()
    allowed = {"auth", "config"}  # the one needs no permission, and berth does without the other
    for rule in documented_acl():
        if rule.startswith("+@"):
            allowed.update(site.redis.acl_cat(rule[2:]))
        elif rule.startswith("+"):
            allowed.add(rule[1:].partition("|")[0])

    call = re.compile(r"""redis\.p?call\('(\w+)|redis_(?:command|follow_up)\([^"]*"([A-Z]+)""")
    sources = [path for kind in ("*.c", "*.lua") for path in (ROOT / "broker").rglob(kind)]
    used = {"".join(each).lower() for path in sources for each in call.findall(path.read_text())}
    assert {"xadd", "wait"} <= used <= allowed
