"""Runs `satori mcp`, which relays between an agent on stdio and the host's socket."""

import json
import os
import re
import select
import sys
import threading
import time

from satori.launcher import rpc
from satori.launcher.handshake import local_result, opening
from satori.launcher.link import Link, Pending
from satori.launcher.protocol import MAX_MESSAGE_BYTES, Message
from satori.launcher.rpc import Batch, Respond, encode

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
            as_sent = json.loads(line.decode("utf-8-sig", errors="replace"))
            # Read it as the host will, so that the id it answers is the id that is waited for.
            message = json.loads(encode(as_sent))
        except (ValueError, RecursionError):
            self._write(rpc.error(None, rpc.PARSE_ERROR, "That is not JSON. Send one object on each line."))
            return
        if isinstance(message, list) and message:
            batch = Batch(len(message), self._write)
            for position, member in enumerate(message):
                self._handle(member, batch.responder(position))
        else:
            self._handle(message, self._write)

    def _handle(self, message: object, respond: Respond) -> None:
        if not isinstance(message, dict):
            respond(rpc.malformed(None))
        elif not isinstance(message.get("method"), str):
            if "result" in message or "error" in message:
                self._link.pass_response(message)
                respond(None)
            else:
                respond(rpc.malformed(message.get("id")))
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
            self._link.request(Pending(message, respond))
            return
        if message["method"] == "initialize":
            self._link.open_with(opening(rpc.params_of(message).get("capabilities")))
        respond(rpc.result(message["id"], result))

    def _refuse_oversized(self, line: bytes) -> None:
        """Skip the rest of a request and refuse it. It is never held whole: its id and format are near one end."""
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
                    data = data[_write_some(data) :]
            except OSError:
                os._exit(0)  # The client is gone.


def _write_some(data: memoryview) -> int:
    try:
        return os.write(1, data[: 1 << 16])
    except BlockingIOError:  # The client has left its end non-blocking.
        select.select([], [1], [])
        return 0


def _reader_is_gone() -> bool:
    """Tell whether stdout has hung up. macOS reports that only to a poll that also asks for some other event."""
    output = select.poll()
    output.register(1, select.POLLOUT)
    return any(events & (select.POLLHUP | select.POLLERR) for _, events in output.poll(0))
