"""Finds notes by words and by meaning, or shows one."""

from typing import Annotated, Literal

from msgspec import Meta

from satori.api.actor import Actor, Permission
from satori.api.notes.notes import Notes, locate_notes
from satori.api.notes.records import NoteRecord, excerpt, record_of
from satori.api.replies import Header, Reply
from satori.api.requests import MAX_QUERY_CHARS, PathArgument, Request
from satori.api.workspace import Workspace
from satori.core.errors import Invalid
from satori.extract.notes.note import Kind, Note
from satori.notes.search import find, passage, plain_query
from satori.search.query.parsing import Query
from satori.source.tree import MAX_FILES

_EXCERPT_CHARS = 600
_QUERY = "Plain words or a name. Default: the latest."

_Wanted = Literal["active", "candidate", "superseded", "retracted", "any"]


class NoteSearchRequest(Request):
    query: Annotated[str, Meta(max_length=MAX_QUERY_CHARS, description=_QUERY)] = ""
    id: Annotated[str, Meta(max_length=100, description="One note in full, whatever its status.")] = ""
    note_status: Annotated[_Wanted, Meta(description="Default active.")] = "active"
    kind: Annotated[Kind, Meta(description="Default: any.")] | None = None
    limit: Annotated[int, Meta(ge=1, le=MAX_FILES, description="Default 8.")] = 8
    path: PathArgument = "."


class NoteSearchReply(Reply):
    request: NoteSearchRequest
    notes: list[NoteRecord]
    excerpts: list[str]  # For each note of a text reply, the passage that fits the query best.
    has_more: bool
    candidate_count: int  # Of those that fit, where no active note does.


def search_memory(workspace: Workspace, actor: Actor, request: NoteSearchRequest) -> NoteSearchReply:
    if request.id and request.query.strip():
        raise Invalid("`id` and `query` exclude each other. Give `id` for one note, or `query` to search.")
    place = locate_notes(actor, Permission.READ, request.path)
    with Header(place) as header:
        notes = Notes(workspace, actor, place, header, with_vectors=True)
        notes.warn_of_flaws()
        notebook = notes.notebook
        query = plain_query(request.query)
        found, candidate_count = ([notebook.get(request.id)], 0) if request.id else _search(notes, query, request)
        kept = found[: request.limit]
        checks = notes.check([anchor for note in kept for anchor in note.anchors])
        records = [record_of(notebook, note, checks, notebook.text(note)) for note in kept]
        if actor.may(Permission.REVIEW_NOTES):
            for record, note in zip(records, kept, strict=True):
                record.difference = notebook.difference(note)
        passages = (passage(record.text, query, _EXCERPT_CHARS) for record in records if request.is_for_reading)
        excerpts = [excerpt(text, _EXCERPT_CHARS) for text in passages]
        return NoteSearchReply(header, request, records, excerpts, len(found) > request.limit, candidate_count)


def _search(notes: Notes, query: Query, request: NoteSearchRequest) -> tuple[list[Note], int]:
    """Find one more than the limit. If there is no active one, also count the candidates that fit."""
    notebook = notes.notebook
    query_vector = notes.query_vector(query, request.is_for_reading) if query.terms else None

    def having(status: str | None) -> list[Note]:
        if request.query.strip():
            return find(notebook, query, query_vector, notebook.mask(status, request.kind), request.limit + 1)
        return notebook.select(status, request.kind)[: request.limit + 1]

    found = having(None if request.note_status == "any" else request.note_status)
    if found or request.note_status != "active":
        return found, 0
    return found, min(len(having("candidate")), request.limit)
