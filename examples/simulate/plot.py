#!/usr/bin/env python3
"""Draws the JSON of `berth simulate` as SVG: plot.py < result.json > plot.svg"""

import json
import sys
from collections.abc import Callable, Iterator
from html import escape
from typing import Any, NamedTuple

Run = dict[str, Any]

NAME_WIDTH = 170
PANEL_WIDTH = 175
LONGEST_BAR = 115
ROW_HEIGHT = 24
TOP = 48
HOUR_MS = 3_600_000


class Panel(NamedTuple):
    title: str
    subtitle: str
    value_of: Callable[[Run], float]
    pattern: str


def panels_of(result: dict[str, Any]) -> list[Panel]:
    """The JSON leaves out zeros, and has 64-bit numbers as strings."""
    unit = result["unit"]
    largest = result["runs"][0]["sizes"][-1]["name"]

    def hours(measures: dict[str, Any]) -> float:
        return int(measures.get("p99WaitMs", 0)) / HOUR_MS

    return [
        Panel("Utilisation", "more is better", lambda run: run.get("utilisation", 0), "{:.1%}"),
        Panel("p99 wait", "all jobs", lambda run: hours(run["total"]), "{:.1f} h"),
        Panel("p99 wait", f"{largest} {unit}", lambda run: hours(run["sizes"][-1]), "{:.1f} h"),
        Panel(
            "Work lost",
            f"{unit.removesuffix('s')}-hours",
            lambda run: run["total"].get("lostHours", 0),
            "{:,.0f}",
        ),
    ]


def text(x: float, y: float, content: str, style: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y}"{style}>{escape(content)}</text>'


def draw_panel(panel: Panel, left: int, runs: list[Run]) -> Iterator[str]:
    most = max(map(panel.value_of, runs)) or 1
    yield text(left, 20, panel.title, ' font-weight="bold"')
    yield text(left, 37, panel.subtitle, ' fill="#666"')
    for row, run in enumerate(runs):
        value = panel.value_of(run)
        length = LONGEST_BAR * value / most
        y = TOP + row * ROW_HEIGHT
        colour = "#0072b2" if run["profile"].startswith("berth") else "#aab2bd"
        yield f'<rect x="{left}" y="{y}" width="{length:.1f}" height="16" fill="{colour}"/>'
        yield text(left + length + 5, y + 13, panel.pattern.format(value))


def draw(result: dict[str, Any]) -> Iterator[str]:
    runs = result["runs"]
    panels = panels_of(result)
    size = f'width="{NAME_WIDTH + PANEL_WIDTH * len(panels)}" '
    size += f'height="{TOP + ROW_HEIGHT * len(runs) + 4}"'
    yield f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13">'
    yield f'<rect {size} fill="white"/>'
    for row, run in enumerate(runs):
        y = TOP + row * ROW_HEIGHT + 13
        yield text(NAME_WIDTH - 10, y, run["profile"], ' text-anchor="end"')
    for column, panel in enumerate(panels):
        yield from draw_panel(panel, NAME_WIDTH + column * PANEL_WIDTH, runs)
    yield "</svg>"


if __name__ == "__main__":
    print(*draw(json.load(sys.stdin)), sep="\n")
