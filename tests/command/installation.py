"""berth, installed in a folder, and the examples built against its library."""

import os
import subprocess
from pathlib import Path

from program import ROOT

BUILD = Path(os.environ["BERTH"]).resolve().parent


def output_of(*command, variables=None, timeout=300):
    return subprocess.run(
        list(map(str, command)),
        env=os.environ | (variables or {}),
        stdout=subprocess.PIPE,
        text=True,
        timeout=timeout,
        check=True,
    ).stdout


def check_demo(script, variables=None):
    """Runs that copy of scripts/demo, whose story must come in order."""
    rest = output_of(script, variables=variables)
    for words in [
        "WithinQuota",
        "Borrowing",
        "InCohortReclamation",
        "kill -9",
        "ADMIT",
        "verified",
    ]:
        assert words in rest, f"{words} is not in: {rest}"
        rest = rest.partition(words)[2]


def check_installed_demo(prefix):
    """The same, with only what was installed below prefix."""
    variables = {"BERTH": "", "PATH": f"{prefix / 'bin'}:{os.environ['PATH']}"}
    check_demo(prefix / "share/berth/scripts/demo", variables)


class Installation:
    def __init__(self, folder):
        output_of("meson", "install", "-C", BUILD, "--no-rebuild", "--destdir", folder)
        self.folder = folder
        self.libraries = next(folder.rglob("libberth.a")).parent
        self.prefix = next(folder.rglob("bin/berth")).parents[1]

    def flags(self, *options):
        variables = {
            "PKG_CONFIG_PATH": str(self.libraries / "pkgconfig"),
            "PKG_CONFIG_SYSROOT_DIR": str(self.folder),
        }
        return output_of("pkg-config", *options, "berth", variables=variables).split()

    def run_example(self, name, *arguments, static=False):
        program = self.folder / name
        flags = self.flags("--cflags", "--libs", *(["--static"] if static else []))
        if static:
            flags[flags.index("-lberth")] = "-l:libberth.a"
        source = ROOT / "examples" / f"{name}.c"
        strict = ["-std=c11", "-Wall", "-Wextra", "-Wpedantic", "-Werror"]
        output_of("cc", *strict, "-fsanitize=address,undefined", source, *flags, "-o", program)
        search_path = "" if static else str(self.libraries)
        return output_of(program, *arguments, variables={"LD_LIBRARY_PATH": search_path})
