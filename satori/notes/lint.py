"""Finds what is wrong with a repository's notes. No finding quotes a secret, and no link is fetched."""

import os
import re
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime, timedelta
from urllib.parse import unquote

from msgspec import Struct

from satori.core.paths import is_inside
from satori.extract.notes.note import CODE, Note, spell_time
from satori.notes.anchors import parse_anchor
from satori.notes.checker import CHANGED, GONE, AnchorCheck
from satori.notes.folder import DRAFT
from satori.notes.incoming import IMPORTED
from satori.notes.notebook import Notebook, path_of
from satori.notes.search import duplicates
from satori.source.admission import BAD_NAME, NOTES_FOLDER
from satori.source.filetypes import OTHER, language_of
from satori.source.notes import is_note_name

OVERSIZED_CHARS = 8000  # A reply shows no more of one note.
OVERDUE_DAYS = 30  # Without a `due` of its own: for a candidate, and for the kinds that are meant to end.
_TEMPORARY_KINDS = ("blocker", "task", "handover")

_INLINE_CODE = re.compile(r"`[^`\n]*`")
_LINK = re.compile(
    r"\]\((?:<([^<>\n]{1,500})>|([^\s()]{1,500}))(?: \"[^\"\n]*\")?\)|^\[[^^\]\n][^\]\n]*\]: +(\S+)$", re.M
)
_WIKI_LINK = re.compile(r"\[\[([^\[\]|#\n]{1,200})[^\[\]\n]{0,200}\]\]")
_ELSEWHERE = re.compile(r"[a-z][a-z0-9+.-]*:|//|#", re.IGNORECASE)
_SOURCE_FILE = re.compile(r"([\w./-]+)(?::\d+(?:-\d+)?|::\S+|#\S+)?")


class Finding(Struct):
    file: str  # From the root.
    check: str
    message: str  # It follows the file's name.
    id: str | None = None


def in_use(notebook: Notebook) -> list[Note]:
    """List the active notes and candidates, oldest first. The others are history, and may point at what is gone."""
    return sorted(notebook.select("active") + notebook.select("candidate"), key=lambda note: (note.created, note.file))


def lint(root: str, notebook: Notebook, checks: Mapping[str, AnchorCheck]) -> list[Finding]:
    """List the findings by file. `checks` has the anchors of the notes in use."""
    findings = [*_strays(root), *(Finding(path_of(note), "broken", note.flaw) for note in notebook.flawed)]
    notes = in_use(notebook)
    names = {name.casefold() for note in notebook.notes.values() for name in _link_names(note)}
    for note in (*notebook.notes.values(), *notebook.flawed):
        for line, kind in note.secrets:
            message = f"seems to hold {kind} at line {line}. Remove it, and revoke it if it was ever committed"
            findings.append(Finding(path_of(note), "secret", message, note.id or None))
    for note in notes:
        text = notebook.text(note)
        found = *_of_keys(notebook, note), *_of_anchors(note, checks), *_of_links(root, note, text, names)
        findings += (Finding(path_of(note), check, message, note.id) for check, message in found)
        if len(text) > OVERSIZED_CHARS:
            message = f"has {len(text):,} characters, and agents are shown {OVERSIZED_CHARS:,}. Split it"
            findings.append(Finding(path_of(note), "oversized", message, note.id))
    for note, other in duplicates(notebook, notes):
        message = f"says nearly the same as {other.id}, in {other.file}. Retract one of them"
        findings.append(Finding(path_of(note), "duplicate", message, note.id))
    return sorted(findings, key=lambda finding: finding.file)


def _link_names(note: Note) -> tuple[str, str, str]:
    """Return the names by which a wiki link may refer to a note."""
    return note.id, note.title, os.path.basename(note.file).rpartition(".")[0]


