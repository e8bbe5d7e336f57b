"""Lets a reply about code mention the notes on that code, without loading the notes' modules while memory is off."""

from collections.abc import Sequence

from msgspec import Struct

from satori.api.actor import Actor
from satori.api.replies import Header
from satori.api.requests import Request
from satori.api.view import RepoView
from satori.api.workspace import Workspace
from satori.core.ids import Lines
from satori.core.printable import printable
from satori.core.wording import quote

_IN_TEXT = 3
_IN_JSON = 20
TITLE_CHARS = 70
SYMBOL_CHARS = 60
_WORDS_PER_NOTE_CHARS = 45  # Around a note's title and symbol, with its state.
_WORDS_PER_LINE_CHARS = 85  # Around the notes, with the call that reads one.


class Shown(Struct):
    """Code that a reply shows."""

    file: str
    lines: Lines
    symbol_id: str
    is_deleted: bool = False


def mention_notes(
    workspace: Workspace, actor: Actor, request: Request, header: Header, shown: Sequence[Shown], repo: RepoView | None
) -> None:
    """Put the active notes on what is shown into the header. `repo` is the view that the reply was made from.

    Of several repositories, only the request's own has its notes mentioned. A package has none.
    """
    if repo and repo.parts:
        repo = repo.parts[0] if repo.parts[0].place == header.place else None
        shown = [each for each in shown if repo and not each.file.startswith("/")]
    if shown and actor.has_memory and not (header.place and header.place.package):
        from satori.api.notes.mentions import find_mentions

        find_mentions(workspace, actor, header, shown, repo, _IN_TEXT if request.is_for_reading else _IN_JSON)


def size_of_mentions(header: Header) -> int:
    """Return the most characters that a text reply's line on its notes can take."""
    if not header.notes or not header.place:
        return 0
    size = _WORDS_PER_LINE_CHARS + len(str(header.place.call("", id=header.notes[0].id)))
    for note in header.notes:
        said = f"{note.id}{note.kind}{quote(note.title, TITLE_CHARS)}{note.symbol_id[-SYMBOL_CHARS:]}"
        size += len(printable(said)) + _WORDS_PER_NOTE_CHARS
    return size
