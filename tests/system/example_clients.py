"""The programs of examples/, built as their users would build them."""

import functools
import secrets
import subprocess
from pathlib import Path

from processes import ENVIRONMENT, PATIENCE_S

ROOT = Path(__file__).resolve().parents[2]
EXAMPLES = ROOT / "examples"


@functools.cache
def build(step):
    subprocess.run([ROOT / "scripts/build-examples", step], check=True)


def python(script):
    build("python")
    return [EXAMPLES / "python/.venv/bin/python", EXAMPLES / script]


def typescript():
    build("typescript")
    return ["node", EXAMPLES / "typescript/dist/src/main.js"]


def run(argv, env, expect=0):
    result = subprocess.run(
        list(map(str, argv)),
        capture_output=True,
        text=True,
        timeout=PATIENCE_S,
        env=ENVIRONMENT | env,
    )
    assert result.returncode == expect, result.stdout + result.stderr
    return result


def start(site, argv, env):
    """The examples leave signals to their language, so they have no clean stop."""
    process = site.start("example", argv, env)
    site.callback(process.kill)
    return process


def start_guarded_broker(site, *flags):
    """Returns the environment with which an example may publish to the pools `test*`."""
    token = secrets.token_hex()
    tokens = site.folder / "tokens"
    tokens.write_text(f"example publish {token} test*\n")
    tokens.chmod(0o600)
    site.start_broker("--tokens", tokens, *flags)
    return {"BERTH_TOKEN": token}
