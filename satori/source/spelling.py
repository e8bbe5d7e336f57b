"""A person's file as text that goes back to the same bytes, for an edit that changes nothing else."""

import codecs
import json
from contextlib import suppress

from msgspec import Struct

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
    (codecs.BOM_UTF8, "utf-8"),
)
_DOS_END = "\x1a"


class Spelling(Struct, frozen=True):
    text: str = ""
    encoding: str = "utf-8"  # Bytes of a legacy encoding pass through as lone surrogates.
    mark: bytes = b""
    ending: str = ""

    def encode(self, text: str) -> bytes:
        return self.mark + (text + self.ending).encode(self.encoding, "surrogateescape")


def spelling_of(raw: bytes) -> Spelling | None:
    """None if it is not text."""
    mark, encoding = next((pair for pair in _MARKS if raw.startswith(pair[0])), (b"", json.detect_encoding(raw)))
    with suppress(UnicodeError):
        if "\0" not in (text := raw[len(mark) :].decode(encoding, "surrogateescape")):
            return Spelling(text.removesuffix(_DOS_END), encoding, mark, _DOS_END * text.endswith(_DOS_END))
    return None
