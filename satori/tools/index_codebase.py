"""`manage_index`'s `create`, as a tool that can destroy nothing. A client with nobody to ask refuses the others."""

from satori.tools import manage_index
from satori.tools.call import Call
from satori.tools.tool import PathArgument, Reply, Request, Tool


class Index(Request):
    path: PathArgument = "."


def handle(call: Call, request: Index) -> Reply:
    return manage_index.handle(call, manage_index.Manage(action="create", path=request.path))


TOOL = Tool(
    "index_codebase",
    "Index a folder",
    "Index a folder that a reply calls not_indexed, and wait for it. The working repository needs no such call.",
    Index,
    handle,
    read_only=False,
)
