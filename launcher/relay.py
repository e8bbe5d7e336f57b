"""`satori mcp`: stdio on one side, the host's socket on the other."""

import json
import os
import re
import select
import sys
import threading
import time

from satori.launcher import rpc
from satori.launcher.batch import Batch, Respond
from satori.launcher.handshake import local_result, opening
from satori.launcher.hello import MAX_MESSAGE_BYTES
from satori.launcher.jsonline import Message, encode
from satori.launcher.link import Link, Pending

DRAIN_SECONDS = 30  # A script may close stdin and still read the replies that are due.
_DRAIN_STEP_SECONDS = 0.02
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
        deadline = time.monotonic() + DRAIN_SECONDS
        while self._link.waiting and time.monotonic() < deadline and not _reader_is_gone():
            time.sleep(_DRAIN_STEP_SECONDS)

    def _receive(self, line: bytes) -> None:
        try:
            # As the host will read it, so that the id it answers is the id that is waited for.
            message = json.loads(encode(json.loads(line.decode("utf-8-sig", errors="replace"))))
        except (ValueError, RecursionError):
            return self._write(rpc.error(None, rpc.PARSE_ERROR, "That is not JSON. Send one object on each line."))
        if not (isinstance(message, list) and message):
            return self._handle(message, self._write)
        batch = Batch(len(message), self._write)
        for position, member in enumerate(message):
            self._handle(member, batch.responder(position))
        return None

    def _handle(self, message: object, respond: Respond) -> None:
        if not isinstance(message, dict):
            respond(rpc.malformed(None))
        elif not isinstance(message.get("method"), str):
            is_response = "result" in message or "error" in message
            if is_response:
                self._link.pass_response(message)
            respond(None if is_response else rpc.malformed(message.get("id")))
        elif "id" not in message:
            if message["method"] == "notifications/cancelled":
                self._link.cancel(message)
            respond(None)
        elif type(message["id"]) in (int, str):
            self._request(message, respond)
        else:
            respond(rpc.malformed(None))

    def _request(self, message: Message, respond: Respond) -> None:
        result = local_result(message)
        if result is None:
            return self._link.request(Pending(message, respond))
        if message["method"] == "initialize":
            self._link.open_with(opening(result["protocolVersion"], rpc.params_of(message).get("capabilities")))
        return respond(rpc.result(message["id"], result))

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

    def _write(self, line: bytes | None) -> None:
        if line is None:
            return
        data = memoryview(line + b"\n")
        with self._writing:
            try:
                while data:
                    select.select([], [1], [])  # The client may have left its end non-blocking.
                    data = data[os.write(1, data[: 1 << 16]) :]
            except OSError:
                os._exit(0)  # The client is gone.


def _reader_is_gone() -> bool:
    """macOS reports a hang-up only to a poll that also asks for some other event."""
    output = select.poll()
    output.register(1, select.POLLOUT)
    return any(events & (select.POLLHUP | select.POLLERR) for _, events in output.poll(0))
