"""A real mosquitto that keeps its sessions on disk, and a client of it that uses Paho."""

import getpass
import shutil
import threading
from collections import namedtuple

from paho.mqtt.client import Client, MQTTv5
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.properties import Properties
from processes import PATIENCE_S, free_port, until

MOSQUITTO = shutil.which("mosquitto") or "/usr/sbin/mosquitto"

Message = namedtuple("Message", "topic headers body")


class Mosquitto:
    """Anyone may use `port`. The lines of `configuration` may add other listeners."""

    def __init__(self, site, *configuration):
        self.site = site
        self.port = free_port()
        self.url = f"mqtt://127.0.0.1:{self.port}"
        self.path = site.folder / f"mosquitto-{self.port}.conf"
        lines = [
            "per_listener_settings true",
            f"user {getpass.getuser()}",
            "persistence true",
            f"persistence_file {self.path.with_suffix('.db')}",
            "max_queued_messages 0",
            "set_tcp_nodelay true",
            f"listener {self.port} 127.0.0.1",
            "allow_anonymous true",
            *configuration,
        ]
        self.path.write_text("\n".join(lines) + "\n")
        self.start()

    def start(self):
        process = self.process = self.site.start("mosquitto", [MOSQUITTO, "-c", self.path])
        until(lambda: " running" in process.log() or process.popen.poll(), "mosquitto is up")
        assert process.popen.poll() is None, process.log()

    def stop(self):
        self.process.stop()


class MqttPeer:
    """Sends to the bridge called `name`, and keeps what that sends, across restarts."""

    def __init__(self, site, server, name):
        self.name = name
        self.decisions = []
        self.dead_letters = []
        subscribed = threading.Event()

        self.client = Client(f"peer-of-{name}", protocol=MQTTv5)
        self.client.on_message = self.on_message
        self.client.on_subscribe = lambda *_: subscribed.set()
        self.client.reconnect_delay_set(0.05, 0.2)
        session = Properties(PacketTypes.CONNECT)
        session.SessionExpiryInterval = 3600
        self.client.connect("127.0.0.1", server.port, clean_start=False, properties=session)
        self.client.subscribe([(f"{name}/decisions/#", 1), (f"{name}/dead-letters", 1)])
        self.client.loop_start()
        site.callback(self.close)
        assert subscribed.wait(PATIENCE_S)

    def close(self):
        self.client.disconnect()
        self.client.loop_stop()

    def on_message(self, client, context, message):
        headers = dict(getattr(message.properties, "UserProperty", []))
        headers["content-type"] = message.properties.ContentType
        kept = self.dead_letters if message.topic.endswith("/dead-letters") else self.decisions
        kept.append(Message(message.topic, headers, message.payload))

    def send(self, topic, body, headers=None, **options):
        properties = Properties(PacketTypes.PUBLISH)
        if headers:
            properties.UserProperty = list(headers.items())
        topic = f"{self.name}/{topic}"
        receipt = self.client.publish(topic, body, qos=1, properties=properties, **options)
        receipt.wait_for_publish(PATIENCE_S)
        assert receipt.is_published()
