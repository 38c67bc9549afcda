"""Prints what the benchmark runs on, and how busy that is."""

import os
import platform
import re
import subprocess

listing = subprocess.check_output(["lscpu"], text=True, env=os.environ | {"LC_ALL": "C"})
model = re.search(r"Model name:\s*(.*)", listing)[1]
cores = len(os.sched_getaffinity(0))
gigabytes = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 1e9
system = platform.freedesktop_os_release()["PRETTY_NAME"]

print(f"{cores} cores of {model}, {gigabytes:.0f} GB, {system}; load {os.getloadavg()[0]:.1f}")
