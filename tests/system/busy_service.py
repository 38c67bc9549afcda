"""A broker, a worker and a bridge that have something to show for every metric."""

import json

import pytest
from contract import Refused, now_ms, pb
from mcad_objects import subtree
from nats_bus import NatsPeer, NatsServer
from processes import until
from rest import Rest, start_http_broker
from shared_clusters import LOWER_PRIORITY, Node, Work, declaration, declare, state

OWN = declaration(Node("own", 10, settings={"preempt_within_queue": LOWER_PRIORITY}))


class BusyService:
    def __init__(self, site):
        site.start_redis()
        self.broker = start_http_broker(site)
        self.worker = Rest(site, site.start_worker("--http=127.0.0.1:0"))
        bus = NatsServer(site)
        self.peer = NatsPeer(site, bus, "berth")
        flags = ["--bus", bus.url, "--server", site.url, "--http=127.0.0.1:0"]
        self.bridge = Rest(site, site.start_berth("bridge", *flags))
        self.listeners = [self.broker, self.worker, self.bridge]
        self.client = site.connect()
        self.rounds = 0

        self.shared = declare(self.client, Node("q", 10, parent="all"))
        forest = [subtree(None, root=10), subtree("root", a=4)]
        listed = json.dumps({"apiVersion": "v1", "kind": "List", "items": forest})
        site.berth("quota apply", "-", stdin=listed)
        self.work()

    def work(self):
        """Moves the counters: there is an admission, an eviction, a wait and a failed call."""
        self.rounds += 1
        pool = f"pool-{self.rounds}"
        works = [
            Work("low", "own", 6, running=True),
            Work("high", "own", 9, priority=1),
            Work("huge", "own", 11),
        ]
        self.client.decide(state(self.shared, Work("a", "q", 1)), "east")
        with pytest.raises(Refused):
            self.client.publish(state(OWN), "")
        request = pb.PublishSnapshotRequest(
            pool=pool, snapshot=state(OWN, *works), taken_at_ms=now_ms()
        )
        self.peer.send("snapshots", request.SerializeToString())
        until(
            lambda: any(
                pb.Entry.FromString(each.body).pool == pool for each in self.peer.decisions
            ),
            "the bridge has sent the answer",
        )
