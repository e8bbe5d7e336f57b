"""`satori mcp`: stdio on one side, the host's socket on the other."""

import json
import os
import re
import select
import sys
import threading
import time

from satori.launcher import rpc
from satori.launcher.handshake import local_result, opening
from satori.launcher.hello import MAX_MESSAGE_BYTES
from satori.launcher.jsonline import Message, encode
from satori.launcher.link import Link

DRAIN_SECONDS = 30  # A script may close stdin and still read the replies that are due.
_EDGE_BYTES = 4096


class Relay:
    def __init__(self) -> None:
        self._writing = threading.Lock()
        self._link = Link(self._write)

    def run(self) -> None:
        os.set_blocking(0, True)  # Otherwise a pause in the input reads as its end.
        threading.Thread(target=self._link.warm_up, daemon=True).start()
        while line := sys.stdin.buffer.readline(MAX_MESSAGE_BYTES + 1):
            if len(line) > MAX_MESSAGE_BYTES:
                self._refuse_oversized(line)
            elif line.strip():
                self._receive(line)
        reader_gone, deadline = select.poll(), time.monotonic() + DRAIN_SECONDS
        reader_gone.register(1, 0)
        while self._link.waiting and time.monotonic() < deadline and not reader_gone.poll(20):
            pass

    def _receive(self, line: bytes) -> None:
        try:
            # As the host will read it, so that the id it answers is the id that is waited for.
            message = json.loads(encode(json.loads(line.decode("utf-8-sig", errors="replace"))))
        except (ValueError, RecursionError):
            return self._write(rpc.error(None, rpc.PARSE_ERROR, "That is not JSON. Send one object on each line."))
        if isinstance(message, dict) and isinstance(message.get("method"), str):
            if "id" not in message:
                return self._link.cancel(message) if message["method"] == "notifications/cancelled" else None
            if type(message["id"]) in (int, str):
                return self._request(message)
        elif isinstance(message, dict) and ("result" in message or "error" in message):
            return None  # The host asks clients nothing.
        return self._write(rpc.malformed_reply(line))

    def _request(self, message: Message) -> None:
        result = local_result(message)
        if result is None:
            return self._link.request(message)
        if message["method"] == "initialize":
            self._link.open_with(opening(result["protocolVersion"]))
        return self._write(rpc.result(message["id"], result))

    def _refuse_oversized(self, line: bytes) -> None:
        """It is never held whole. Its id and format are near one end or the other."""
        head, tail = line[:_EDGE_BYTES], line[-_EDGE_BYTES:]
        while not tail.endswith(b"\n") and (more := sys.stdin.buffer.readline(MAX_MESSAGE_BYTES)):
            tail = (tail + more)[-_EDGE_BYTES:]
        edges = head + tail
        found = re.search(rb'"id"\s*:\s*(-?[1-9][0-9]{0,18}|0|"[\w .:/-]*")', edges)
        request = {
            "id": json.loads(found[1]) if found else None,
            "method": "tools/call" if found and b'"tools/call"' in edges else "",
            "params": {"arguments": {"format": "json" if re.search(rb'"format"\s*:\s*"json"', edges) else "text"}},
        }
        self._write(
            rpc.refusal(request, "invalid", f"A request is limited to {MAX_MESSAGE_BYTES:,} bytes. Shorten it.")
        )

    def _write(self, line: bytes) -> None:
        data = memoryview(line + b"\n")
        with self._writing:
            try:
                while data:
                    select.select([], [1], [])  # The client may have left its end non-blocking.
                    data = data[os.write(1, data[: 1 << 16]) :]
            except OSError:
                os._exit(0)  # The client is gone.
