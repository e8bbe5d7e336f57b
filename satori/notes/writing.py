"""Makes a note's file, and changes keys in one."""

import hashlib
import itertools
import json
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import partial

from msgspec import Struct
from xxhash import xxh3_64_hexdigest

from satori.core.errors import Denied, Invalid, SatoriError
from satori.extract.notes.front_matter import Bare, Broken, FrontMatter, Value
from satori.extract.notes.note import FIRST_FORMAT, FORMAT, Note, Wording, read_note, spell_time, wording_of
from satori.extract.notes.secrets import secrets_in
from satori.notes.anchors import parse_anchor
from satori.notes.folder import Failures, notes_folder
from satori.notes.notebook import Notebook, path_of
from satori.source.encoding import decode, editable_text
from satori.source.reading import NOTE, SourceFile

EDITED = "has been edited since it was shown. Review it again"
_SLUG_CHARS = 50


def refuse_secrets(values: Mapping[str, str]) -> None:
    """Raise Denied if any of these named arguments holds a secret. The message says where, and never what."""
    for name, value in values.items():
        for line, kind in secrets_in(value):
            raise Denied(
                f"Nothing was saved: line {line} of `{name}` seems to hold {kind}, and notes are committed. Say where "
                "the secret is kept instead, or put it between <private> and </private>, which drops it."
            )


def derived_id(*content: object) -> str:
    """Derive an id from a note's content, so that a repeated write or import adds nothing."""
    return f"n{hashlib.sha256(json.dumps(content).encode()).hexdigest()[:9]}"


def file_name(id: str, title: str) -> str:
    """Name a note's file. It takes only ASCII letters and digits from the title, so it is plain on any system."""
    plain = unicodedata.normalize("NFKD", title).encode("ascii", "ignore").decode().lower()
    slug = "-".join(re.findall("[a-z0-9]+", plain))[:_SLUG_CHARS].rstrip("-")
    return f"{slug or 'note'}-{id if id.isascii() else derived_id(id)}.md"


def _render(note: Note, text: str) -> str:
    keys = ("id", "title", "kind", "status", "author", "created", "updated", "due", "sources", "anchors", "supersedes")
    front = FrontMatter(f"---\nformat: {FIRST_FORMAT}\n---\n\n{text}\n")
    return front.with_values(_with_format({key: getattr(note, key) for key in keys}))


def _with_format(values: Mapping[str, Value]) -> Mapping[str, Value]:
    """Add the newer format to values whose anchors need it."""
    if any(parse_anchor(anchor).directives for anchor in values.get("anchors", ())):
        return {**values, "format": Bare(FORMAT)}
    return values


def _content_of(note: Note, text: str) -> tuple[object, ...]:
    """Return the parts that make two notes the same one."""
    return note.title, note.kind, text, note.sources, note.anchors, note.supersedes


def save_candidate(root: str, notebook: Notebook, note: Note, text: str) -> bool:
    """Give the note its id and write its file. Return False if that very note was there already."""
    note.created = note.updated = spell_time()
    with notes_folder(root) as folder:
        for attempt in itertools.count():  # A person may have edited or retracted the note that has the first id.
            note.id = derived_id(*_content_of(note, text), attempt)
            if held := notebook.notes.get(note.id):
                note.file = held.file
                is_live = notebook.status[held.id] in ("active", "candidate")
                if is_live and _content_of(held, notebook.text(held)) == _content_of(note, text):
                    return False
                continue
            note.file = file_name(note.id, note.title)
            if folder.create(note.file, _render(note, text).encode()):
                return True
            if folder.holds(note.file, lambda raw: _is_same(raw, note, text)):  # Another writer has just saved it.
                return False
    raise AssertionError


class NoteChange(Struct):
    """Says which keys to change in a note's file. All else stays, byte for byte.

    `values` gets the note as its file has it now, which must be `version` if that is given. `check` gets the old
    wording and the new, and may raise Broken. Both are called again if someone else saves meanwhile.
    """

    note: Note
    values: Callable[[Note], Mapping[str, Value]]
    version: str = ""
    check: Callable[[Wording, Wording], None] | None = None


def change_notes(
    root: str, changes: Iterable[NoteChange], before_saving: Callable[[], None] = lambda: None
) -> Failures:
    """Make the changes, and return why any failed, by the note's id. The others are on disk when it returns.

    `before_saving` is called between the checks of some notes and their saving.
    """
    by_folder: dict[str, dict[str, NoteChange]] = defaultdict(dict)
    for change in changes:
        inner, _, name = change.note.file.rpartition("/")
        by_folder[inner][name] = change
    failures: Failures = {}
    for inner, by_name in by_folder.items():
        rewrites = {name: partial(_changed, change, name) for name, change in by_name.items()}
        try:
            with notes_folder(root, inner) as folder:
                failed = folder.rewrite(rewrites, before_saving)
        except SatoriError as error:
            failed = dict.fromkeys(by_name, error)
        failures |= {by_name[name].note.id: error for name, error in failed.items()}
    return failures


def _changed(change: NoteChange, name: str, raw: bytes) -> bytes:
    try:
        if change.version and xxh3_64_hexdigest(raw, SourceFile(name, NOTE).seed) != change.version:
            raise Broken(EDITED)
        now, body = parse_file(raw, name)
        if now.id != change.note.id:
            raise Broken("has just been given another id. Try again")
        values = _with_format(change.values(now))
        changed = with_values(raw, {"id": now.id, **values, "updated": spell_time()}) if values else raw
        if change.check:
            change.check(wording_of(now, body), wording_of(*parse_file(changed, name)))
    except Broken as flaw:
        raise Invalid(f"{path_of(change.note)} {flaw}. It is left as it is.") from None
    return changed


def parse_file(raw: bytes, name: str) -> tuple[Note, str]:
    """Return the note in a file and its body, or raise Broken."""
    return read_note(clean_text(raw), name)


def clean_text(raw: bytes) -> str:
    text = decode(raw)
    if text is None:
        raise Broken("is not a text file. Save it as UTF-8")
    return text.decode().replace("\r", "\n")


def with_values(raw: bytes, values: Mapping[str, Value]) -> bytes:
    """Set keys in a note's file, keeping its encoding. Raise Broken if it is not text."""
    editable = editable_text(raw)
    if editable is None:
        raise Broken("is not sound text. Save it as UTF-8")
    return editable.encode(FrontMatter(editable.text).with_values(values))


def _is_same(raw: bytes, note: Note, text: str) -> bool:
    try:
        return _content_of(*parse_file(raw, note.file)) == _content_of(note, text)
    except Broken:
        return False
