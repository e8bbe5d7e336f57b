"""`satori notes export`."""

from satori.notes.exporting import export_notes
from satori.tools.call import Call
from satori.tools.memory.access import Memory
from satori.tools.text import count
from satori.tools.tool import PathArgument, Reply, Request, Tool


class Export(Request):
    target: PathArgument
    path: PathArgument = "."


def handle(call: Call, request: Export) -> Reply:
    call.locate(request.path)
    memory, target = Memory(call), call.session.resolve(request.target)
    exported, left_out = export_notes(call.root, memory.notebook, target)
    summary = f"Exported {count(exported, 'note')} to {target}{f'; {len(left_out):,} left out' * bool(left_out)}."
    fields = {"noteCount": exported, "leftOut": left_out}
    return Reply(fields, lambda _: [*left_out, summary], call.max_listing_chars, problem=summary * bool(left_out))


TOOL = Tool("export_notes", "", "", Export, handle, read_only=False)
