"""berth as it reaches a machine: built from a clone, or as a Debian package. Each is a whole
release build."""

import hashlib
import os
import shutil

import pytest
from installation import check_installed_demo, output_of
from program import ROOT

BUILD_SECONDS = 1800


@pytest.fixture(autouse=True)
def outside_the_checkout(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def cloned(tmp_path_factory):
    """The prefix of an installation from the last commit, whose sources are gone."""
    folder = tmp_path_factory.mktemp("cloned")
    source, prefix = folder / "source", folder / "prefix"

    output_of(ROOT / "scripts/install-packages", "build", "run", "packages")
    output_of("git", "clone", "--quiet", ROOT.as_uri(), source)
    output_of("meson", "setup", "--prefix", prefix, source / "build", source)
    output_of("meson", "install", "-C", source / "build", timeout=BUILD_SECONDS)
    shutil.rmtree(source)
    return prefix


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    folder = tmp_path_factory.mktemp("package")

    output_of(ROOT / "scripts/install-packages", "run", "packages")
    return output_of(ROOT / "scripts/build-deb", folder, timeout=BUILD_SECONDS).strip()


@pytest.fixture(scope="module")
def unpacked(package, tmp_path_factory):
    folder = tmp_path_factory.mktemp("unpacked")

    output_of("dpkg-deb", "--raw-extract", package, folder)
    return folder


def test_installed_from_a_clone_it_runs_the_demo(cloned):
    check_installed_demo(cloned)


def test_systemd_accepts_the_units_and_finds_them_confined(cloned):
    units = sorted(cloned.glob("lib/systemd/system/*.service"))
    variables = {"MANPATH": os.fspath(cloned / "share/man")}

    assert units
    for unit in units:
        output_of("systemd-analyze", "verify", "--recursive-errors=no", unit, variables=variables)
        # Exposure runs from 0 to 100, and a unit with no sandbox has 96.
        output_of("systemd-analyze", "security", "--offline=true", "--threshold=20", unit)


def test_unpacked_from_the_package_it_runs_the_demo(unpacked):
    check_installed_demo(unpacked / "usr")


def test_the_package_depends_on_the_libraries_that_it_links(package):
    depends = output_of("dpkg-deb", "--field", package, "Depends")

    core = ["libc6", "libhiredis", "libnng", "libprotobuf-c", "libyaml"]
    http = ["libgnutls", "libmicrohttpd", "zlib"]
    buses = ["libmosquitto", "libnats", "librdkafka"]
    for library in core + http + buses:
        assert library in depends


def test_each_file_of_the_package_is_a_conffile_or_has_its_sum(unpacked):
    conffiles = (unpacked / "DEBIAN/conffiles").read_text().split()
    sums = [
        f"{hashlib.md5(path.read_bytes()).hexdigest()}  {path.relative_to(unpacked)}"
        for path in unpacked.glob("[ul]*/**/*")
        if path.is_file() and not path.is_symlink()
    ]

    assert sorted(conffiles) == [f"/etc/berth/{name}.env" for name in ["broker", "up", "worker"]]
    assert sorted(sums) == sorted((unpacked / "DEBIAN/md5sums").read_text().splitlines())


def test_lintian_has_no_warning(package):
    output_of("lintian", "--allow-root", "--fail-on=error,warning", package)
