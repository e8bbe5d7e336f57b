"""What a tool is made of."""

from collections.abc import Callable
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from satori.tools.call import Call
from satori.tools.text import MAX_REPLY_CHARS

MAX_PATH_CHARS = 4096
MAX_LINE = 2**31 - 1

Fields = dict[str, Any]
PathArgument = Annotated[
    str,
    Meta(
        max_length=MAX_PATH_CHARS, description="The repository or anything inside it. Default: the working directory."
    ),
]
FileArgument = Annotated[str, Meta(max_length=MAX_PATH_CHARS, description="From the root, as results print it.")]
StartLine = Annotated[int, Meta(ge=1, le=MAX_LINE, description="First line, from 1.")]
EndLine = Annotated[int, Meta(ge=1, le=MAX_LINE, description="Last line, inclusive.")]


class Request(Struct, rename="camel", kw_only=True, forbid_unknown_fields=True):
    """A tool's JSON schema and its command's flags are generated from its subclass of this."""

    format: Annotated[Literal["text", "json"], Meta(description="Default text.")] = "text"


class Shown(Struct):
    """Code that a reply shows."""

    file: str
    start: int
    end: int
    id: str = ""
    is_deleted: bool = False


class Reply(Struct):
    fields: Fields
    text: Callable[[int], list[str]]  # Given how many characters it may take.
    max_chars: int = MAX_REPLY_CHARS  # Of its text, with the warnings.
    shown: list[Shown] = []  # With memory on, the notes on this are mentioned.
    problem: str = ""  # It has results, and yet its status is `invalid`, with this message.


class Tool(Struct, frozen=True):
    name: str
    title: str
    description: str
    request: type[Request]
    handle: Callable[[Call, Any], Reply]
    read_only: bool = True
    idempotent: bool = True
    destructive: bool = False  # Clients ask their user before such a call, and refuse it where nobody is there.
