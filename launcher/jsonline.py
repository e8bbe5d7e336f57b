"""JSON through the C engine of `json`. The package around it imports `re`, which takes longer than a search."""

import _json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

Message = dict[str, "Any"]


class _Defaults:
    """What the scanner reads from a `json.JSONDecoder`."""

    strict = True
    object_hook = object_pairs_hook = array_hook = None
    parse_int, parse_float, parse_constant = int, float, float


def _refuse(value: object) -> None:
    raise TypeError(f"JSON has no {type(value).__name__}")


_scan = _json.make_scanner(_Defaults)  # type: ignore[arg-type]
_chunks = _json.make_encoder(None, _refuse, _json.encode_basestring, None, ":", ",", False, False, True)


def encode(message: Message) -> bytes:
    """Without its line feed. A lone surrogate, which the host would refuse, becomes a question mark."""
    return "".join(_chunks(message, 0)).encode(errors="replace")


def decode(data: bytes) -> Message:
    """Only for an object that Satori wrote: what a client sends needs the checks of `json.loads`."""
    message: Message = _scan(data.decode(), 0)[0]
    return message