def _of_keys(notebook: Notebook, note: Note) -> Iterator[tuple[str, str]]:
    for key in note.bad_times:
        yield "broken", f"has a `{key}` that is no date. Write it as 2030-01-31"
    if note.title_may_be_cut:
        yield "cut-title", "has a title that ends at ` # `, which starts a comment. Put the whole title in quotes"
    if note.status == "active" and not note.sources:
        yield "unsourced", "is marked active but has no `sources`, so it counts as a candidate. Add one"
    for id in note.supersedes:
        if id not in notebook.notes:
            yield "dead-link", f"supersedes `{id[:100]}`, which is no note. Correct the id, or remove it"
    is_waiting = note.status == "candidate"
    if note.due:
        if note.due < spell_time()[: len(note.due)]:
            yield "overdue", f"was due on {note.due[:10]}. Retract it, or move its `due`"
    elif is_waiting or note.kind in _TEMPORARY_KINDS:
        long_ago = spell_time(datetime.now(UTC) - timedelta(OVERDUE_DAYS))
        if note.updated and note.updated < long_ago:
            remedy = "Review it" if is_waiting else "Retract it, confirm it, or give it a `due`"
            yield "overdue", f"has been {'waiting' if is_waiting else 'open'} since {note.updated[:10]}. {remedy}"


def _of_anchors(note: Note, checks: Mapping[str, AnchorCheck]) -> Iterator[tuple[str, str]]:
    confirm = f"`satori notes confirm {note.id}`"
    for written in note.anchors:
        anchor = parse_anchor(written)
        check = checks[written]
        if check.state == GONE:
            yield "dead-anchor", f"is anchored to {anchor.target}, which is gone. Correct the anchor, or retract it"
        elif check.state == CHANGED:
            yield "changed-anchor", f"is anchored to {check.target}, which has changed. If it still holds: {confirm}"
        elif not anchor.code and note.status == "active":
            yield "unpinned-anchor", f"has no digest of {anchor.target}, so it cannot notice a change. Run {confirm}"
        elif check.has_unwatched_directives and note.status == "active":
            yield "unpinned-anchor", f"has no digest of the directives of {check.target}. Run {confirm}"


def _of_links(root: str, note: Note, text: str, names: set[str]) -> Iterator[tuple[str, str]]:
    prose = _INLINE_CODE.sub("", CODE.sub("", text))
    folder = os.path.dirname(f"{root}/{path_of(note)}")
    origins = (f"{root}/{os.path.dirname(s.removeprefix(IMPORTED))}" for s in note.sources if s.startswith(IMPORTED))
    starts = folder, root, *origins
    dead = [name for name in _WIKI_LINK.findall(prose) if name.strip().casefold() not in names]
    for target in map("".join, _LINK.findall(prose)):
        path = re.sub(r"[#?].*|:\d+(-\d+)?$", "", target)
        if path and not _ELSEWHERE.match(path) and _is_missing(root, starts, unquote(path).lstrip("/")):
            dead.append(target)
    for target in dict.fromkeys(dead):
        yield "dead-link", f"links to {target}, which does not exist. Correct the link"
    for source in note.sources:
        path = _file_named_by(source)
        if path and _is_missing(root, (root, folder), path):
            yield "dead-link", f"has the source {source}, which does not exist. Correct it"


def _file_named_by(source: str) -> str:
    """Return the path in a note's source, or nothing if it reads as prose or as a web address."""
    named = _SOURCE_FILE.fullmatch(source)
    if not named or language_of(os.path.basename(named[1])) == OTHER:
        return ""
    starts_with_host = re.match(r"\w[\w-]*\..*/", named[1])
    return "" if starts_with_host else named[1]


def _is_missing(root: str, starts: tuple[str, ...], path: str) -> bool:
    """Say whether a path leads nowhere from any of these folders. Nothing outside the repository is looked at."""
    places = (os.path.normpath(os.path.join(start, path)) for start in starts)
    inside = [place for place in places if is_inside(place, root)]
    return bool(inside) and not any(map(os.path.lexists, inside))


def _strays(root: str) -> Iterator[Finding]:
    """Report the files in the notes folder that the index does not see."""
    for folder, folders, names in os.walk(f"{root}/{NOTES_FOLDER}"):
        for name in sorted((*folders, *names)):
            file = f"{folder}/{name}"[len(root) + 1 :]
            if name.startswith(DRAFT):
                yield Finding(
                    file, "leftover", "is from a write that was cut off. Keep what you need of it, and delete it"
                )
            elif (name in folders or is_note_name(name)) and os.path.islink(f"{folder}/{name}"):
                yield Finding(file, "broken", "is a link, so it is not read. Put a copy in its place")
            elif is_note_name(name) and BAD_NAME.search(name):
                yield Finding(file, "broken", "has a name that is not plain UTF-8, so it is not read. Rename it")
        folders[:] = [name for name in folders if name[0] != "."]
