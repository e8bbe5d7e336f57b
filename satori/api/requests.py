"""What requests have in common. A tool's JSON schema and its command's flags are made from its request record."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

MAX_PATH_CHARS = 4096
MAX_QUERY_CHARS = 20_000
MAX_LINE = 2**31 - 1

_PATH = "The repository or anything inside it. Default: the working directory."
_PACKAGE = "A dependency to answer from, as installed: httpx, npm:zod@4."

PathArgument = Annotated[str, Meta(max_length=MAX_PATH_CHARS, description=_PATH)]
FileArgument = Annotated[str, Meta(max_length=MAX_PATH_CHARS, description="From the root, as results print it.")]
PackageArgument = Annotated[str, Meta(max_length=300, description=_PACKAGE)]
StartLine = Annotated[int, Meta(ge=1, le=MAX_LINE, description="First line, from 1.")]
EndLine = Annotated[int, Meta(ge=1, le=MAX_LINE, description="Last line, inclusive.")]


class Request(Struct, rename="camel", kw_only=True, forbid_unknown_fields=True):
    format: Annotated[Literal["text", "json"], Meta(description="Default text.")] = "text"

    @property
    def is_for_reading(self) -> bool:
        """Say whether the reply is for reading, and so should not repeat itself or list much on the side."""
        return self.format == "text"
