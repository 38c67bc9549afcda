"""A client of a broker's HTTP listener, which keeps its connection as MCAD's does."""

import http.client
import json
import re
import socket
from urllib.parse import urlsplit

from processes import PATIENCE_S, until


def request_for(name, leaf, cores, **fields):
    groups = [{"groupcontext": "t", "groupid": leaf}]
    return {"id": name, "groups": groups, "demand": [cores * 1000, 0], "preemptable": True} | fields


def served_url(process):
    """None until it has logged one."""
    all_urls = re.findall(r'^.*serving (https?://[^\s"]+).*\n', process.log(), re.MULTILINE)
    brokers = re.findall(r'broker-.*serving (https?://[^\s"]+).*\n', process.log())
    return next(iter(brokers if process.popen.args[1] == "up" else all_urls), None)


class Rest:
    def __init__(self, site, process, url=None, tls=None):
        """process was given --http. Of a `berth up`, the default is the broker's listener."""
        self.url = url or until(lambda: served_url(process), "it serves HTTP")
        self.port = urlsplit(self.url).port
        self.site = site
        self.process = process
        self.connection = (
            http.client.HTTPSConnection("localhost", self.port, timeout=PATIENCE_S, context=tls)
            if tls
            else http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE_S)
        )
        site.callback(self.connection.close)

    def another(self, tls=None):
        return Rest(self.site, self.process, self.url, tls)

    def call(self, method, path, body=None, **headers):
        """The status, and the body: decoded, if it is JSON."""
        self.connection.request(method, path, body, headers)
        answer = self.connection.getresponse()
        content = answer.read()
        is_json = answer.getheader("Content-Type") == "application/json" and content
        return answer.status, json.loads(content) if is_json else content

    def await_readiness(self, status=200):
        until(lambda: self.call("GET", "/readyz")[0] == status, f"/readyz answers {status}")

    def post(self, request):
        return self.call("POST", "/quota/alloc", json.dumps(request))

    def allocate(self, *arguments, **fields):
        """The victims; None if it is refused."""
        status, body = self.post(request_for(*arguments, **fields))
        assert status in (200, 409), body
        return body["preemptedIds"] if status == 200 else None

    def release(self, name):
        status, body = self.call("DELETE", f"/quota/release/{name}")
        assert status in (204, 404), body
        return status == 204

    def open_socket(self):
        raw = socket.create_connection(("127.0.0.1", self.port), timeout=PATIENCE_S)
        self.site.callback(raw.close)
        return raw


def start_http_broker(site, *flags, **options):
    site.start_broker("--http=127.0.0.1:0", *flags, **options)
    return Rest(site, site.broker)
