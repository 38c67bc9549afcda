"""A client of Kafka, on the Python binding of librdkafka."""

import threading
from collections import namedtuple

from confluent_kafka import OFFSET_BEGINNING, Consumer, Producer, TopicPartition
from processes import PATIENCE_S, until

Message = namedtuple("Message", "topic headers body key partition")

QUIET = {"log_level": 0, "reconnect.backoff.max.ms": 200}


class KafkaPeer:
    """Sends to the bridge called `name`, and keeps what that sends, across restarts."""

    def __init__(self, site, server, name):
        self.name = name
        self.decisions = []
        self.dead_letters = []
        self.settings = {"bootstrap.servers": server.address} | QUIET
        self.producer = Producer(self.settings | {"enable.idempotence": True})
        self.closing = threading.Event()
        self.reader = threading.Thread(target=self.read)
        self.reader.start()
        site.callback(self.close)

    def close(self):
        self.closing.set()
        self.reader.join()

    def partitions(self, topic):
        """Empty until the bridge has created the topic."""
        found = self.producer.list_topics(topic, timeout=PATIENCE_S).topics[topic]
        return [TopicPartition(topic, number, OFFSET_BEGINNING) for number in found.partitions]

    def read(self):
        """In no group, which would take seconds to form, and again after a restart."""
        options = {"group.id": "unused", "enable.auto.commit": False, "fetch.wait.max.ms": 20}
        consumer = Consumer(self.settings | options)
        kept = {
            f"{self.name}.decisions": self.decisions,
            f"{self.name}.dead-letters": self.dead_letters,
        }
        missing = set(kept)
        while not self.closing.is_set():
            for topic in list(missing):
                if partitions := self.partitions(topic):
                    consumer.incremental_assign(partitions)
                    missing.remove(topic)
            for record in consumer.consume(1000, timeout=0.05):
                if not record.error():
                    headers = {name: value.decode() for name, value in record.headers()}
                    fields = (headers, record.value(), record.key(), record.partition())
                    kept[record.topic()].append(Message(record.topic(), *fields))
        consumer.close()

    def send(self, topic, body, headers=None):
        topic = f"{self.name}.{topic}"
        until(lambda: self.partitions(topic), f"{topic} exists")
        errors = []
        self.producer.produce(
            topic, body, "one key", headers=headers or {}, on_delivery=lambda e, _: errors.append(e)
        )
        self.producer.flush(PATIENCE_S)
        assert errors == [None]
