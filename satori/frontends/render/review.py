"""Renders what only a person does with notes: decisions, trust, lint, import and export."""

from satori.api.notes.folder import ExportReply, ImportReply, LintReply
from satori.api.notes.review import Approved, DecideReply, Outcome, Retracted, TrustReply
from satori.core.wording import count, quote
from satori.frontends.render.notes import difference_block
from satori.frontends.render.style import Json, Style


def decide_json(reply: DecideReply, _style: Style) -> Json:
    return {"ids": [outcome.id for outcome in reply.outcomes]}


def decide_text(reply: DecideReply, _style: Style, _budget: int) -> list[str]:
    return [*map(_outcome_text, reply.outcomes), *reply.problems]


def trust_json(reply: TrustReply, _style: Style) -> Json:
    return {"trusted": reply.is_trusted, "activeCount": reply.active_count}


def trust_text(reply: TrustReply, _style: Style, _budget: int) -> list[str]:
    rule = "only the notes that you approved yourself now count as active"
    if reply.is_trusted:
        rule = "notes that are marked active now count as active, later ones too"
    return [f"In {reply.place.root} and its worktrees, {rule}.", f"That is {count(reply.active_count, 'note')} here."]


def lint_json(reply: LintReply, _style: Style) -> Json:
    return {"findings": reply.findings, "noteCount": reply.note_count}


def lint_text(reply: LintReply, _style: Style, _budget: int) -> list[str]:
    return [*(f"{found.file}: {found.check}: It {found.message}." for found in reply.findings), reply.summary]


def import_json(reply: ImportReply, _style: Style) -> Json:
    outcome = reply.outcome
    return {"added": outcome.added, "unchangedCount": outcome.unchanged, "refused": outcome.refused}


def import_text(reply: ImportReply, _style: Style, _budget: int) -> list[str]:
    outcome = reply.outcome
    lines = [*outcome.refused, reply.summary]
    if outcome.replacing:
        lines.append(f"{outcome.replacing:,} of them will replace older versions, once approved.")
    if outcome.shortened:
        lines.append(f"Private spans were dropped from {outcome.shortened:,} of them.")
    if outcome.added and reply.are_candidates:
        lines.append("`satori notes review` activates them.")
    return lines


def export_json(reply: ExportReply, _style: Style) -> Json:
    return {"noteCount": reply.note_count, "leftOut": reply.left_out}


def export_text(reply: ExportReply, _style: Style, _budget: int) -> list[str]:
    return [*reply.left_out, reply.summary]


def _outcome_text(outcome: Outcome) -> str:
    if isinstance(outcome, Approved):
        replaced = "".join(f"; {id} is superseded" for id in outcome.superseded)
        return f"{outcome.id} is active: {quote(outcome.title)}{replaced}{difference_block(outcome.difference)}"
    if isinstance(outcome, Retracted):
        return f"{outcome.id} is retracted, and stays in {outcome.file}."
    said = f"{outcome.id} is confirmed for the code as it is now."
    if outcome.needs_review:
        said += " It was edited since its approval, so it still waits for `satori notes review`."
    return said
