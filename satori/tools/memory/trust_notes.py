"""`satori notes trust`."""

from satori.notes.trust import record_trust
from satori.source.identity import repository_key
from satori.tools.call import Call
from satori.tools.memory.access import Memory
from satori.tools.text import count
from satori.tools.tool import PathArgument, Reply, Request, Tool


class TrustNotes(Request):
    revoke: bool = False
    path: PathArgument = "."


def handle(call: Call, request: TrustNotes) -> Reply:
    call.locate(request.path)
    record_trust(repository_key(call.root), trusted=not request.revoke)
    active = len(Memory(call).notebook.chosen("active"))
    said = f"In {call.root} and its worktrees, notes that are marked active now count as active, later ones too."
    if request.revoke:
        said = f"In {call.root} and its worktrees, only the notes that you approved yourself now count as active."
    lines = [said, f"That is {count(active, 'note')} here."]
    return Reply({"trusted": not request.revoke, "activeCount": active}, lambda _: lines)


TOOL = Tool("trust_notes", "", "", TrustNotes, handle, read_only=False)
