"""A primary with replicas, and sentinels that watch them."""

import redis
from processes import free_port, until

PRIMARY_NAME = "ledger"


class Server:
    """A redis-server with a port and a folder of its own."""

    def __init__(self, site, password=None):
        self.site = site
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}"
        self.folder = site.folder / f"redis-at-{self.port}"
        self.folder.mkdir()
        self.client = redis.Redis(host="127.0.0.1", port=self.port, password=password)
        site.callback(self.client.close)

    def run(self, *arguments):
        place = ["--bind", "127.0.0.1", "--port", self.port, "--dir", self.folder]
        self.process = self.site.start("redis", ["redis-server", *arguments, *place])
        self.site.callback(self.process.kill)  # a replica that writes its first log ignores SIGTERM
        until(self.answers, "Redis is up")

    def answers(self):
        try:
            return self.client.ping()
        except redis.ConnectionError:
            return False


class DataServer(Server):
    def start(self, primary=None):
        """Also after `process.kill()`, with what it had on disk."""
        role = ["--replicaof", "127.0.0.1", primary.port] if primary else []
        persistence = ["--appendonly", "yes", "--appendfsync", "no", "--save", ""]
        one_log = ["--auto-aof-rewrite-percentage", 0]
        self.run(*persistence, *one_log, "--repl-diskless-sync-delay", 0, *role)
        return self

    def await_whole_log(self):
        """A replica that has synced writes its log anew, and would lose all in a restart."""

        def is_settled():
            state = self.client.info("persistence")
            return not state["aof_rewrite_in_progress"] and not state["aof_rewrite_scheduled"]

        until(is_settled, "Redis has written its log anew")

    def log_file(self):
        [path] = self.folder.glob("appendonlydir/*.incr.aof")
        return path

    def cut_off(self):
        """From now on this replica gets no writes, though sentinels may still promote it."""
        self.client.config_set("masterauth", "not the password")
        self.client.client_kill_filter(_type="master")

    def rejoin(self):
        self.client.config_set("masterauth", "")

    def await_replicas(self, count):
        """Returns once that many have all that was written so far."""

        def are_in_step():
            self.client.publish("probe", "")
            return self.client.wait(count, 100) >= count

        until(are_in_step, f"{count} replicas are in step")


class Sentinel(Server):
    def start(self, primary, quorum, password=None):
        """Only `ReplicatedRedis.set_patience()` makes it quick to give a primary up."""
        settings = self.folder / "sentinel.conf"
        settings.write_text(
            f"sentinel monitor {PRIMARY_NAME} 127.0.0.1 {primary.port} {quorum}\n"
            f"sentinel failover-timeout {PRIMARY_NAME} 3000\n"
            + (f'requirepass "{password}"\n' if password else "")
        )
        self.run(settings, "--sentinel")
        return self

    def ask(self, command, *arguments):
        return self.client.execute_command("SENTINEL", command, PRIMARY_NAME, *arguments)

    def primary_port(self):
        return int(self.ask("GET-MASTER-ADDR-BY-NAME")[1])

    def begins_failover(self):
        try:
            return self.ask("FAILOVER")
        except redis.ResponseError:  # it knows of no good replica yet, or is in mid-failover
            return False


class ReplicatedRedis:
    """Becomes the site's Redis: brokers and workers that start later use `site.redis_url`."""

    def __init__(self, site, replicas=1, sentinels=0, sentinel_password=None):
        primary = DataServer(site).start()
        self.site = site
        self.servers = [primary, *(DataServer(site).start(primary) for _ in range(replicas))]
        self.follow(primary)
        primary.await_replicas(replicas)

        quorum = sentinels // 2 + 1
        self.sentinels = [
            Sentinel(site, sentinel_password).start(primary, quorum, sentinel_password)
            for _ in range(sentinels)
        ]
        addresses = ",".join(f"127.0.0.1:{each.port}" for each in self.sentinels)
        site.redis_url = (
            f"redis+sentinel://{addresses}/{PRIMARY_NAME}" if sentinels else primary.url
        )

    def follow(self, primary):
        self.primary = primary
        self.replicas = [each for each in self.servers if each is not primary]
        self.site.redis = primary.client
        self.site.redis_port = primary.port

    def living_sentinels(self):
        return [each for each in self.sentinels if each.process.popen.poll() is None]

    def set_patience(self, milliseconds):
        """How long a primary may be silent. Returns once the sentinels can elect another."""
        for each in self.living_sentinels():
            until(
                lambda each=each: len(each.ask("SENTINELS")) == len(self.sentinels) - 1,
                "the sentinels know each other",
            )
            each.ask("SET", "down-after-milliseconds", milliseconds)

    def fail_over(self):
        """Promotes a replica while the primary lives on, and takes writes for some seconds more."""
        until(self.living_sentinels()[0].begins_failover, "a failover begins")
        self.await_new_primary()

    def switch_at_once(self):
        """The end of a failover, with none of its delays. The former primary is never told."""
        successor = self.replicas[0]
        successor.client.replicaof("NO", "ONE")
        for each in self.sentinels:
            each.ask("REMOVE")
            each.ask("MONITOR", "127.0.0.1", successor.port, len(self.sentinels))
        self.follow(successor)

    def await_new_primary(self):
        def agreed_successor():
            ports = {each.primary_port() for each in self.living_sentinels()}
            return next((each for each in self.replicas if ports == {each.port}), None)

        self.follow(until(agreed_successor, "the sentinels name a new primary"))
