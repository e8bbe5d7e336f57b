"""The child that does one long job on a draft, so that searches keep the host's interpreter and its memory stays level.

It reads one `Task` from stdin, and writes a `Step` for each bit of progress. It ends when its stdin does.
"""

import os
import select
import sys
import threading
import time
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from satori.core.faults import describe_fault
from satori.store.lance_loading import load_lance
from satori.store.manifest import SegmentInfo
from satori.store.merging import merge
from satori.store.segment import Segment
from satori.store.segment_writer import write_terms

_NICENESS = 5
_STEP = 2000
_PULSE_SECONDS, _PULSE_CPU_SECONDS = 5, 0.1


class Task(Struct):
    action: Literal["merge", "terms", "store", "cluster", "restore"]
    folder: str
    is_base: bool = False
    dimension: int = 0
    sources: list[SegmentInfo] = []  # To merge. They lie beside the draft.


class Step(Struct):
    count: int = 0
    fault: str = ""


def _say(step: Step) -> None:
    os.write(1, msgspec.json.encode(step) + b"\n")


def _perform(task: Task) -> None:
    folder, unsaid = Path(task.folder), 0

    def advance(count: int) -> None:
        nonlocal unsaid
        if (unsaid := unsaid + count) >= _STEP:
            _say(Step(unsaid))
            unsaid = 0

    if task.action == "merge":
        merge([Segment(folder.with_name(info.id), info) for info in task.sources], folder, task.is_base, advance)
    elif task.action == "terms":
        write_terms(folder, task.is_base, advance)
    else:
        load_lance()
        from satori.store import lance

        {"store": lance.write, "cluster": lance.cluster, "restore": lance.restore}[task.action](
            folder, task.dimension, advance
        )


def _end_with_the_host() -> None:
    """Meanwhile it tells the host that work is being done, which LanceDB does not."""
    used = time.process_time()
    while not select.select([0], [], [], _PULSE_SECONDS)[0]:
        if time.process_time() - used > _PULSE_CPU_SECONDS:
            used = time.process_time()
            _say(Step())
    os._exit(1)


def main() -> None:
    if "--store" in sys.argv:  # It was started before its task is known, so that the import overlaps with parsing.
        load_lance()
    os.nice(_NICENESS)
    if line := sys.stdin.buffer.readline():
        threading.Thread(target=_end_with_the_host, daemon=True).start()
        try:
            _perform(msgspec.json.decode(line, type=Task))
        except BaseException as error:  # A panic in Rust is no Exception.
            _say(Step(fault=describe_fault(error)))
            os._exit(1)
    os._exit(0)  # Unloading LanceDB takes longer than a small write.


if __name__ == "__main__":
    main()
