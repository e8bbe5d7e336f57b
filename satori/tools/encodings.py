"""Names the encodings that were guessed for the files in a reply."""

import re

import msgspec
import numpy as np

from satori.store.segment import Segment
from satori.store.snapshot import Snapshot
from satori.store.tables import Mask
from satori.tools.call import Call
from satori.tools.tool import Fields

_MAX_NAMED = 3
_FILE_FIELD = re.compile(rb'"file":("(?:[^"\\]|\\.)*+")')


def warn_of_guesses(call: Call, fields: Fields) -> None:
    guessed = call.guessed_encodings
    if call.answered_from and (indexed := call.answered_from.derived(_guessed_in)):
        files = _files_in(fields)
        guessed = {file: indexed[file] for file in files if file in indexed} | guessed
    if not guessed:
        return
    named = [f"{file} as {encoding}" for file, encoding in guessed.items()]
    more = f", and {len(named) - _MAX_NAMED} more" if len(named) > _MAX_NAMED else ""
    remedy = "If the text looks wrong, save it as UTF-8."
    call.warn("ENCODING_GUESSED", f"Not UTF-8, and read by a guess: {', '.join(named[:_MAX_NAMED])}{more}. {remedy}")


def _guessed_in(snapshot: Snapshot) -> dict[str, str]:
    is_guessed = np.concatenate([segment.derived(_is_guessed) for segment in snapshot.segments])
    rows = np.flatnonzero(snapshot.live_files & is_guessed).tolist()
    return {snapshot.path(row): snapshot.files.string("encoding", row) for row in rows}


def _is_guessed(segment: Segment) -> Mask:
    return ~segment.strings("files", "encoding").empty(len(segment.files))


def _files_in(fields: Fields) -> list[str]:
    """Return every `file` of a reply, at any depth. Scanning its JSON is several times faster than walking it."""
    return [msgspec.json.decode(quoted) for quoted in _FILE_FIELD.findall(msgspec.json.encode(fields))]
