"""What the large tests download. It is kept outside the build folder, and fetched once."""

import fcntl
import os
import shutil
import subprocess
from pathlib import Path

import pytest

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "berth"


def conda_programs(*packages):
    """Installs conda-forge's packages, each `NAME=VERSION`, and returns their `bin` folder."""
    prefix = CACHE / "+".join(packages).replace("=", "-")
    complete = prefix / ".complete"
    CACHE.mkdir(parents=True, exist_ok=True)
    with (CACHE / "conda.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # tests may run in several processes
        if not complete.exists():
            if not shutil.which("micromamba"):
                pytest.fail(
                    f"micromamba is not in PATH, and is needed to fetch {', '.join(packages)} "
                    "from conda-forge. Install it (https://mamba.readthedocs.io), "
                    "or run scripts/test without --all.",
                    pytrace=False,
                )
            shutil.rmtree(prefix, ignore_errors=True)  # what an interrupted download left
            options = ["--yes", "--quiet", "--override-channels", "--channel=conda-forge"]
            subprocess.run(["micromamba", "create", *options, "-p", prefix, *packages], check=True)
            complete.touch()
    return prefix / "bin"
