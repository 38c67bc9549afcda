"""libberth, installed in a folder, and the examples built against it."""

import os
import subprocess
from pathlib import Path

from program import ROOT

BUILD = Path(os.environ["BERTH"]).resolve().parent


def output_of(*command, variables=None):
    return subprocess.run(
        list(map(str, command)),
        env=os.environ | (variables or {}),
        stdout=subprocess.PIPE,
        text=True,
        timeout=300,
        check=True,
    ).stdout


class Installation:
    def __init__(self, folder):
        output_of("meson", "install", "-C", BUILD, "--no-rebuild", "--destdir", folder)
        self.folder = folder
        self.libraries = next(folder.rglob("libberth.a")).parent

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
