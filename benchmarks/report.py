"""Turns samples into a table, the verdicts on the targets, and a plot."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from benchmarks.samples import Columns

Figures = dict[str, dict[str, float]]  # By row, then by column.


class Row(NamedTuple):
    samples: str
    summary: Callable[[list[float]], float]
    scale: float = 1
    digits: int = 0
    cut: str = ""  # The samples that say whether any of these was cut short. Then the figure is a lower bound.


class Target(NamedTuple):
    what: str
    value: float | None  # None if it was not measured.
    limit: float
    at_least: bool = False


class LowerBound(float):
    pass


def summarize(rows: dict[str, Row], columns: Columns) -> Figures:
    figures: Figures = {}
    for title, row in rows.items():
        for name, own in columns.items():
            if own.get(row.samples):
                value = row.summary(own[row.samples]) * row.scale
                figures.setdefault(title, {})[name] = LowerBound(value) if any(own.get(row.cut, ())) else value
    return figures


def table(rows: dict[str, Row], figures: Figures, names: list[str]) -> str:
    lines = [f"| | {' | '.join(names)} |", "|---|" + "--:|" * len(names)]
    for title, values in figures.items():
        cells = (_cell(values[name], rows[title].digits) if name in values else "" for name in names)
        lines.append(f"| {title} | {' | '.join(cells)} |")
    return "\n".join(lines)


def _cell(value: float, digits: int) -> str:
    return f"{'at least ' if isinstance(value, LowerBound) else ''}{value:,.{digits}f}"


def verdicts(targets: list[Target]) -> str:
    lines = ["| target | measured | limit | |", "|---|--:|--:|---|"]
    for what, value, limit, at_least in targets:
        bound = f"{'at least' if at_least else 'at most'} {limit:g}"
        if value is None:
            lines.append(f"| {what} | | {bound} | NOT MEASURED |")
        else:
            met = value >= limit if at_least else value <= limit
            lines.append(f"| {what} | {float(f'{value:.3g}'):g} | {bound} | {'met' if met else 'MISSED'} |")
    return "\n".join(lines)


def plot(rows: dict[str, Row], figures: Figures, path: Path) -> None:
    from matplotlib.figure import Figure

    shown = {title: values for title, values in figures.items() if len(values) > 1 and title != "top-1"}
    figure = Figure(figsize=(12, 1.9 * math.ceil(len(shown) / 3)), layout="constrained")
    for at, (title, values) in enumerate(shown.items(), 1):
        axes = figure.add_subplot(math.ceil(len(shown) / 3), 3, at)
        colours = ["#1f6fb2" if name == "Satori" else "#b4b4b4" for name in values]
        bars = axes.barh(list(values), list(values.values()), color=colours)
        axes.bar_label(bars, [f"{value:,.{rows[title].digits}f}" for value in values.values()], padding=3)
        axes.set_title(title + (" (higher is better)" if title == "NDCG@10" else ""), loc="left", fontsize=10)
        axes.invert_yaxis()
        axes.margins(x=0.2)
        axes.set_xticks([])
        axes.spines[["top", "right", "bottom"]].set_visible(False)
    figure.savefig(path, dpi=80)
