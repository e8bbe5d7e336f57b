"""Lays the report out as text."""

import re
from collections import Counter
from collections.abc import Iterator

from satori.core.wording import count
from satori.install.doctor.entries import Table
from satori.install.doctor.report import Report

Rows = tuple[tuple[str, str, str], ...]


def lines_of(report: Report) -> Iterator[str]:
    """Yield the lines. A line break in a path is spelled out, so that no name can pass for a line of the report."""
    return (line.replace("\n", "\\n") for line in _lines(report))


def _lines(report: Report) -> Iterator[str]:
    yield f"Satori {report.version}, state root {report.state_root}"
    titles: dict[Rows, list[str]] = {}
    for table in sorted(report.clients, key=lambda table: table.configured is False):
        titles.setdefault(_rows(table), []).append(table.title)
    labels = max(len(label) for rows in titles for label, _, _ in rows)
    values = max((len(value) for rows in titles for _, value, source in rows if source), default=0)
    for rows, names in titles.items():
        yield from ("", ", ".join(names))
        yield from (f"  {label:{labels}}  {value:{values}}  {source}".rstrip() for label, value, source in rows)
    yield ""
    for check in report.checks:
        yield f"{'FAILURE' if check.status == 'failure' else check.status:8} {check.name:9} {check.message}"
        if check.remedy:
            yield f"{'':18} {check.remedy}"
    totals = Counter(check.status for check in report.checks)
    failures = count(totals["failure"], "failure") if totals["failure"] else "No failures"
    warnings = f", {count(totals['warning'], 'warning')}" if totals["warning"] else ""
    yield ""
    yield f"{failures}{warnings}."


def _rows(table: Table) -> Rows:
    if table.configured is None:
        configured = "unknown: its file cannot be read"
    elif table.configured:
        configured = "yes" if table.launcher else "yes, with another command"
    else:
        configured = "no" if table.detected else "no, and not detected"
    rows = [("configured", configured, "")]
    for name, setting in table.settings.items():
        absent = "the model's own" if table.settings["model"].value else "-"
        rows.append((re.sub("(?=[A-Z])", " ", name).lower(), str(setting.value or absent), setting.source))
    return tuple(rows)
