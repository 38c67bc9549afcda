"""What the large tests download. It is kept outside the build folder, and fetched once."""

import fcntl
import os
import shutil
import subprocess
from pathlib import Path

import pytest

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "berth"


def fetch_once(folder, tool, source, fetch):
    """Has `fetch` fill the folder, by running `tool`, unless an earlier call has."""
    complete = folder / ".complete"
    CACHE.mkdir(parents=True, exist_ok=True)
    with (CACHE / f"{tool}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # tests may run in several processes
        if complete.exists():
            return
        if not shutil.which(tool):
            pytest.fail(
                f"{tool} is not in PATH, and is needed to fetch {folder.name} from {source}. "
                "Install it, or run scripts/test without --all.",
                pytrace=False,
            )
        shutil.rmtree(folder, ignore_errors=True)  # what an interrupted download left
        fetch()
        complete.touch()


def conda_programs(*packages):
    """Installs conda-forge's packages, each `NAME=VERSION`, and returns their `bin` folder."""
    prefix = CACHE / "+".join(packages).replace("=", "-")

    def fetch():
        options = ["--yes", "--quiet", "--override-channels", "--channel=conda-forge"]
        subprocess.run(["micromamba", "create", *options, "-p", prefix, *packages], check=True)

    fetch_once(prefix, "micromamba", "conda-forge", fetch)
    return prefix / "bin"


def maven_class_path(*artifacts):
    """Fetches jars, each `GROUP:NAME:VERSION`, with all that they need."""
    coordinates = [artifact.split(":") for artifact in artifacts]
    folder = CACHE / "+".join(f"{name}-{version}" for _, name, version in coordinates)

    def fetch():
        dependencies = "".join(
            f"<dependency><groupId>{group}</groupId><artifactId>{name}</artifactId>"
            f"<version>{version}</version></dependency>"
            for group, name, version in coordinates
        )
        folder.mkdir()
        (folder / "pom.xml").write_text(
            "<project><modelVersion>4.0.0</modelVersion><groupId>berth</groupId>"
            "<artifactId>jars</artifactId><version>1</version>"
            f"<dependencies>{dependencies}</dependencies></project>"
        )
        goal = ["dependency:copy-dependencies", "-DoutputDirectory=jars"]
        subprocess.run(["mvn", "--batch-mode", "--quiet", *goal], cwd=folder, check=True)

    fetch_once(folder, "mvn", "Maven Central", fetch)
    return f"{folder}/jars/*"
