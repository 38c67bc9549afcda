"""Commands that are given several brokers."""

import json
import signal

import pytest
from clusters import Job, manifests, snapshot
from processes import PATIENCE_S, berth, free_port, key, until
from relay import Relay

STATE = snapshot(Job("a", 4))


def nowhere():
    return f"tcp://127.0.0.1:{free_port()}"


@pytest.mark.parametrize("fault", ["is gone", "has lost Redis"])
def test_every_command_passes_over_a_broker_that(site, service, fault):
    good = site.url
    site.start_broker(redis_url=f"redis://127.0.0.1:{free_port()}")
    if fault == "is gone":
        site.broker.kill()
    site.url = f"{site.url}, {good}"

    watch = site.start_berth("watch", "--server", site.url, "--count=1")
    watch.await_log("watching for entries")
    assert "1 admitted" in site.berth("publish", "--wait", "-", stdin=manifests(Job("a", 4))).stdout
    assert "up to date" in site.berth("status").stdout
    assert "1 entry verified" in site.berth("replay", "--verify").stdout
    assert "ml/a" in site.berth("explain", "--pool=default", "ml/a").stdout
    assert watch.wait() == 0


def test_a_broker_that_hangs_leaves_time_for_the_next(site, broker):
    good = site.url
    site.start_broker()
    site.broker.signal(signal.SIGSTOP)
    site.url = f"{site.url},{good}"

    assert "generation 1" in site.berth("publish", "--timeout=4s", "-", stdin=manifests()).stdout


def test_a_publish_whose_broker_dies_before_it_answers_counts_once(site, broker):
    good = site.url
    relay = Relay(site, marker=key("call:").encode())
    relay.commits_may_pass.clear()
    site.start_broker(redis_url=relay.url)
    (site.folder / "state.json").write_text(manifests(Job("a", 4)))
    publish = site.start_berth("publish", f"--server={site.url},{good}", "state.json")

    assert relay.commit_arrived.wait(PATIENCE_S)
    site.broker.signal(signal.SIGSTOP)
    relay.commits_may_pass.set()
    until(lambda: broker.status().pools, "the first broker's write is done")
    site.broker.kill()

    assert publish.wait() == 0
    assert "published generation 1 " in publish.output()
    assert broker.status().pools[0].generation == 1


def test_watch_moves_from_broker_to_broker_and_misses_nothing(site, service):
    urls, brokers = [], []
    for _ in range(3):
        site.start_broker()
        urls.append(site.url)
        brokers.append(site.broker)
    watch = site.start_berth("watch", "--server", ",".join(urls), "--after=0", "-ojson")

    def printed():
        return [json.loads(line)["sequence"] for line in watch.output().splitlines()]

    for count, end in enumerate([brokers[0].kill, brokers[1].stop, watch.kill], 1):
        service.decide(STATE)
        until(lambda count=count: watch.output().count("\n") == count, "the entry is printed")
        end()
    assert printed() == ["1", "2", "3"]


def test_if_all_fail_each_is_named():
    urls = [nowhere(), nowhere()]
    error = berth("status", env={"BERTH_SERVER": ",".join(urls)}, expect=1).stderr

    assert all(f"no broker at {url}: Connection refused" in error for url in urls)


def test_one_bad_address_is_refused_before_any_is_tried(site, broker):
    for rest in ("", "two:7400"):
        error = berth("status", f"--server={site.url},{rest}", expect=2).stderr
        assert f'--server: "{rest}" is not an address' in error
