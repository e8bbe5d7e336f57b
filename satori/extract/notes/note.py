"""Reads what a note's file says, and extracts what an index holds of it."""

import hashlib
import re
from datetime import UTC, datetime
from typing import Literal, get_args

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from satori.extract.chunking import chunk
from satori.extract.extractor import Extraction, split_lines
from satori.extract.facts import Facts, Symbol
from satori.extract.notes.front_matter import Broken, FrontMatter
from satori.extract.notes.private import without_private
from satori.extract.notes.secrets import masked, secrets_in

FIRST_FORMAT = 1  # A note is written in the lowest format that can hold it, so that older releases can read it.
FORMAT = 2  # An anchor has a digest of directives.
MAX_BYTES = 1_000_000
MAX_TITLE_CHARS = 200

Kind = Literal["decision", "claim", "blocker", "task", "handover"]
Status = Literal["active", "candidate", "superseded", "retracted"]
KINDS: tuple[str, ...] = get_args(Kind)
STATUSES: tuple[str, ...] = get_args(Status)

_PINNED_LINE = re.compile(r"[^\x00-\x1f\x85\u2028\u2029]+ @[0-9a-f]{16}\.[-.0-9a-f]+")
ID = re.compile(r"\w[\w.-]{0,99}")
MERGE_MARKER = re.compile(r"^(?:<{7}|>{7})(?: |$)", re.MULTILINE)
_HEADING = re.compile(r"^#{1,6}[ \t]+(\S.*)|^(\w.*)\n(?:={3,}|-{3,})[ \t]*$", re.MULTILINE)
CODE = re.compile(r"^(```|~~~).*?(?:^\1|\Z)", re.MULTILINE | re.DOTALL)


class Note(Struct, omit_defaults=True, gc=False):
    """Holds all of a note but its text. An index stores it as JSON, so a change here raises EXTRACTION_VERSION."""

    id: str = ""
    title: str = ""
    kind: str = "claim"
    status: str = "candidate"  # As written. What it counts as depends on trust, and on other notes.
    author: str = ""
    created: str = ""  # The three times are in UTC, so they sort as text.
    updated: str = ""
    due: str = ""
    sources: list[str] = []
    anchors: list[str] = []
    supersedes: list[str] = []
    secrets: list[tuple[int, str]] = []
    bad_times: list[str] = []  # Their keys.
    title_may_be_cut: bool = False  # By what YAML calls a comment.
    wording: str = ""  # The digest of its Wording. Only a note from an index has it.
    flaw: str = ""  # Why it cannot be used. Nothing else is set then.
    file: str = ""  # From the notes folder. The reader of an index sets it.


class Wording(Struct, frozen=True):
    """Holds what a person approves: all of a note that an agent is shown or that has an effect, except its status.

    It has no private spans or secrets, and does not depend on how the file was saved. Approvals are stored as its
    digest, so a change to the layout of `text` would make every approved note a candidate.
    """

    id: str
    text: str

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.text.encode()).hexdigest()


def read_note(text: str, name: str) -> tuple[Note, str]:
    """Return a note and its whole text, or raise Broken. `name` is that of its file."""
    text = re.sub("\r\n?", "\n", text)
    if marker := MERGE_MARKER.search(text):
        raise Broken(f"has a merge marker at line {text.count(chr(10), 0, marker.start()) + 1}. Resolve the conflict")
    front = FrontMatter(text)
    version = front.one("format") or "1"
    if not re.fullmatch(r"[1-9]\d{0,8}", version):
        raise Broken(f"has a `format` that is no whole number. Set it to {FIRST_FORMAT}")
    if int(version) > FORMAT:
        raise Broken(f"has format {version}, from a newer Satori. Upgrade Satori")
    stem = name.rpartition("/")[2].rpartition(".")[0]
    body = trimmed(front.body)
    note = Note(
        front.one("id") or re.sub(r"[^\w.-]+", "-", stem).lstrip(".-")[:100] or "note",
        one_line(front.one("title")) or title_of(body, stem),
        _choice("kind", front.one("kind") or "claim", KINDS),
        _choice("status", front.one("status") or "candidate", STATUSES),
        one_line(front.words("author")),
        sources=[one_line(source) for source in front.many("sources") or front.many("source")],
        anchors=list(dict.fromkeys(map(_anchor_line, front.many("anchors") or front.many("anchor")))),
        supersedes=[one_line(id) for id in front.many("supersedes")],
        secrets=secrets_in(text),
        title_may_be_cut=front.may_be_cut("title"),
    )
    for value in (note.title, note.author, *note.sources, *note.anchors, *note.supersedes, body):
        without_private(value)  # It refuses a span that is never closed.
    if not ID.fullmatch(note.id):
        raise Broken("has no usable `id`. Give it one of up to 100 letters, digits, dots and dashes")
    for key in ("created", "updated", "due"):
        if written := front.one(key):
            time = as_utc(written)
            setattr(note, key, time)
            if not time:
                note.bad_times.append(key)
    note.updated = note.updated or note.created
    return note, body


