from typing import Annotated

from msgspec import Meta

from satori.core.errors import Invalid
from satori.tools.call import Call
from satori.tools.pages import MAX_RESULTS, page
from satori.tools.tool import PathArgument, Reply, Request, Tool


class Continue(Request):
    handle: Annotated[str, Meta(max_length=100, description="From the search's reply.")]
    offset: Annotated[int, Meta(ge=0, description="The first result to show, from 0.")]
    limit: Annotated[int, Meta(ge=1, le=MAX_RESULTS, description="Default 8.")] = 8
    path: Annotated[PathArgument, Meta(description="Not needed: the handle knows its repository.")] = "."


def handle(call: Call, request: Continue) -> Reply:
    frozen = call.session.result_sets.thaw(request.handle)
    call.root, call.generation = frozen.root, frozen.generation
    if request.offset > (total := len(frozen.results)):
        raise Invalid(f"`offset` is past the end: this search has {total} results. Give a smaller one.")
    if frozen.stale:
        call.warn("STALE", "This search was answered from before the latest edits. Repeat it for a current answer.")
    return page(call, frozen, request.handle, request.offset, request.limit, check_files=True)


TOOL = Tool(
    "continue_search",
    "More search results",
    "Get the next page of a search_codebase reply, in the same order, without searching again.",
    Continue,
    handle,
)
