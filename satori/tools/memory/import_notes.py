"""`satori notes import`."""

from satori.notes.importing import import_notes
from satori.notes.trust import record_approvals
from satori.source.identity import repository_key
from satori.tools.call import Call
from satori.tools.memory.access import Memory
from satori.tools.text import count
from satori.tools.tool import PathArgument, Reply, Request, Tool


class Import(Request):
    source: PathArgument
    author: str
    keep_status: bool = False
    path: PathArgument = "."


def handle(call: Call, request: Import) -> Reply:
    call.locate(request.path)
    memory, source = Memory(call), call.session.resolve(request.source)
    outcome = import_notes(call.root, memory.notebook, source, request.author, request.keep_status)
    call.guessed_encodings |= outcome.guessed_encodings
    if outcome.active:
        record_approvals(repository_key(call.root), outcome.active)
    summary = f"Imported {count(len(outcome.added), 'note')}"
    summary += f"; {outcome.unchanged:,} already there" * bool(outcome.unchanged)
    summary += f"; {len(outcome.refused):,} refused, and it is safe to import again once mended" * bool(outcome.refused)
    lines = [*outcome.refused, f"{summary}."]
    lines += [f"{outcome.replacing:,} of them will replace older versions, once approved."] * bool(outcome.replacing)
    lines += [f"Private spans were dropped from {outcome.shortened:,} of them."] * bool(outcome.shortened)
    lines += ["`satori notes review` activates them."] * bool(outcome.added and not request.keep_status)
    fields = {"added": outcome.added, "unchangedCount": outcome.unchanged, "refused": outcome.refused}
    return Reply(fields, lambda _: lines, call.max_listing_chars, problem=f"{summary}." * bool(outcome.refused))


TOOL = Tool("import_notes", "", "", Import, handle, read_only=False)
