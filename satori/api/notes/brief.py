"""Says where things stand: the active notes by kind, the leases and the latest commits."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Annotated

from msgspec import Meta, Struct

from satori.api.actor import Actor, Permission
from satori.api.notes.notes import Notes, locate_notes
from satori.api.notes.records import NoteRecord, excerpt, record_of
from satori.api.replies import Header, Reply
from satori.api.requests import PathArgument, Request
from satori.api.workspace import Workspace
from satori.core.errors import SatoriError
from satori.extract.notes.note import Note
from satori.notes.checker import CheckReport
from satori.notes.leases import Lease, Leases
from satori.notes.notebook import Notebook
from satori.source.identity import repository_key
from satori.source.revisions import recent_commits
from satori.source.secrets import mask_secrets

OUTDATED = "outdated"  # The group of the notes whose code has changed, whatever their kind.
_KINDS = ("blocker", "handover", "task", "decision")  # A claim is listed only once its code has changed.
_COMMITS = 5
_EXCERPT_CHARS = 240


class BriefRequest(Request):
    max_tokens: Annotated[int, Meta(ge=50, le=1_000_000, description="Default 1500.")] = 1500
    path: PathArgument = "."


class Group(Struct):
    size: int
    notes: Iterator[NoteRecord]  # The latest first. Each is read when it is taken, since few of thousands may fit.


class BriefReply(Reply):
    max_tokens: int
    groups: dict[str, Group]  # By kind, and then OUTDATED. A note is in one.
    leases: list[Lease]
    commits: list[dict[str, str]]
    candidate_count: int
    untrusted_count: int  # Candidates that came marked active.
    edited_count: int  # Candidates that changed after their approval.


def workspace_brief(workspace: Workspace, actor: Actor, request: BriefRequest) -> BriefReply:
    place = locate_notes(actor, Permission.READ, request.path)
    with Header(place) as header:
        notes = Notes(workspace, actor, place, header)
        notes.warn_of_flaws()
        notebook = notes.notebook
        return BriefReply(
            header,
            request.max_tokens,
            _groups(notebook, notes.check_active()),
            _leases(place.root, header),
            _commits(place.root),
            candidate_count=len(notebook.select("candidate")),
            untrusted_count=len(notebook.untrusted),
            edited_count=len(notebook.edited),
        )


def _groups(notebook: Notebook, report: CheckReport) -> dict[str, Group]:
    def records(notes: Iterable[Note]) -> Iterator[NoteRecord]:
        for note in notes:
            yield record_of(notebook, note, report.checks, excerpt(notebook.text(note), _EXCERPT_CHARS))

    outdated = {note.id: note.kind for anchor in report.outdated for note in notebook.anchored[anchor]}
    outdated_by_kind = Counter[str](outdated.values())
    groups = {}
    for kind in _KINDS:
        active = notebook.select("active", kind)
        current = (note for note in active if note.id not in outdated)
        groups[kind] = Group(len(active) - outdated_by_kind[kind], records(current))
    changed = (note for note in notebook.select("active") if note.id in outdated)
    groups[OUTDATED] = Group(len(outdated), records(islice(changed, len(outdated))))
    return groups


def _leases(root: str, header: Header) -> list[Lease]:
    try:
        return Leases(repository_key(root)).live()
    except SatoriError as error:
        header.warn("LEASES_UNAVAILABLE", str(error))
        return []


def _commits(root: str) -> list[dict[str, str]]:
    commits = recent_commits(root, _COMMITS)
    return [commit | {"subject": mask_secrets(commit.get("subject", "").encode()).decode()} for commit in commits]
