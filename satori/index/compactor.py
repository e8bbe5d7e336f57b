"""Merges or repairs a segment in a child, so that searches keep the host's interpreter and its memory stays level."""

from pathlib import Path
from typing import Literal

from msgspec import Struct

from satori.core.child import Advance, Child
from satori.core.parent import Parent, serve
from satori.store.manifest import SegmentInfo
from satori.store.merging import merge
from satori.store.segment import Segment
from satori.store.segment_writer import write_terms

SILENCE_SECONDS = 180
_REPORTED_CHUNKS = 2000  # Progress is reported in steps of at least this many.


class _Task(Struct):
    action: Literal["merge", "terms"]
    draft: str
    is_base: bool
    sources: list[SegmentInfo] = []  # The segments to merge. They lie beside the draft.


def compact(segments: list[Segment], draft: Path, advance: Advance) -> None:
    """Write the live files of these segments into that draft, as a new base. Raises ChildLost."""
    _run(_Task("merge", str(draft), True, [segment.info for segment in segments]), advance)


def rebuild_terms(draft: Path, is_base: bool, advance: Advance) -> None:
    """Write the draft's terms from its facts. Raises ChildLost."""
    _run(_Task("terms", str(draft), is_base), advance)


def _run(task: _Task, advance: Advance) -> None:
    child: Child[_Task, bool] = Child("satori.index.compactor", bool, SILENCE_SECONDS)
    with child:
        child.ask(task, advance)


def _perform(task: _Task, parent: Parent[bool]) -> None:
    parent.yield_priority()
    parent.pulse_while_busy()
    draft = Path(task.draft)
    unreported = 0

    def advance(count: int) -> None:
        nonlocal unreported
        unreported += count
        if unreported >= _REPORTED_CHUNKS:
            parent.advance(unreported)
            unreported = 0

    if task.action == "merge":
        merge([Segment(draft.with_name(info.id), info) for info in task.sources], draft, task.is_base, advance)
    else:
        write_terms(draft, task.is_base, advance)
    parent.reply(True)


def main() -> None:
    serve(_Task, _perform)


if __name__ == "__main__":
    main()
