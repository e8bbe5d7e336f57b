"""JSON-RPC batches, which MCP's revision 2025-03-26 requires. The host sees only single requests."""

import functools
import threading
from collections.abc import Callable

# Gets the reply to one message, or None if that message is to have none.
Respond = Callable[[bytes | None], None]


class Batch:
    """Collects the replies to a batch's messages, and passes them on as one array once the last has come."""

    def __init__(self, size: int, respond: Respond) -> None:
        self._size = size
        self._respond = respond
        self._replies: dict[int, bytes | None] = {}
        self._lock = threading.Lock()

    def responder(self, position: int) -> Respond:
        return functools.partial(self._collect, position)

    def _collect(self, position: int, reply: bytes | None) -> None:
        with self._lock:
            if position in self._replies:  # It was cancelled just as it was answered.
                return
            self._replies[position] = reply
            if len(self._replies) < self._size:
                return
        replies = [reply for _, reply in sorted(self._replies.items()) if reply]
        self._respond(b"[" + b",".join(replies) + b"]" if replies else None)
