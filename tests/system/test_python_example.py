"""examples/python: a producer and a consumer on pynng."""

import pytest
from example_clients import python, run, start, start_guarded_broker
from processes import Site, until


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    with Site(tmp_path_factory.mktemp("python")) as site:
        site.start_redis()
        site.credentials = start_guarded_broker(site)
        site.start_worker()
        yield site


def produce(site, pool, *jobs, env=None, expect=0):
    argv = [*python("python/producer.py"), "--server", site.url, "--pool", pool, *jobs]
    return run(argv, site.credentials if env is None else env, expect)


def consume(site, pool):
    flags = ["--server", site.url, "--pool", pool, "--cursor", site.folder / pool]
    return start(site, [*python("python/consumer.py"), *flags], site.credentials)


def verdicts(consumer, count):
    until(lambda: consumer.output().count("\n") >= count, f"{count} decisions are printed")
    return [line.split(":")[0].split(maxsplit=1)[1] for line in consumer.output().splitlines()]


def test_the_consumer_prints_the_answer_and_after_a_crash_only_the_next(guarded, pool):
    receipt = produce(guarded, pool, "train=6", "sweep=4").stdout
    assert receipt == f"published generation 1 of pool {pool}\n"
    consumer = consume(guarded, pool)
    assert verdicts(consumer, 2) == ["ADMIT ml/train", "WAIT ml/sweep"]
    until((guarded.folder / pool).exists, "the cursor is stored")
    consumer.kill()

    produce(guarded, pool, "notebook=1")

    assert verdicts(consume(guarded, pool), 1) == ["ADMIT ml/notebook"]


def test_a_refusal_ends_the_producer_with_its_code(guarded, pool):
    assert "(code 16)" in produce(guarded, pool, "train=1", env={}, expect=1).stderr


def test_the_consumer_outlasts_a_restart_of_redis(guarded, pool):
    consumer = consume(guarded, pool)
    produce(guarded, pool, "train=1")
    verdicts(consumer, 1)

    guarded.redis_server.kill()
    guarded.start_redis()
    guarded.broker.await_log("ready: Redis is at", times=2)
    produce(guarded, pool, "sweep=1")

    assert verdicts(consumer, 2) == ["ADMIT ml/train", "ADMIT ml/sweep"]
    assert "Redis has restarted" in consumer.log()
