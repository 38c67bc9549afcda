"""docker-compose.yml without Docker: its services as plain processes, on loopback."""

import re
import subprocess

import yaml
from clusters import Job, snapshot, verdicts
from contract import now_ms, pb
from processes import BERTH, PATIENCE_S, free_port, until
from program import ROOT

FILE = yaml.safe_load((ROOT / "docker-compose.yml").read_text())
SERVICES = FILE["services"]
ADDRESS = re.compile(r"([\w.-]+):(\d+)")


class Stack:
    def __init__(self, site):
        self.site = site
        self.ports = {("redis", 6379): site.redis_port}  # by service, and port in the container
        subprocess.run([ROOT / "scripts/make-tokens", site.folder / "secrets"], check=True)

    def token(self, holder):
        return (self.site.folder / "secrets" / holder).read_text().strip()

    def localize(self, name, text):
        """Gives each address a port of this test's, and each secret of the service its file."""

        def address(match):
            host, port = match[1], int(match[2])
            if host == "0.0.0.0":
                self.ports[name, port] = free_port()
            owner = name if host in ["0.0.0.0", "127.0.0.1"] else host
            return f"127.0.0.1:{self.ports[owner, port]}"

        def secret(match):
            assert match[1] in SERVICES[name]["secrets"]
            return str(self.site.folder / FILE["secrets"][match[1]]["file"])

        return re.sub(r"/run/secrets/(.*)", secret, ADDRESS.sub(address, text))

    def start_redis(self):
        address = ["--bind", "127.0.0.1", "--port", self.site.redis_port]
        self.site.start("redis", [*SERVICES["redis"]["command"], *address])

    def start_berth(self, name):
        service = SERVICES[name]
        words = [self.localize(name, word) for word in service["command"]]
        variables = {key: self.localize(name, text) for key, text in service["environment"].items()}
        assert {"BERTH_REDIS", "BERTH_SERVER"} & set(variables), "it would dial a default address"
        return self.site.start(name, [BERTH, *words], variables)

    def check_health(self, name):
        """The exit status of its health check."""
        kind, *words = SERVICES[name]["healthcheck"]["test"]
        assert kind == "CMD"
        argv = [self.localize(name, word) for word in words]
        return subprocess.run(argv, capture_output=True, timeout=PATIENCE_S).returncode

    def await_health(self, name):
        until(lambda: self.check_health(name) == 0, f"{name} is healthy")

    def check_bridge(self, site, bus, server, peer):
        """Runs that profile's bridge until `site` closes; a snapshot must get its decision."""
        name = f"{bus}-bridge"
        host, port = ADDRESS.search(" ".join(SERVICES[name]["command"])).groups()
        assert host == bus
        self.ports[bus, int(port)] = server.port
        site.callback(self.start_berth(name).stop)
        self.await_health(name)

        request = pb.PublishSnapshotRequest(
            pool=bus, snapshot=snapshot(Job("a", 1)), taken_at_ms=now_ms()
        )
        peer.send("snapshots", request.SerializeToString())

        def answers():
            entries = [pb.Entry.FromString(message.body) for message in peer.decisions]
            return [verdicts(entry) for entry in entries if entry.pool == bus]

        assert until(answers, "a decision comes")[0] == {"a": "ADMIT"}
