"""`satori notes lint`."""

import msgspec

from satori.notes.lint import in_use, lint
from satori.tools.call import Call
from satori.tools.memory.access import Memory
from satori.tools.text import count
from satori.tools.tool import PathArgument, Reply, Request, Tool


class Lint(Request):
    path: PathArgument = "."


def handle(call: Call, request: Lint) -> Reply:
    call.locate(request.path)
    memory = Memory(call)
    notebook = memory.notebook
    checks = memory.checks([anchor for note in in_use(notebook) for anchor in note.anchors])
    findings, total = lint(call.root, notebook, checks), len(notebook.notes) + len(notebook.flawed)
    summary = f"{count(len(findings), 'finding') if findings else 'No findings'} in {count(total, 'note')}."
    lines = [*(f"{found.file}: {found.check}: It {found.message}." for found in findings), summary]
    fields = {"findings": msgspec.to_builtins(findings), "noteCount": total}
    return Reply(fields, lambda _: lines, call.max_listing_chars, problem=summary * bool(findings))


TOOL = Tool("lint_notes", "", "", Lint, handle)
