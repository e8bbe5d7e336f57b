"""Samples to a table, the targets and a plot."""

import math
from collections.abc import Callable
from pathlib import Path
from statistics import fmean, median
from typing import NamedTuple

from benchmarks.speed import Samples

Figures = dict[str, dict[str, float]]  # By row, then by contender.


def p95(values: list[float]) -> float:
    return sorted(values)[math.ceil(0.95 * len(values)) - 1]


class Row(NamedTuple):
    samples: str
    summary: Callable[[list[float]], float]
    scale: float
    digits: int


ROWS = {
    "cold index, s": Row("cold index", median, 1, 1),
    "peak memory while indexing, MB": Row("peak memory", max, 1, 0),
    "start to tools/list, ms": Row("tools/list", median, 1000, 0),
    "start to first answer, stored index, s": Row("first answer", median, 1, 2),
    "warm search p50, ms": Row("search", median, 1000, 1),
    "warm search p95, ms": Row("search", p95, 1000, 1),
    "warm search p95, freshness check aside, ms": Row("search, freshness aside", p95, 1000, 1),
    "idle memory with one session, MB": Row("idle memory", median, 1, 0),
    "each further session, MB": Row("further session", median, 1, 0),
    "NDCG@10": Row("ndcg", fmean, 1, 3),
    "top-1": Row("top-1", fmean, 1, 3),
}


def summarize(samples: dict[str, Samples]) -> Figures:
    figures = {
        title: {name: row.summary(own[row.samples]) * row.scale for name, own in samples.items() if row.samples in own}
        for title, row in ROWS.items()
    }
    return {title: values for title, values in figures.items() if values}


def table(figures: Figures, names: list[str]) -> str:
    lines = [f"| | {' | '.join(names)} |", "|---|" + "--:|" * len(names)]
    for title, values in figures.items():
        cells = (f"{values[name]:,.{ROWS[title].digits}f}" if name in values else "" for name in names)
        lines.append(f"| {title} | {' | '.join(cells)} |")
    return "\n".join(lines)


def targets(figures: Figures) -> str:
    cold, peak, listing, first, p50, _, aside, idle, session, ndcg, _ = (figures.get(title, {}) for title in ROWS)
    fastest_peer = min(seconds for name, seconds in cold.items() if name != "Satori")
    checks = [
        ("cold index / faster peer's", cold["Satori"] / fastest_peer, 0.5),
        ("peak memory, MB", peak["Satori"], 700),
        ("warm search p95, freshness check aside / one ripgrep run", aside["Satori"] / p50["ripgrep"], 0.1),
        ("start to tools/list, ms", listing["Satori"], 200),
        ("first answer / Semble's", first["Satori"] / first["Semble"], 0.5),
        ("idle memory, MB", idle["Satori"], 250),
        ("each further session, MB", session["Satori"], 20),
    ]
    if ndcg:
        checks.append(("Semble's NDCG@10 / ours", ndcg["Semble"] / ndcg["Satori"], 1))
    rows = (
        f"| {what} | {value:.3g} | {most} | {'met' if value <= most else 'MISSED'} |" for what, value, most in checks
    )
    return "\n".join(("| target | measured | at most | |", "|---|--:|--:|---|", *rows))


def plot(figures: Figures, path: Path) -> None:
    from matplotlib.figure import Figure

    shown = {title: values for title, values in figures.items() if len(values) > 1 and title != "top-1"}
    figure = Figure(figsize=(12, 1.9 * math.ceil(len(shown) / 3)), layout="constrained")
    for at, (title, values) in enumerate(shown.items(), 1):
        axes = figure.add_subplot(math.ceil(len(shown) / 3), 3, at)
        colours = ["#1f6fb2" if name == "Satori" else "#b4b4b4" for name in values]
        bars = axes.barh(list(values), list(values.values()), color=colours)
        axes.bar_label(bars, [f"{value:,.{ROWS[title].digits}f}" for value in values.values()], padding=3)
        axes.set_title(title + (" (higher is better)" if title == "NDCG@10" else ""), loc="left", fontsize=10)
        axes.invert_yaxis()
        axes.margins(x=0.2)
        axes.set_xticks([])
        axes.spines[["top", "right", "bottom"]].set_visible(False)
    figure.savefig(path, dpi=80)
