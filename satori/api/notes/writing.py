"""Saves a new note, as a candidate."""

from typing import Annotated

from msgspec import Meta, Struct

from satori.api.actor import Actor, Permission
from satori.api.notes.notes import Notes, locate_notes
from satori.api.replies import Header, Reply
from satori.api.requests import MAX_PATH_CHARS, PathArgument, Request
from satori.api.targets import trimmed_target
from satori.api.workspace import Workspace
from satori.core.errors import Invalid
from satori.core.wording import quote
from satori.extract.notes.front_matter import Broken
from satori.extract.notes.note import MAX_TITLE_CHARS, MERGE_MARKER, Kind, Note, one_line, trimmed
from satori.extract.notes.private import without_private
from satori.notes.checker import GONE
from satori.notes.notebook import path_of
from satori.notes.search import plain_query, similar_to
from satori.notes.writing import refuse_secrets, save_candidate

MAX_TEXT_CHARS = 50_000
MAX_ITEMS = 50

_Items = Annotated[list[Annotated[str, Meta(max_length=MAX_PATH_CHARS)]], Meta(max_length=MAX_ITEMS)]
_ANCHORS = "The symbols or files it is about. The note is flagged once their code changes."
_SOURCES = "What backs it: a commit, FILE:LINE, a URL, or who said so. It cannot become active without one."
_SUPERSEDES = "The id of a note that this replaces once approved. Its kind, anchors and sources are the defaults."


class WriteRequest(Request):
    title: Annotated[str, Meta(max_length=MAX_TITLE_CHARS, description="One line that states the point.")]
    text: Annotated[str, Meta(max_length=MAX_TEXT_CHARS, description="Markdown: what holds, and why.")]
    kind: Annotated[Kind, Meta(description="Default claim.")] | None = None
    anchors: Annotated[_Items, Meta(description=_ANCHORS)] | None = None
    sources: Annotated[_Items, Meta(description=_SOURCES)] | None = None
    supersedes: Annotated[str, Meta(max_length=100, description=_SUPERSEDES)] = ""
    author: Annotated[str, Meta(max_length=100, description="Your name. Default: agent.")] = "agent"
    path: PathArgument = "."


class SimilarNote(Struct):
    id: str
    status: str
    kind: str
    title: str


class WriteReply(Reply):
    id: str
    status: str
    file: str
    is_new: bool
    similar: list[SimilarNote]


def write_memory(workspace: Workspace, actor: Actor, request: WriteRequest) -> WriteReply:
    with Header() as header:
        note, text = _without_what_is_private(request, header)
        header.place = place = locate_notes(actor, Permission.PROPOSE_NOTES, request.path)
        notes = Notes(workspace, actor, place, header)
        notebook = notes.notebook
        targets = request.anchors or []
        if request.supersedes:
            old = _inherit(notes, note, request)
            if request.anchors is None:
                targets = _inherited_anchors(notes, old, header)
        is_file = notes.files().is_file
        anchors = (notes.pin(trimmed_target(target, is_file)) for target in targets if target.strip())
        note.anchors = list(dict.fromkeys(anchors))

        query_vector = notes.query_vector(plain_query(f"{note.title}\n{text}"), is_for_reading=True)
        similar = [
            SimilarNote(other.id, notebook.status[other.id], other.kind, other.title)
            for other in similar_to(notebook, note.title, text, query_vector)
            if other.id not in note.supersedes
        ]
        is_new = save_candidate(place.root, notebook, note, text)
        if not note.sources:
            header.warn("NO_SOURCE", "It has no `sources`, and cannot become active until it is given one.")
        return WriteReply(header, note.id, notebook.status.get(note.id, "candidate"), path_of(note), is_new, similar)


def _without_what_is_private(request: WriteRequest, header: Header) -> tuple[Note, str]:
    """Make the note and its text. This comes before anything else, so that no later error can repeat a secret."""
    unix_text = request.text.replace("\r\n", "\n").replace("\r", "\n")
    given = [request.title, unix_text, request.author, *(request.sources or ())]
    if any("\0" in value for value in given):
        raise Invalid("Nothing was saved: a note is text, and this holds a NUL character. Remove it.")
    try:
        kept = [without_private(value) for value in given]
    except Broken as flaw:
        raise Invalid(f"Nothing was saved: the note {flaw}.") from None
    title, text, author, *sources = kept
    if MERGE_MARKER.search(text):
        raise Invalid("Nothing was saved: a line of `text` would read as a merge marker. To quote one, indent it.")
    refuse_secrets(
        {
            "title": title,
            "text": text,
            "author": author,
            "sources": "\n".join(sources),
            "anchors": "\n".join(request.anchors or ()),
            "supersedes": request.supersedes,
        }
    )
    dropped = sum(map(len, given)) - sum(map(len, kept))
    if dropped:
        header.warn("PRIVATE_DROPPED", f"{dropped:,} characters marked <private> were not saved.")
    for name, value in {"title": title, "text": text}.items():
        if not value.strip():
            but = ", but for what is private" if dropped else ""
            raise Invalid(f"Nothing was saved: `{name}` is empty{but}. Give one.")
    note = Note(title=one_line(title), kind=request.kind or "claim", author=one_line(author) or "agent")
    note.sources = list(dict.fromkeys(filter(None, map(one_line, sources))))
    return note, trimmed(text)


def _inherit(notes: Notes, note: Note, request: WriteRequest) -> Note:
    """Give the note its defaults from the one that it supersedes, and return that one."""
    old = notes.notebook.get(request.supersedes)
    if successor := notes.notebook.successors.get(old.id):
        raise Invalid(f"Nothing was saved: {successor} has replaced {old.id}. Read that one, and supersede it instead.")
    note.supersedes = [old.id]
    note.due = old.due
    note.kind = request.kind or old.kind
    note.sources = note.sources or old.sources
    return old


def _inherited_anchors(notes: Notes, old: Note, header: Header) -> list[str]:
    """Return where the old note's anchors are now."""
    targets = []
    for check in notes.check(old.anchors).values():
        if check.state == GONE:
            header.warn("ANCHOR_DROPPED", f"{quote(check.target)} is gone, so the new note is not anchored to it.")
        else:
            targets.append(check.target)
    return targets
