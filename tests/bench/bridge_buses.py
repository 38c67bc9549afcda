"""The buses of the bridges' benchmark. Each keeps a run's messages, and is asked for them after."""

import subprocess
from contextlib import closing

from confluent_kafka import OFFSET_BEGINNING, Consumer, KafkaError, TopicPartition
from confluent_kafka.admin import AdminClient, NewTopic
from kafka_server import KafkaServer
from mqtt_bus import Mosquitto
from nats_bus import Connection, NatsServer
from processes import PATIENCE_S


class Nats:
    title = "NATS"
    program = "tests/bench/bare/bare-nats"
    count = 50_000
    warm_up_runs = 0

    def __init__(self, site):
        server = NatsServer(site)
        self.port, self.url, self.close = server.port, server.url, server.stop

    def api(self, path, **fields):
        with closing(Connection(self.port)) as connection:
            return connection.api(path, **fields)

    def prepare(self, name):
        stream = f"{name}-decisions"
        assert self.api(f"STREAM.CREATE.{stream}", name=stream, subjects=[f"{name}.decisions.>"])

    def has_exactly(self, name, ids_by_pool):
        """Counts are enough: the stream refuses an id twice, and one that is out of turn."""
        info = self.api(f"STREAM.INFO.{name}-decisions", subjects_filter=">")
        assert self.api(f"STREAM.DELETE.{name}-decisions")
        counts = {f"{name}.decisions.{pool}": len(ids) for pool, ids in ids_by_pool.items()}
        return info["state"]["subjects"] == counts


class Mqtt:
    """A subscriber's session keeps the messages. It is away while they are sent."""

    title = "MQTT"
    program = "tests/bench/bare/bare-mqtt"
    count = 30_000
    warm_up_runs = 0

    def __init__(self, site):
        server = Mosquitto(site)
        self.port, self.url, self.close = server.port, server.url, server.stop

    def subscribe(self, name, *flags):
        server = ["-h", "127.0.0.1", "-p", str(self.port), "-V", "5", "--nodelay"]
        session = ["-c", "-i", f"reader-of-{name}", "-q", "1", "-t", f"{name}/decisions/+"]
        argv = ["mosquitto_sub", *server, *session, *flags]
        return subprocess.check_output(argv, text=True, timeout=PATIENCE_S)

    def prepare(self, name):
        self.subscribe(name, "-E")

    def has_exactly(self, name, ids_by_pool):
        found = {}
        for line in self.subscribe(name, "-C", str(self.count), "-F", "%t %P").splitlines():
            topic, *headers = line.split()
            message_id = dict(header.split(":") for header in headers)["berth-id"]
            found.setdefault(topic.split("/")[-1], []).append(message_id)
        return found == ids_by_pool


class Kafka:
    title = "Kafka"
    program = "tests/bench/bare/bare-kafka"
    count = 150_000
    warm_up_runs = 2  # for Java's compiler
    partitions = 3

    def __init__(self, site):
        server = KafkaServer(site, java_options=["-Xmx1g"])
        self.port, self.url, self.close = server.port, server.url, server.kill
        self.settings = {"bootstrap.servers": server.address, "log_level": 0}

    def prepare(self, name):
        admin = AdminClient(self.settings)
        topic = NewTopic(f"{name}.decisions", self.partitions, 1)
        admin.create_topics([topic])[topic.topic].result(PATIENCE_S)

    def has_exactly(self, name, ids_by_pool):
        options = {"group.id": "unused", "enable.auto.commit": False, "enable.partition.eof": True}
        options |= {"fetch.wait.max.ms": 10, "queued.min.messages": self.count}
        options |= {"queued.max.messages.kbytes": 1 << 20}
        places = range(self.partitions)
        found = {}
        ended = 0
        with closing(Consumer(self.settings | options)) as consumer:
            topic = f"{name}.decisions"
            consumer.assign([TopicPartition(topic, place, OFFSET_BEGINNING) for place in places])
            while ended < self.partitions:
                record = consumer.poll(PATIENCE_S)
                if record.error():
                    assert record.error().code() == KafkaError._PARTITION_EOF, record.error()
                    ended += 1
                else:
                    message_id = dict(record.headers())["berth-id"].decode()
                    found.setdefault(record.key().decode(), []).append(message_id)
        return found == ids_by_pool