class NoteExtractor:
    """Extracts a note as a line with its title and anchors, then its text. Its one symbol has the Note as its doc."""

    def extract(self, content: bytes, path: str) -> Extraction:
        try:
            if len(content) > MAX_BYTES:
                raise Broken(f"is larger than {MAX_BYTES:,} bytes. Split it")
            note, body = read_note(content.decode(), path)
        except Broken as flaw:
            note, body = Note(flaw=str(flaw)), ""
        note, body = _as_shown(note, body)
        note.wording = shown_wording(note, body).digest
        head = " ".join((note.title, *(anchor.rpartition(" @")[0] or anchor for anchor in note.anchors)))
        indexed = f"{head}\n{body}\n".encode()
        lines = split_lines(indexed)
        symbol = Symbol(note.id, note.title, "section", 1, 1, 1, len(lines), "", msgspec.json.encode(note).decode())
        return Extraction(indexed, Facts([symbol], chunk(lines, [symbol])))


def wording_of(note: Note, body: str) -> Wording:
    """Make the wording of a note and its text as `read_note` gives them."""
    return shown_wording(*_as_shown(note, body))


def shown_wording(note: Note, body: str) -> Wording:
    """Make the wording of a note and its text as an index holds them."""
    lines = [f"{key}: {getattr(note, key)}" for key in ("title", "kind", "author", "created", "updated", "due")]
    lines += [f"{key}: {item}" for key in ("sources", "anchors", "supersedes") for item in getattr(note, key)]
    lines += ["", *body.split("\n")]
    return Wording(note.id, "\n".join(line.rstrip() for line in lines))


def _as_shown(note: Note, body: str) -> tuple[Note, str]:
    """Replace the private spans and the secrets."""

    def shown(value: str) -> str:
        value = without_private(value, "[private]")
        return masked(value) if note.secrets else value

    title = one_line(shown(note.title))[:MAX_TITLE_CHARS]
    lists = {key: list(map(shown, getattr(note, key))) for key in ("sources", "anchors", "supersedes")}
    return replace(note, title=title, author=shown(note.author), **lists), trimmed(shown(body))


def as_choice(written: str) -> str:
    """Normalize a keyword as it was typed, so that `Hand-over` is `handover`."""
    return re.sub(r"[\s_-]", "", written).lower()


def _choice(key: str, written: str, choices: tuple[str, ...]) -> str:
    if (value := as_choice(written)) not in choices:
        raise Broken(f"has an unknown `{key}`. Give one of: {', '.join(choices)}")
    return value


def title_of(body: str, stem: str) -> str:
    heading = _HEADING.search(CODE.sub("", without_private(body)))
    return one_line(heading[1] or heading[2]) if heading else stem


def one_line(text: str) -> str:
    return " ".join(text.split())


def _anchor_line(anchor: str) -> str:
    """Keep the spaces of a pinned anchor, which are those of its file's name. A typed one may have stray spaces."""
    return anchor if _PINNED_LINE.fullmatch(anchor) else one_line(anchor)


def trimmed(text: str) -> str:
    """Remove the blank lines around a text. The first line keeps its indentation."""
    return text[text.rfind("\n", 0, len(text) - len(text.lstrip())) + 1 :].rstrip()


def as_utc(written: str) -> str:
    """Convert an ISO 8601 time to UTC, or return "". A date stays a date, and a time with no zone counts as UTC."""
    try:
        time = datetime.fromisoformat(written)
        return time.date().isoformat() if len(written) <= 10 else spell_time(time.replace(tzinfo=time.tzinfo or UTC))
    except (ValueError, OverflowError):
        return ""


def spell_time(time: datetime | None = None) -> str:
    return (time or datetime.now(UTC)).astimezone(UTC).isoformat(timespec="seconds").replace("+00:00", "Z")
