"""The operations on a whole notes folder: lint, import and export."""

from satori.api.actor import Actor, Permission
from satori.api.notes.notes import Notes, locate_notes
from satori.api.replies import Header, Reply
from satori.api.requests import PathArgument, Request
from satori.api.workspace import Workspace
from satori.core.wording import count
from satori.notes import exporting, importing
from satori.notes.lint import Finding, in_use, lint
from satori.notes.trust import record_approvals
from satori.source.identity import repository_key


class LintRequest(Request):
    path: PathArgument = "."


class LintReply(Reply):
    summary: str
    findings: list[Finding]
    note_count: int


class ImportRequest(Request):
    source: PathArgument
    author: str
    keep_status: bool = False
    path: PathArgument = "."


class ImportReply(Reply):
    summary: str
    outcome: importing.Outcome
    are_candidates: bool


class ExportRequest(Request):
    target: PathArgument
    path: PathArgument = "."


class ExportReply(Reply):
    summary: str
    note_count: int
    left_out: list[str]


def lint_notes(workspace: Workspace, actor: Actor, request: LintRequest) -> LintReply:
    place = locate_notes(actor, Permission.REVIEW_NOTES, request.path)
    with Header(place) as header:
        notes = Notes(workspace, actor, place, header)
        notebook = notes.notebook
        checks = notes.check([anchor for note in in_use(notebook) for anchor in note.anchors])
        findings = lint(place.root, notebook, checks)
        total = len(notebook.notes) + len(notebook.flawed)
        summary = f"{count(len(findings), 'finding') if findings else 'No findings'} in {count(total, 'note')}."
        if findings:
            header.problem = summary
        return LintReply(header, summary, findings, total)


def import_notes(workspace: Workspace, actor: Actor, request: ImportRequest) -> ImportReply:
    actor.require(Permission.ANY_ROOT)  # The source may be anywhere on the machine.
    place = locate_notes(actor, Permission.REVIEW_NOTES, request.path)
    with Header(place) as header:
        notebook = Notes(workspace, actor, place, header).notebook
        source = actor.folders.resolve(request.source)
        outcome = importing.import_notes(place.root, notebook, source, request.author, request.keep_status)
        if outcome.active:
            record_approvals(repository_key(place.root), outcome.active)
        header.warn_of_guesses(outcome.guessed_encodings)
        parts = [f"Imported {count(len(outcome.added), 'note')}"]
        if outcome.unchanged:
            parts.append(f"{outcome.unchanged:,} already there")
        if outcome.refused:
            parts.append(f"{len(outcome.refused):,} refused, and it is safe to import again once mended")
        summary = f"{'; '.join(parts)}."
        if outcome.refused:
            header.problem = summary
        return ImportReply(header, summary, outcome, not request.keep_status)


def export_notes(workspace: Workspace, actor: Actor, request: ExportRequest) -> ExportReply:
    actor.require(Permission.ANY_ROOT)  # The target may be anywhere on the machine.
    place = locate_notes(actor, Permission.REVIEW_NOTES, request.path)
    with Header(place) as header:
        notebook = Notes(workspace, actor, place, header).notebook
        target = actor.folders.resolve(request.target)
        exported, left_out = exporting.export_notes(place.root, notebook, target)
        but = f"; {len(left_out):,} left out" if left_out else ""
        summary = f"Exported {count(exported, 'note')} to {target}{but}."
        if left_out:
            header.problem = summary
        return ExportReply(header, summary, exported, left_out)
