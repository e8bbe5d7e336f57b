"""Describes the parts of a reply that lead into a package: callees outside the repository, and a traceback's frames."""

from collections.abc import Callable

from msgspec import Struct

from satori.api.replies import Record
from satori.core.errors import NextCall
from satori.core.printable import printable
from satori.core.wording import count, size_of
from satori.packages.records import Dependency

_MAX_PROBLEM_CHARS = 300


class OutsideCallee(Record):
    name: str  # As importing code writes it.
    file: str
    line: int
    package: Dependency | None = None  # None if no manifest and no installed package has it. See `standard`.
    standard: bool = False  # It is of the standard library, which is not looked for.
    call: NextCall | None = None
    problem: str = ""  # Why there is no call.


class PackageFrame(Record):
    file: str  # As the package names it.
    line: int
    function: str = ""
    package: Dependency | None = None
    call: NextCall | None = None
    problem: str = ""  # Why there is no call.


class PackageFrames(Struct):
    """The frames of a traceback that are in installed packages, innermost first."""

    frames: list[PackageFrame]
    omitted_count: int

    def lines(self, spell: Callable[[NextCall], str], budget: int) -> list[str]:
        """Word as many as fit. The API does that, since they take their share of a bundle's budget."""
        worded = [printable(f"  {_frame_line(frame, spell)}") for frame in self.frames]
        for shown in range(len(worded), 0, -1):
            lines = ["Frames in packages, innermost first:", *worded[:shown]]
            if rest := len(worded) - shown + self.omitted_count:
                lines.append(f"  {count(rest, 'more frame')}: search for a frame's line alone.")
            if size_of(lines) <= budget:
                return lines
        return []


def title_of(package: Dependency) -> str:
    return f"{package.name} {package.version}".rstrip()


def _frame_line(frame: PackageFrame, spell: Callable[[NextCall], str]) -> str:
    if frame.package and frame.call:
        return f"{title_of(frame.package)}: {spell(frame.call)}"
    return f"{frame.file}:{frame.line}: {frame.problem[:_MAX_PROBLEM_CHARS]}"
