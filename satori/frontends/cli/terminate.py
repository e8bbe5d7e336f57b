"""Stops this state root's hosts and workers."""

import sys

from satori.core.printable import printable
from satori.install.processes import stop_all
from satori.launcher.state import state_root


def run(_options: object) -> int:
    stopped = stop_all(state_root())
    counts = {"host": stopped.hosts, "orphaned worker": stopped.orphans}
    said = [f"1 {noun}" if count == 1 else f"{count} {noun}s" for noun, count in counts.items() if count]
    if said:
        print(f"Stopped {' and '.join(said)}.")
    elif not stopped.failures:
        print("No host is running.")
    for failure in stopped.failures:
        print(printable(f"failed: {failure}"), file=sys.stderr)
    return 1 if stopped.failures else 0
