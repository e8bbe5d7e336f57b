"""Finds a message whose source differs from it: it has placeholders, or is split over lines."""

_RUN = 3  # Words in a row that count as a quotation.
_MAX_WORDS = 60
_TO_WORDS = bytes(byte if byte > 127 else ord(chr(byte).lower()) if chr(byte).isalnum() else 32 for byte in range(256))


class Message:
    def __init__(self, text: str) -> None:
        """Of several lines, such as a traceback's, the last is the message."""
        words = text.rpartition("\n")[2].encode().translate(_TO_WORDS).split()[:_MAX_WORDS]
        self._count = len(words)
        self._runs = [b" %s " % b" ".join(words[at : at + _RUN]) for at in range(len(words) - _RUN + 1)]
        self.is_long_enough = len(words) > _RUN

    def share_in(self, text: bytes) -> float:
        """Of its words, those that `text` has in runs."""
        words = b" %s " % b" ".join(text.translate(_TO_WORDS).split())
        return (
            len({at + step for at, run in enumerate(self._runs) if run in words for step in range(_RUN)}) / self._count
        )
