"""How the web page is served, and the demo that fills it."""

import re
from urllib.request import urlopen

import pytest
from credentials import write_tokens
from processes import BERTH, PATIENCE_S, until
from program import ROOT
from rest import start_http_broker


def test_every_file_is_served_without_a_token_and_under_the_policy(site):
    rest = start_http_broker(site, f"--tokens={write_tokens(site.folder)}")
    files = [each for each in (ROOT / "broker/service/page").iterdir() if each.suffix != ".build"]
    assert len(files) > 20
    for file in files:
        with urlopen(f"{rest.url}/page/{file.name}", timeout=PATIENCE_S) as answer:
            assert answer.read() == file.read_bytes()
            policy = answer.headers["Content-Security-Policy"]
        assert "default-src 'none'" in policy and "unsafe" not in policy

    assert rest.call("GET", "/?x=1") == rest.call("GET", "/page/index.html")
    for path in ["/page/", "/page/meson.build", "/page/../index.html", "/index.html"]:
        assert rest.call("GET", path)[0] == 404
    assert rest.call("POST", "/")[0] == 405


def test_up_prints_the_address_of_the_page(site):
    up = site.start_up("--workers=1")
    [address] = re.findall(r"^page at (http://127\.0\.0\.1:\d+/)$", up.output(), re.MULTILINE)
    with urlopen(address, timeout=PATIENCE_S) as answer:
        assert b"<title>berth</title>" in answer.read()


def test_the_demo_stays_at_work_until_it_is_stopped(site):
    demo = site.start("demo", [ROOT / "scripts/demo", "--stay"], {"BERTH": BERTH})
    [site.url] = until(lambda: re.findall(r"BERTH_SERVER=(\S+)\n", demo.output()), "it has started")
    client = site.connect()

    def busy_pools():
        decided = [pool.name for pool in client.status().pools if pool.sequence]
        return [name for name in decided if client.call("DescribePool", pool=name).report.running]

    until(lambda: len(busy_pools()) == 4, "each pool has started work")
    assert "Open http://127.0.0.1:" in demo.output()
    demo.stop()
    with pytest.raises(ConnectionError):
        client.status()
