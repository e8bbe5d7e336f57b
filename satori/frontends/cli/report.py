"""Prints for `install`, `upgrade` and `uninstall`. Paths and messages may hold anything, so nothing is printed raw."""

import sys
from collections.abc import Iterable

from satori.core.printable import printable
from satori.install.clients.job import Job
from satori.install.editing.diff import HIDDEN
from satori.install.editing.editor import Editor


def tell(line: str) -> None:
    print(printable(line), flush=True)


def say(line: str) -> None:
    """Print progress or a problem, on stderr."""
    print(printable(line), file=sys.stderr, flush=True)


def show_diffs(editor: Editor) -> None:
    for diff in editor.diffs:
        tell(f"{diff}\n")
    if any(HIDDEN in diff for diff in editor.diffs):
        tell(f"{HIDDEN} stands for text that is not Satori's, which is never shown.")


def show_jobs(jobs: Iterable[Job], done: bool) -> None:
    for job in jobs:
        title = job.client.title
        if done:
            for part, path in job.written:
                tell(f"{title}: wrote the {part} in {path}")
            for part, path in job.removed:
                tell(f"{title}: removed the {part} from {path}")
        if job.configured and not (job.written or job.removed or job.problems):
            tell(f"{title}: already set up")
        for note in job.notes:
            tell(f"{title}: {note}")
        for problem in job.problems:
            say(f"failed: {title}: {problem}")
