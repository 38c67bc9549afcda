"""Pools on one random tree, run until nothing more happens."""

import os
import random
from collections import Counter

import pytest
from contract import now_ms, pb
from node_pools import NodeCluster
from processes import key, until
from random_pools import FLAVORS, RESOURCES, Cluster, nodes_past_limits, random_tree
from shared_clusters import current

POOLS = ["east", "west", "north"]
ROUND_LIMIT = 40
# The last two have had commits that the script refused for ever. Not every seed comes to rest:
# under Kueue's fair sharing, two workloads of one pool can evict each other without end.
SEEDS = [0, 1, 2, 3, 4, 5, 33, 206]
NODE_SEEDS = range(int(os.environ.get("NODE_POOL_SEEDS", "1")))


class World:
    def __init__(self, site, client, dice, clusters, profile):
        """Several clusters share their tree."""
        self.site = site
        self.client = client
        self.dice = dice
        self.tree = clusters[0].tree
        self.policy = pb.Policy(profile=profile)
        self.clusters = clusters
        if len(clusters) > 1:
            client.call("ApplyQuota", declaration=self.tree)
        self.cursor = client.status().end

    def follow_journal(self):
        """Returns how many jobs were started or told to stop."""
        page = self.client.call("ReadDecisions", cursor=self.cursor, limit=1000)
        self.cursor = page.cursor
        events = 0
        for entry in page.entries:
            events += sum(each.apply(entry) for each in self.clusters if each.name == entry.pool)
            used = sum((cluster.used() for cluster in self.clusters), Counter())
            assert not nodes_past_limits(self.tree, used)
        return events

    def last_change(self):
        return self.site.redis.hget(key("quota"), "changed:releases")

    def play_turn(self, cluster):
        cluster.advance(self.dice)
        self.client.decide(cluster.snapshot(), cluster.name, policy=self.policy)
        return self.follow_journal()

    def play_round(self):
        """Returns whether anything is still under way, pools that wake each other included."""
        change = self.last_change()
        was_busy = any(cluster.is_busy() for cluster in self.clusters)
        events = sum(map(self.play_turn, self.dice.sample(self.clusters, len(self.clusters))))
        return events or was_busy or change != self.last_change()

    def play_arrivals(self):
        for _ in range(self.dice.randint(2, 6)):
            self.dice.choice(self.clusters).add_job(self.dice)
        self.play_round()

    def come_to_rest(self, round_limit=ROUND_LIMIT):
        assert any(not self.play_round() for _ in range(round_limit)), "it never comes to rest"
        reasons = {
            current(self.client, cluster.name, job.name).reason
            for cluster in self.clusters
            for job in cluster.waiting_jobs()
        }
        assert not {"Claimed", "Held"} & reasons


class NodeWorld(World):
    """Reads are overtaken and grants given up, too; and each pool's charge must be exact."""

    def play_turn(self, cluster):
        slow_read = {"snapshot": cluster.snapshot(), "taken_at_ms": now_ms() - 1}
        if self.dice.random() < 0.1 and (grant := cluster.give_up_a_grant()):
            self.report(*grant)
        events = super().play_turn(cluster)
        until(lambda: self.is_charged_exactly(cluster), f"{cluster.name} is charged what it has")
        if self.dice.random() < 0.2:
            self.client.decide(pool=cluster.name, **slow_read)
            return 1 + self.follow_journal()
        return events

    def report(self, sequence, job):
        kind = self.dice.choice([pb.OUTCOME_KIND_DECLINED, pb.OUTCOME_KIND_FAILED])
        outcome = pb.Outcome(workload=f"ml/{job.name}", uid=job.name, kind=kind)
        self.client.call("ReportOutcome", sequence=sequence, outcomes=[outcome])

    def is_charged_exactly(self, cluster):
        self.follow_journal()
        charged = {cell: used for cell, (used, _) in self.site.local_charges(cluster.name).items()}
        for pool in self.client.call("GetQuota").pools:
            if pool.pool == cluster.name:
                charged |= {(c.queue, c.flavor, c.resource): c.used for c in pool.charges}
        return +Counter(charged) == {
            (self.tree.queues[queue].name, FLAVORS[flavor], RESOURCES[resource]): amount
            for (queue, flavor, resource), amount in cluster.used().items()
        }


@pytest.mark.parametrize("seed", SEEDS)
def test_pools_come_to_rest_within_the_limits_with_no_room_kept(site, service, seed):
    dice = random.Random(seed)
    tree = random_tree(dice)
    profile = dice.choice(["kueue", "kueue", "kueue-fair"])
    clusters = [Cluster(name, tree) for name in POOLS[: dice.randint(2, 3)]]
    world = World(site, service, dice, clusters, profile)
    for _ in range(4):
        for _ in range(2):
            world.play_arrivals()
        world.come_to_rest()
    site.berth("replay", "--verify")


@pytest.mark.parametrize("pool_count", [1, 3])
@pytest.mark.parametrize("profile", ["berth", "berth-fair"])
@pytest.mark.parametrize("seed", NODE_SEEDS)
def test_pools_with_nodes_come_to_rest_too(site, service, seed, profile, pool_count):
    dice = random.Random(f"{seed} {profile}")
    tree = random_tree(dice)
    for flavor in tree.flavors:
        flavor.node_labels.add(key="model", value=flavor.name)
    clusters = [NodeCluster(name, tree, dice) for name in POOLS[:pool_count]]
    world = NodeWorld(site, service, dice, clusters, profile)
    for _ in range(3):
        for _ in range(3):
            world.play_arrivals()
        world.come_to_rest(4 * ROUND_LIMIT)
        for cluster in clusters:
            cluster.disturb()
    site.berth("replay", "--verify")
