"""Pools on one random tree, run until nothing more happens."""

import random
from collections import Counter

import pytest
from contract import pb
from processes import key
from random_pools import Cluster, nodes_past_limits, random_tree
from shared_clusters import current

ROUND_LIMIT = 40
# The last two have had commits that the script refused for ever. Not every seed comes to rest:
# under Kueue's fair sharing, two workloads of one pool can evict each other without end.
SEEDS = [0, 1, 2, 3, 4, 5, 33, 206]


class World:
    def __init__(self, site, client, seed):
        self.site = site
        self.client = client
        self.dice = random.Random(seed)
        self.tree = random_tree(self.dice)
        self.policy = pb.Policy(profile=self.dice.choice(["kueue", "kueue", "kueue-fair"]))
        names = ["east", "west", "north"][: self.dice.randint(2, 3)]
        self.clusters = [Cluster(name, self.tree) for name in names]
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

    def play_round(self):
        """Returns whether anything is still under way, pools that wake each other included."""
        change = self.last_change()
        events = 0
        for cluster in self.dice.sample(self.clusters, len(self.clusters)):
            cluster.requeue_some_victims(self.dice)
            self.client.decide(cluster.snapshot(), cluster.name, policy=self.policy)
            events += self.follow_journal()
        jobs = [job for cluster in self.clusters for job in cluster.jobs.values()]
        return events or change != self.last_change() or any(job.is_leaving for job in jobs)

    def reasons_to_wait(self):
        return {
            current(self.client, cluster.name, job.name).reason
            for cluster in self.clusters
            for job in cluster.jobs.values()
            if not job.usage
        }


@pytest.mark.parametrize("seed", SEEDS)
def test_pools_come_to_rest_within_the_limits_with_no_room_kept(site, service, seed):
    world = World(site, service, seed)
    for _ in range(4):
        for _ in range(2):
            for _ in range(world.dice.randint(2, 6)):
                world.dice.choice(world.clusters).add_job(world.dice)
            world.play_round()
        assert any(not world.play_round() for _ in range(ROUND_LIMIT)), "it never comes to rest"
        assert not {"Claimed", "Held"} & world.reasons_to_wait()
    site.berth("replay", "--verify")
