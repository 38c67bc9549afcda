"""Includes run one way, in the order that docs/architecture.md gives."""

import re

import pytest
from program import ROOT

SOURCES = [path for top in ("worker", "broker", "cli") for path in (ROOT / top).rglob("*.[ch]")]
PURE = ["engine", "model", "policy", "forest"]
IMPURE = re.compile(r"nng|hiredis|yaml\.h|yajl|time\.h|unistd|pthread|random|base/(clock|log)\.h")


def documented_order():
    page = (ROOT / "docs" / "architecture.md").read_text()
    return re.findall(r"`(\w+)`", re.search(r"only those before it:\n\n(.*?)\n\n", page, re.S)[1])


def folder_of(path):
    top, below = path.relative_to(ROOT).parts[:2]
    return top if top == "cli" else below


def includes_of(path):
    return re.findall(r'^\s*#\s*include ["<]([^">]+)', path.read_text(), re.MULTILINE)


def ours(name, includer):
    """The file that an include names, if it is one of the sources."""
    places = [includer.parent, ROOT / "worker", ROOT / "broker", ROOT / "cli"]
    return next(((p / name).resolve() for p in places if (p / name).is_file()), None)


def test_a_folder_includes_only_those_before_it():
    order = documented_order()
    assert sorted(order) == sorted({folder_of(path) for path in SOURCES})

    backwards = [
        f"{path.relative_to(ROOT)} includes {name}"
        for path in SOURCES
        for name in includes_of(path)
        if (header := ours(name, path))
        and order.index(folder_of(header)) > order.index(folder_of(path))
    ]
    assert backwards == []


@pytest.mark.parametrize("folder", PURE)
def test_the_engine_reaches_no_socket_parser_or_clock(folder):
    """Not through another header either."""
    waiting = [path for path in SOURCES if folder_of(path) == folder]
    seen, found = set(waiting), []
    while waiting:
        path = waiting.pop()
        for name in includes_of(path):
            if IMPURE.search(name):
                found.append(f"{path.relative_to(ROOT)} includes {name}")
            if (header := ours(name, path)) and header not in seen:
                seen.add(header)
                waiting.append(header)
    assert seen
    assert found == []


def test_the_public_headers_include_nothing_private():
    headers = list((ROOT / "include").rglob("*.h"))
    named = {name for header in headers for name in includes_of(header)}
    assert {name for name in named if not name.startswith("std")} <= {
        f"berth/{header.name}" for header in headers
    }
