"""Runs the berth program in a folder of its own."""

import json
import os
import re
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
STORY = ROOT / "examples" / "story"
NOW = "2026-01-02T00:00:00Z"


class Program:
    def __init__(self, folder):
        self.path = Path(os.environ["BERTH"]).resolve()
        self.folder = folder

    def write(self, name, content):
        """Saves text, bytes, or a list of objects as a JSON List, and returns the name."""
        if isinstance(content, list):
            content = json.dumps({"apiVersion": "v1", "kind": "List", "items": content}, indent=1)
        (self.folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    def run(self, *arguments, status=0, stdin="", variables=None):
        """Checks the exit status. Output that is not UTF-8 survives as surrogates."""
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("BERTH_")}
        result = subprocess.run(
            [self.path, *map(str, arguments)],
            cwd=self.folder,
            env=inherited | (variables or {}),
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            errors="surrogateescape",
            timeout=60,
            check=False,
        )
        assert result.returncode == status, result.stderr
        return result

    def tool(self, name):
        """A program of tests/tools, from the same build."""
        return self.path.parent / "tests" / "tools" / name

    def assert_same_both_ways(self, profile, clusters, config=""):
        """The fast paths decide as their plain references do. clusters is {seed: objects}."""
        names = [self.write(f"seed-{seed}.json", objects) for seed, objects in clusters.items()]
        tool = self.tool("both-ways")
        result = subprocess.run(
            [tool, profile, config, *names], cwd=self.folder, capture_output=True, text=True
        )
        assert (result.returncode, result.stdout) == (0, ""), result.stderr

    def commands(self):
        """The names that --help lists."""
        return re.findall(r"^  (\w+(?: \w+)?)  ", self.run("--help").stdout, re.MULTILINE)

    def json(self, *arguments, now=NOW):
        return json.loads(self.run(*arguments, "-o", "json", "--now", now).stdout)

    def decide(self, objects, *flags, now=NOW):
        """The decisions of `berth schedule`, by workload."""
        answer = self.json("schedule", self.write("cluster.json", objects), *flags, now=now)
        return {decision["workload"]: decision for decision in answer.get("decisions", [])}
