"""The errors that a user can cause. Any other exception is a bug: it is logged and answered with `failed`."""

import json
from typing import Any

from msgspec import Struct


class NextCall(Struct, frozen=True):
    """A call that a reply suggests. A message quotes it as `str` gives it, and a front end may spell it another way."""

    tool: str
    args: dict[str, object]

    def __str__(self) -> str:
        return f"{self.tool} {json.dumps(self.args, ensure_ascii=False)}"


class SatoriError(Exception):
    """The message names the cause and the remedy, which may be `next_call`. `fields` join the reply's JSON."""

    status = "failed"

    def __init__(self, message: str, next_call: NextCall | None = None, **fields: Any) -> None:
        super().__init__(message)
        self.next_call = next_call
        self.fields: dict[str, Any] = fields


class Invalid(SatoriError):
    status = "invalid"


class Denied(SatoriError):
    status = "denied"


class NotFound(SatoriError):
    status = "not_found"


class Ambiguous(SatoriError):
    status = "ambiguous"


class Expired(SatoriError):
    status = "expired"


class NotIndexed(SatoriError):
    status = "not_indexed"


class RequiresReindex(SatoriError):
    status = "requires_reindex"


class NotReady(SatoriError):
    status = "not_ready"
