"""Decodes a file's bytes: to clean text for the index, or to text that can be edited and written back.

Clean text is UTF-8 with no byte order mark, and each of its lines ends in one LF.
"""

import codecs
import json
import re
from contextlib import suppress

from msgspec import Struct

_SNIFF_BYTES = 8192
_CONTROLS = bytes(byte for byte in range(32) if byte not in b"\t\n\r")
_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
    (codecs.BOM_UTF8, "utf-8"),
)
_DOS_END = "\x1a"


class Decoded(Struct):
    text: bytes
    guessed: str = ""  # The encoding that it was read in, if that was a guess.


def decode(raw: bytes) -> bytes | None:
    """Return the clean text, or None for a binary file."""
    decoded = decode_and_name(raw)
    return decoded.text if decoded else None


def decode_and_name(raw: bytes) -> Decoded | None:
    """Return the clean text and the encoding that was guessed, or None for a binary file."""
    decoded = _to_utf8(raw)
    if decoded is None:
        return None
    text = decoded.text.removeprefix(codecs.BOM_UTF8).removesuffix(b"\x1a")
    if text and not text.endswith(b"\n"):
        text += b"\n"
    if b"\r" in text:
        text = re.sub(rb"\r++(\n?)", lambda match: match[1] or match[0], text)
    return Decoded(text, decoded.guessed)


def _to_utf8(raw: bytes) -> Decoded | None:
    has_nul = b"\0" in raw[:_SNIFF_BYTES]
    if not has_nul:
        with suppress(UnicodeDecodeError):
            raw.decode()
            return Decoded(raw)

    import chardet

    sample = raw if has_nul else _detection_sample(raw)
    found = chardet.detect(sample, max_bytes=len(sample))
    encoding = found["encoding"]
    if encoding is None:
        return None
    is_certain = found["confidence"] == 1 or encoding in ("ascii", "utf-8")
    return Decoded(raw.decode(encoding, errors="replace").encode(errors="replace"), "" if is_certain else encoding)


def _detection_sample(raw: bytes) -> bytes:
    """Return a sample to detect the encoding from: the lines that are not ASCII, and the two that may name it.

    Plain ASCII would outweigh the rest in source. Control characters are dropped, since in so small a sample a single
    one, such as a colour's escape, would look like binary data.
    """
    lines = raw.translate(None, _CONTROLS).split(b"\n")
    return b"\n".join(lines[:2] + [line for line in lines[2:] if not line.isascii()])


class EditableText(Struct, frozen=True):
    """A person's file as text that goes back to the same bytes, so that an edit changes nothing else."""

    text: str = ""
    encoding: str = "utf-8"  # Bytes of a legacy encoding pass through as lone surrogates.
    mark: bytes = b""
    ending: str = ""

    def encode(self, text: str) -> bytes:
        return self.mark + (text + self.ending).encode(self.encoding, "surrogateescape")


def editable_text(raw: bytes) -> EditableText | None:
    """Decode a file without losing a byte. Return None if it is not text."""
    mark, encoding = next(
        (pair for pair in _BYTE_ORDER_MARKS if raw.startswith(pair[0])), (b"", json.detect_encoding(raw))
    )
    try:
        text = raw[len(mark) :].decode(encoding, "surrogateescape")
    except UnicodeError:
        return None
    if "\0" in text:
        return None
    ending = _DOS_END if text.endswith(_DOS_END) else ""
    return EditableText(text.removesuffix(ending), encoding, mark, ending)
