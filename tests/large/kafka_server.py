"""Apache Kafka, from its own jars: one node that is both broker and controller."""

import signal
import subprocess

from downloads import maven_class_path
from processes import Process, free_port, until

JARS = ["org.apache.kafka:kafka_2.13:4.1.1", "org.slf4j:slf4j-simple:1.7.36"]
CLUSTER_ID = "YmVydGgtdGVzdC1rYWZrYQ"  # any 16 bytes, in base64

# A small heap, and a quick start at the cost of top speed.
QUICK_START = ("-Xmx384m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1")


class KafkaServer:
    """`address` takes plain text. Each of `protocols`, such as SASL_SSL, gets a listener too."""

    def __init__(self, site, protocols=(), properties=None, java_options=QUICK_START):
        self.folder = site.folder / f"kafka-{free_port()}"
        self.folder.mkdir()
        self.java = ["java", *java_options, "-cp", maven_class_path(*JARS)]
        self.addresses = {name: f"127.0.0.1:{free_port()}" for name in ["PLAINTEXT", *protocols]}
        self.address = self.addresses["PLAINTEXT"]
        self.port = int(self.address.split(":")[1])
        self.url = f"kafka://{self.address}"
        self.process = None
        self.starts = 0

        self.configuration = self.folder / "server.properties"
        settings = self.basic_properties() | (properties or {})
        self.configuration.write_text("".join(f"{k}={v}\n" for k, v in settings.items()))
        options = ["--cluster-id", CLUSTER_ID, "--config", self.configuration]
        formatting = [*self.java, "kafka.tools.StorageTool", "format", *options]
        result = subprocess.run(formatting, capture_output=True, text=True)
        assert result.returncode == 0, result.stdout + result.stderr
        site.callback(self.kill)
        self.start()

    def basic_properties(self):
        controller = f"127.0.0.1:{free_port()}"
        listeners = ",".join(f"{name}://{address}" for name, address in self.addresses.items())
        protocols = ",".join(f"{name}:{name}" for name in self.addresses)
        return {
            "process.roles": "broker,controller",
            "node.id": 1,
            "controller.quorum.voters": f"1@{controller}",
            "controller.listener.names": "CONTROLLER",
            "listeners": f"{listeners},CONTROLLER://{controller}",
            "advertised.listeners": listeners,
            "listener.security.protocol.map": f"{protocols},CONTROLLER:PLAINTEXT",
            "log.dirs": self.folder / "data",
            "log.cleaner.dedupe.buffer.size": 2 << 20,
            "num.partitions": 3,
            "auto.create.topics.enable": "false",
            "offsets.topic.num.partitions": 1,
            "offsets.topic.replication.factor": 1,
            "group.initial.rebalance.delay.ms": 0,
            "group.min.session.timeout.ms": 1000,
            # For so long after a crash, the controller refuses the node's next life.
            "broker.session.timeout.ms": 3000,
            "broker.heartbeat.interval.ms": 500,
        }

    def start(self):
        """On the data that it had, if it has run before."""
        self.starts += 1
        argv = [*self.java, "kafka.Kafka", self.configuration]
        process = self.process = Process(argv, self.folder / f"server-{self.starts}")
        until(
            lambda: "Kafka Server started" in process.log() or process.popen.poll() is not None,
            "Kafka is up",
        )
        assert process.popen.poll() is None, process.log()[-4000:]

    def stop(self):
        self.process.signal(signal.SIGTERM)
        self.process.wait()

    def kill(self):
        if self.process:
            self.process.kill()
