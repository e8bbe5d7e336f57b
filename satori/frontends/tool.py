"""A tool gives an operation of the API a description, and says how to render its reply."""

from collections.abc import Callable, Mapping
from typing import Any

from msgspec import Struct

from satori.api.operations import Operation
from satori.api.requests import Request
from satori.frontends.render.style import MAX_REPLY_CHARS, Json, Style

PATH_HINT = "A repository or folder. Default: the workspace."
REPOS_HINT = "More repositories: paths or groups."
PACKAGE_HINT = "A dependency to answer from."


class Tool(Struct, frozen=True, eq=False):
    operation: Operation[Any]
    request: type[Request]
    as_json: Callable[[Any, Style], Json]
    as_text: Callable[[Any, Style, int], list[str]]  # It is told how many characters it may take.
    title: str = ""
    description: str = ""  # It starts with when to use the tool.
    hints: Mapping[str, str] | None = None  # Agents see only these descriptions of arguments. With None they see all.
    is_always_loaded: bool = False  # Claude Code hides other tools until its agent searches for one.
    max_chars: Callable[[Any, Style], int] = lambda _reply, _style: MAX_REPLY_CHARS  # With the warnings.
    read_only: bool = True
    idempotent: bool = True
    destructive: bool = False  # Clients ask their user before such a call, and refuse it where nobody is there.

    @property
    def name(self) -> str:
        return self.operation.__name__


def by_name(*tools: Tool) -> dict[str, Tool]:
    return {tool.name: tool for tool in tools}
