"""The alert rules, the dashboard and the manual agree with what processes really export."""

import re

import pytest
import yaml
from busy_service import BusyService
from processes import Site, until
from scrapes import DEPLOY, ROOT, Scrape, dashboard_queries, promtool

MANUAL = (ROOT / "docs/monitoring.md").read_text()
METRIC = re.compile(r"\bberth_\w+")
ALERT = re.compile(r"\bBerth[A-Z]\w+")


@pytest.fixture(scope="module")
def scrapes(tmp_path_factory):
    with Site(tmp_path_factory.mktemp("busy")) as site:
        service = BusyService(site)
        # A worker counts just after its commit, which the bridge may see first.
        for name in ["worker_evictions_total", "pool_waiting_workloads", "pool_quota_used"]:
            until(lambda name=name: Scrape(service.worker).series(name), f"there is {name}")
        return [Scrape(listener) for listener in service.listeners]


def test_promtool_accepts_what_each_process_exports(scrapes):
    for scrape in scrapes:
        promtool("check", "metrics", stdin=scrape.text)


def test_the_manual_has_every_metric_with_its_type_and_labels_and_no_other(scrapes):
    rows = re.findall(r"^\| `(berth_\w+)` \| (\w+) \|([^|]*)\|", MANUAL, re.MULTILINE)
    documented = {name: (kind, set(re.findall(r"\w+", labels))) for name, kind, labels in rows}
    exported = {}
    for scrape in scrapes:
        labels = {name: set(labels) for name, labels, _ in scrape.samples}
        for name, kind in scrape.types.items():
            exported[name] = (kind, labels[f"{name}_count" if kind == "histogram" else name])

    assert documented == exported
    assert set(METRIC.findall(MANUAL)) == set(exported)


@pytest.mark.parametrize("file", ["alerts.yml", "alerts-test.yml", "dashboard.json"])
def test_every_metric_that_a_file_names_is_exported(scrapes, file):
    named = set(METRIC.findall((DEPLOY / file).read_text()))
    exported = {name for scrape in scrapes for name, _, _ in scrape.samples}

    assert named
    assert named - exported == set()


def test_the_rules_are_sound_and_each_is_tested_and_documented():
    promtool("check", "rules", "--lint-fatal", DEPLOY / "alerts.yml")
    promtool("test", "rules", DEPLOY / "alerts-test.yml")

    groups = yaml.safe_load((DEPLOY / "alerts.yml").read_text())["groups"]
    alerts = {rule["alert"] for group in groups for rule in group["rules"]}
    assert set(ALERT.findall((DEPLOY / "alerts-test.yml").read_text())) == alerts
    assert set(ALERT.findall(MANUAL)) == alerts


def test_the_dashboards_queries_parse(tmp_path):
    queries = dashboard_queries(job="berth", pool=".*", resource="cpu", __rate_interval="1m")
    rules = [{"record": f"query:{at}", "expr": query} for at, query in enumerate(queries)]
    path = tmp_path / "queries.yml"
    path.write_text(yaml.safe_dump({"groups": [{"name": "dashboard", "rules": rules}]}))

    assert queries
    promtool("check", "rules", path)
