"""The installed completions, typed at real shells on a terminal."""

import os
import pty
import subprocess
import threading
from contextlib import suppress

import pytest

# What is typed after `berth `, and the arguments that the line then has.
CASES = {
    "sched\t": "schedule",
    "--vers\t": "--version",
    "quo\tap\t": "quota apply",
    "pol\t\tvol\t": "policy show volcano",
    "quota apply --with\t mc\t": "quota apply --withdraw mcad",
    "schedule --profile kueue-\t": "schedule --profile kueue-fair",
    "schedule --profile=vol\t": "schedule --profile=volcano",
    "schedule -o j\t": "schedule -o json",
    "simulate --output h\t": "simulate --output html",
    "simulate --profile kai,vol\t": "simulate --profile kai,volcano",
    "schedule clu\t": "schedule cluster.yaml",
    "schedule my\t": "schedule my queues.yaml",
    "schedule --stats clu\t": "schedule --stats cluster.yaml",
    "schedule --config clu\t": "schedule --config cluster.yaml",
    "status --server tcp://a:1 -o y\t": "status --server tcp://a:1 -o yaml",
    "up --data st\t": "up --data store",
    # Nothing fits these.
    "schedule -o h\t": "schedule -o h",
    "publish --pool clu\t": "publish --pool clu",
    "status clu\t": "status clu",
    "status --verif\t": "status --verif",
    "app\t": "app",
}

# Each with the line that turns its completion on. It then finds berth's by its own search.
SHELLS = {
    "bash": (["bash", "--norc"], "source /usr/share/bash-completion/bash_completion"),
    "zsh": (
        ["zsh", "--no-rcs"],
        "fpath+=$XDG_DATA_DIRS/zsh/site-functions; autoload compinit; compinit -uD",
    ),
    "fish": (["fish", "--private"], ""),
}


def type_at(command, keys, folder, variables):
    ours, theirs = pty.openpty()

    def drain():
        with suppress(OSError):  # how Linux says that the other side has closed
            while os.read(ours, 4096):
                pass

    with subprocess.Popen(
        ["setsid", "--ctty", *command],
        stdin=theirs,
        stdout=theirs,
        stderr=theirs,
        cwd=folder,
        env=variables,
    ) as shell:
        os.close(theirs)
        reader = threading.Thread(target=drain)
        reader.start()
        os.write(ours, keys.encode())
        try:
            shell.wait(timeout=60)
        finally:
            shell.kill()
    reader.join()
    os.close(ours)


@pytest.mark.parametrize("shell", SHELLS)
def test_tab_completes_commands_flags_values_and_files(installed, tmp_path, shell):
    command, setup = SHELLS[shell]
    folder = tmp_path / "work"
    (folder / "store").mkdir(parents=True)
    for name in ["cluster.yaml", "my queues.yaml", "story.yaml"]:
        (folder / name).touch()
    # Without this folder, fish would start to index every manual page.
    (tmp_path / ".local/share/fish/generated_completions").mkdir(parents=True)
    # The shells run the lines, so this berth only notes its arguments.
    (tmp_path / "berth").write_text('#!/bin/sh\necho "$*" >>~/lines\n')
    (tmp_path / "berth").chmod(0o755)
    variables = {
        "HOME": tmp_path,
        "PATH": f"{tmp_path}:/usr/bin:/bin",
        "TERM": "dumb",
        "XDG_DATA_DIRS": installed.prefix / "share",
    }
    lines = [setup, *(f"berth {typed}" for typed in CASES), "exit"]

    type_at(command, "".join(f"{line}\n" for line in lines), folder, variables)

    completed = [line.rstrip("/") for line in (tmp_path / "lines").read_text().splitlines()]
    assert dict(zip(CASES, completed, strict=True)) == CASES
