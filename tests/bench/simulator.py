"""Times `berth simulate` on a long trace. One run each, as that is its own average."""

import json
import subprocess

import traces
from measuring import print_head, print_row, run_part

JOBS = 100_000
MOST_SECONDS = 60


def main(bench):
    tables = traces.save(bench.folder, jobs=JOBS, nodes=64, load=0.7, time_scale=0.25)
    print_head("Profile", "Jobs finished", "Cycles", "Time", "Peak memory")
    for profile in ("berth", "kai", "kueue"):
        command = [bench.program, "simulate", "--profile", profile, "-o", "json", *tables]
        result = subprocess.run(
            ["/usr/bin/time", "-f", "%e %M", *command], capture_output=True, text=True, check=True
        )
        seconds, kilobytes = map(float, result.stderr.split()[-2:])
        (run,) = json.loads(result.stdout)["runs"]
        finished = run["total"]["finished"]
        print_row(
            f"`{profile}`",
            f"{finished:,}",
            f"{run['cycles']:,}",
            f"{seconds:.0f} s",
            f"{kilobytes * 1024 / 1e6:.0f} MB",
        )
        bench.expect(finished == JOBS, f"simulate {profile}: expected all {JOBS} jobs to finish")
        bench.expect(seconds <= MOST_SECONDS, f"simulate {profile}: over {MOST_SECONDS} s")


if __name__ == "__main__":
    run_part(main)
