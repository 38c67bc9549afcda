"""A cluster's successive snapshots share their pieces."""

import random
import re

import pytest
from accounts import check_accounts, named
from contract import Refused, pb
from histories import BusyCluster
from processes import key


def pieces_of(site, digest):
    return re.split("[ ,]", site.redis.hget(key(f"input:{digest}"), "layout").decode())[1:]


def publish(client, cluster, replaced_pods=8):
    cluster.step(replaced_pods)
    state = cluster.snapshot()
    return client.publish(state).snapshot_digest, state


def stored(client, digest):
    return pb.Snapshot.FromString(client.call("GetInput", digest=digest).content)


def test_each_snapshot_adds_one_small_piece_and_comes_back_whole(site, broker):
    cluster = BusyCluster(pods=800)
    published = [publish(broker, cluster) for _ in range(70)]

    for digest, state in published:
        assert stored(broker, digest) == state
    assert len(named(site.redis, "piece")) == len(published) + 1, "and the policy's"
    assert max(len(pieces_of(site, digest)) for digest, _ in published) <= 7
    assert check_accounts(site.redis) < sum(state.ByteSize() for _, state in published) / 10


def test_an_unchanged_cluster_adds_nothing(site, broker):
    cluster = BusyCluster(pods=800)
    publish(broker, cluster)
    _, state = publish(broker, cluster)
    before = check_accounts(site.redis)

    broker.publish(state)
    assert check_accounts(site.redis) == before


def test_an_unlike_snapshot_is_stored_whole(site, broker):
    publish(broker, BusyCluster(pods=800, seed=1))
    digest, _ = publish(broker, BusyCluster(pods=800, seed=2))
    assert len(pieces_of(site, digest)) == 1


def test_a_cluster_may_come_back_to_an_earlier_state(site, broker):
    cluster = BusyCluster(pods=800)
    states = [publish(broker, cluster) for _ in range(3)]

    for digest, state in states * 2:
        broker.publish(state)
        assert stored(broker, digest) == state
    check_accounts(site.redis)


def test_no_piece_is_over_512_kib(site, broker):
    cluster = BusyCluster(pods=8)
    state = cluster.snapshot()
    state.warnings.add(code="Noise", message=random.Random(1).randbytes(1_200_000).hex())
    digest = broker.publish(state).snapshot_digest

    sizes = [site.redis.strlen(key(f"piece:{piece}")) for piece in pieces_of(site, digest)]
    assert len(sizes) == 3
    assert max(sizes) == 512 << 10
    assert stored(broker, digest) == state


@pytest.mark.parametrize("is_repeated", [False, True], ids=["the next", "the same"])
def test_damage_does_not_spread_to_later_snapshots(site, broker, is_repeated):
    cluster = BusyCluster(pods=800)
    publish(broker, cluster)
    digest, state = publish(broker, cluster)
    site.redis.setrange(key(f"piece:{pieces_of(site, digest)[0]}"), 100, "damage")
    with pytest.raises(Refused, match="cannot be decompressed"):
        stored(broker, digest)

    if is_repeated:
        broker.publish(state)
    else:
        digest, state = publish(broker, cluster)
    assert stored(broker, digest) == state
