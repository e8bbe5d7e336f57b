"""A file's bytes to clean text: UTF-8, no byte order mark, every line ended by one LF."""

import codecs
import re

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_SNIFF_BYTES = 8192
_DECLARED = re.compile(rb"""(?:coding[:=][ \t]*|charset[= ])["']?([-\w.]+)""")
_CONTROLS = bytes({*range(32)} - {*b"\t\n\v\f\r\x1b"})
_HIGH_RUNS = re.compile(rb"[\x80-\xff]+")
_KANA = re.compile("[\u3041-\u30ff]")
# Two common kanji in Shift-JIS. Western text has curly quotes and dashes at these bytes, but next to letters.
_KANJI_WORD = re.compile(rb"(?<![A-Za-z])(?:[\x88-\x98][\x40-\xfc]){2,}+(?![A-Za-z])")
_JAPANESE = re.compile("[\u3000-\u30ff\u4e00-\u9fff\uff01-\uff5e]")
_NOT_WESTERN = ["cp932", "euc_jp", "gb18030", "big5", "cp949", "cp1251", "koi8_r", "cp1253", "cp1255", "cp1256"]


def decode(raw: bytes) -> bytes | None:
    """None for a binary file."""
    text = _to_utf8(raw)
    if text is None:
        return None
    text = text.removeprefix(codecs.BOM_UTF8).removesuffix(b"\x1a")
    if text and not text.endswith(b"\n"):
        text += b"\n"
    return re.sub(rb"\r++(\n?)", lambda match: match[1] or match[0], text) if b"\r" in text else text


def _to_utf8(raw: bytes) -> bytes | None:
    if wide := _wide_encoding(raw):
        return raw.decode(wide, errors="replace").encode()
    head = raw[:_SNIFF_BYTES]
    # A stray NUL in a string literal does not make source binary.
    if b"\0" in head and len(head) - len(head.translate(None, _CONTROLS)) > max(1, len(head) // 100):
        return None
    if raw.isascii():
        return raw
    try:
        raw.decode()
    except UnicodeDecodeError:
        return None if b"\0" in head else _from_legacy(raw).encode(errors="replace")
    return raw


def _wide_encoding(raw: bytes) -> str | None:
    for mark, encoding in _MARKS:
        if raw.startswith(mark):
            return encoding
    head = raw[:_SNIFF_BYTES]
    if b"\0" in head and len(raw) % 2 == 0:
        for low, high, encoding in ((head[::2], head[1::2], "utf-16-le"), (head[1::2], head[::2], "utf-16-be")):
            if high.count(0) > 0.6 * len(high) and len(low.translate(None, _CONTROLS)) > 0.97 * len(low):
                return encoding
    return None


def _from_legacy(raw: bytes) -> str:
    """Statistical detectors guess badly on code, which is mostly ASCII, so plainer evidence goes first."""
    damaged = raw.decode(errors="replace")
    bad = damaged.count("\ufffd")
    if _non_ascii(damaged) > 3 * bad:
        return damaged
    declared = _DECLARED.search(raw[:1024])
    if declared and (text := _attempt(raw, declared[1].decode())) and text.count("\n") == raw.count(b"\n"):
        return text
    runs = _HIGH_RUNS.findall(raw[:1_000_000])
    for encoding in ("cp932", "euc_jp"):
        text = _attempt(raw, encoding)
        telling = text and (_KANA.search(text) or (encoding == "cp932" and _KANJI_WORD.search(raw)))
        if text and telling and len(_JAPANESE.findall(text)) > 0.8 * _non_ascii(text):
            return text
    # Accents come one or two at a time; other scripts come in runs.
    if 2 * sum(len(run) for run in runs if len(run) > 2) > sum(map(len, runs)):
        from charset_normalizer import from_bytes

        sample = b"\n".join([line for line in raw.split(b"\n") if not line.isascii()][:200])
        best = from_bytes(sample, cp_isolation=_NOT_WESTERN).best()
        if best and (text := _attempt(raw, best.encoding)):
            return text
    return _attempt(raw, "cp1252") or raw.decode("latin-1")


def _non_ascii(text: str) -> int:
    return len(text) - len(text.encode("ascii", errors="ignore"))


def _attempt(raw: bytes, encoding: str) -> str | None:
    try:
        return raw.decode(encoding)
    except (ValueError, LookupError):
        return None
