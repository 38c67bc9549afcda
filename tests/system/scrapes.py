"""Scrapes of /metrics, Prometheus's tools, and the files in deploy/ that speak of metrics."""

import functools
import json
import re
import subprocess
from pathlib import Path

from processes import PATIENCE_S

ROOT = Path(__file__).resolve().parents[2]
DEPLOY = ROOT / "deploy"
LABEL = re.compile(r'(\w+)="((?:[^"\\]|\\.)*)"')


class Scrape:
    def __init__(self, rest, **headers):
        status, body = rest.call("GET", "/metrics", **headers)
        assert status == 200, body
        self.text = body.decode()
        self.types = dict(re.findall(r"^# TYPE (\w+) (\w+)$", self.text, re.MULTILINE))
        self.samples = [
            (name, dict(LABEL.findall(labels)), float(value))
            for name, labels, value in re.findall(r"^(\w+)(.*) (\S+)$", self.text, re.MULTILINE)
        ]

    def series(self, name, **wanted):
        """{the values of the other labels: value}; the name goes without `berth_`."""
        return {
            tuple(text for label, text in labels.items() if label not in wanted): value
            for each, labels, value in self.samples
            if each == f"berth_{name}" and wanted.items() <= labels.items()
        }

    def value(self, name, **labels):
        """None if there is no such series."""
        return self.series(name, **labels).get(())


@functools.cache
def prometheus_programs():
    return Path(subprocess.check_output([ROOT / "scripts/unpack-prometheus"], text=True).strip())


def promtool(*arguments, stdin=""):
    result = subprocess.run(
        [prometheus_programs() / "promtool", *arguments],
        input=stdin,
        capture_output=True,
        text=True,
        timeout=PATIENCE_S,
    )
    assert result.returncode == 0, result.stdout + result.stderr


def dashboard_queries(**variables):
    """Each panel's queries, with Grafana's variables filled in."""
    panels = json.loads((DEPLOY / "dashboard.json").read_text())["panels"]
    return [
        re.sub(r"\$(\w+)", lambda match: variables[match[1]], target["expr"])
        for panel in panels
        for target in panel.get("targets", [])
    ]
