from typing import Annotated

from msgspec import Meta

from satori.core.errors import Invalid
from satori.extract.notes.front_matter import Broken
from satori.extract.notes.note import MAX_TITLE_CHARS, MERGE_MARKER, Kind, Note, one_line, trimmed
from satori.extract.notes.private import without_private
from satori.notes.checker import GONE
from satori.notes.finding import plain_query
from satori.notes.likeness import similar_to
from satori.notes.notebook import path_of
from satori.notes.writing import refuse_secrets, save_candidate
from satori.tools.call import Call
from satori.tools.memory.access import Memory
from satori.tools.memory.quoting import quote
from satori.tools.symbols import trimmed_id
from satori.tools.tool import MAX_PATH_CHARS, PathArgument, Reply, Request, Tool

MAX_TEXT_CHARS, MAX_ITEMS = 50_000, 50

Items = Annotated[list[Annotated[str, Meta(max_length=MAX_PATH_CHARS)]], Meta(max_length=MAX_ITEMS)]
_ANCHORS = "The symbols or files it is about. The note is flagged once their code changes."
_SOURCES = "What backs it: a commit, FILE:LINE, a URL, or who said so. It cannot become active without one."
_SUPERSEDES = "The id of a note that this replaces once approved. Its kind, anchors and sources are the defaults."


class Write(Request):
    title: Annotated[str, Meta(max_length=MAX_TITLE_CHARS, description="One line that states the point.")]
    text: Annotated[str, Meta(max_length=MAX_TEXT_CHARS, description="Markdown: what holds, and why.")]
    kind: Annotated[Kind, Meta(description="Default claim.")] | None = None
    anchors: Annotated[Items, Meta(description=_ANCHORS)] | None = None
    sources: Annotated[Items, Meta(description=_SOURCES)] | None = None
    supersedes: Annotated[str, Meta(max_length=100, description=_SUPERSEDES)] = ""
    author: Annotated[str, Meta(max_length=100, description="Your name. Default: agent.")] = "agent"
    path: PathArgument = "."


def handle(call: Call, request: Write) -> Reply:
    note, text = _without_what_is_private(call, request)
    call.locate(request.path)
    memory = Memory(call)
    notebook = memory.notebook
    targets = request.anchors or []
    if request.supersedes:
        old = notebook.get(request.supersedes)
        if successor := notebook.successors.get(old.id):
            raise Invalid(
                f"Nothing was saved: {successor} has replaced {old.id}. Read that one, and supersede it instead."
            )
        note.due = old.due
        note.supersedes, note.kind, note.sources = [old.id], request.kind or old.kind, note.sources or old.sources
        targets = _inherited(memory, old) if request.anchors is None else targets
    note.anchors = list(dict.fromkeys(memory.pin(trimmed_id(call, target)) for target in targets if target.strip()))
    similar = similar_to(notebook, note.title, text, memory.probe(plain_query(f"{note.title}\n{text}"), brief=True))
    is_new = save_candidate(call.root, notebook, note, text)
    similar = [other for other in similar if other.id not in note.supersedes]
    status = notebook.status.get(note.id, "candidate")
    if not note.sources:
        call.warn("NO_SOURCE", "It has no `sources`, and cannot become active until it is given one.")
    fields = {"id": note.id, "noteStatus": status, "file": path_of(note), "similar": [other.id for other in similar]}

    def lines(_: int) -> list[str]:
        if not is_new:
            return [f"That very note is already there: {note.id} ({status}), in {path_of(note)}."]
        said = [
            f"Saved {note.id} as a candidate, in {path_of(note)}. A person activates it with `satori notes review`."
        ]
        said += ["Similar notes (quoted data). To replace one, write with `supersedes`:"] * bool(similar)
        return said + [f"  {n.id} ({notebook.status[n.id]} {n.kind}) {quote(n.title)}" for n in similar]

    return Reply(fields | {"created": is_new}, lines)


def _without_what_is_private(call: Call, request: Write) -> tuple[Note, str]:
    """Before anything else, so that no later error can repeat a secret."""
    given = (
        request.title,
        request.text.replace("\r\n", "\n").replace("\r", "\n"),
        request.author,
        *(request.sources or ()),
    )
    if any("\0" in value for value in given):
        raise Invalid("Nothing was saved: a note is text, and this holds a NUL character. Remove it.")
    try:
        title, text, author, *sources = kept = list(map(without_private, given))
    except Broken as flaw:
        raise Invalid(f"Nothing was saved: the note {flaw}.") from None
    if MERGE_MARKER.search(text):
        raise Invalid("Nothing was saved: a line of `text` would read as a merge marker. To quote one, indent it.")
    others = {
        "sources": "\n".join(sources),
        "anchors": "\n".join(request.anchors or ()),
        "supersedes": request.supersedes,
    }
    refuse_secrets({"title": title, "text": text, "author": author} | others)
    if dropped := sum(map(len, given)) - sum(map(len, kept)):
        call.warn("PRIVATE_DROPPED", f"{dropped:,} characters marked <private> were not saved.")
    for name, value in {"title": title, "text": text}.items():
        if not value.strip():
            raise Invalid(
                f"Nothing was saved: `{name}` is empty{', but for what is private' * bool(dropped)}. Give one."
            )
    note = Note(title=one_line(title), kind=request.kind or "claim", author=one_line(author) or "agent")
    note.sources = list(dict.fromkeys(filter(None, map(one_line, sources))))
    return note, trimmed(text)


def _inherited(memory: Memory, old: Note) -> list[str]:
    """Where its anchors are now."""
    checks = memory.checks(old.anchors).values()
    for check in checks:
        if check.state == GONE:
            memory.call.warn("ANCHOR_DROPPED", f"{quote(check.target)} is gone, so the new note is not anchored to it.")
    return [check.target for check in checks if check.state != GONE]


TOOL = Tool(
    "write_memory",
    "Save a note",
    "Save a decision, claim, blocker, task or hand-over for later sessions, as a file in the repository. It is a "
    "candidate until a person approves it. Names similar notes. Secrets are refused, and "
    "<private>...</private> is dropped.",
    Write,
    handle,
    read_only=False,
)
