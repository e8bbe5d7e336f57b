"""Renders the commands that run some tests, as lines to paste into a shell at the root."""

import posixpath
import shlex

from satori.core.wording import count, first_few, fitting
from satori.graph.impact.commands import TestCommand, TestPlan

_MAX_PATH_CHARS = 120


def plan_lines(plan: TestPlan, budget: int) -> list[str]:
    """List the commands that fit the budget, and count the others."""
    lines = fitting(map(_shell_line, plan.commands), budget)
    left_out = len(plan.commands) - len(lines)
    if lines:
        lines.insert(0, "Run them from the root with:")
    if left_out:
        lines.append(f"The JSON reply has {count(left_out, 'more command' if lines else 'command')} to run them.")
    if unknown := plan.without_runner:
        names = first_few([path[-_MAX_PATH_CHARS:] for path in unknown])
        lines.append(f"No test runner is known for {count(len(unknown), 'file')}: {names}.")
    elif plan.helpers and not plan.commands:
        lines.append("There is no command, since those files hold only helpers. Run the tests that use them.")
    return lines


def _shell_line(command: TestCommand) -> str:
    line = " ".join(map(_quoted, command.argv))
    if command.cwd == ".":
        return f"  {line}"
    return f"  (cd {_quoted(posixpath.join('.', command.cwd))} && {line})"


def _quoted(word: str) -> str:
    """Quote a word. A control character is spelled as bytes in `$'...'`, since a reply cannot hold it."""
    if word.isprintable():
        return shlex.quote(word)
    escaped = "".join(chr(byte) if chr(byte).isalnum() and byte < 128 else f"\\{byte:03o}" for byte in word.encode())
    return f"$'{escaped}'"
