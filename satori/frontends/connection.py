"""Lines over a session's socket."""

from contextlib import suppress

import anyio
from anyio.abc import SocketStream
from anyio.streams.buffered import BufferedByteReceiveStream

from satori.launcher.protocol import MAX_MESSAGE_BYTES

# The ways in which a client leaves. An overlong line counts: the launcher refuses those, so it is no launcher.
GONE = (anyio.IncompleteRead, anyio.DelimiterNotFound, anyio.BrokenResourceError, anyio.ClosedResourceError, OSError)


class Connection:
    def __init__(self, stream: SocketStream) -> None:
        self._stream = stream
        self._lines = BufferedByteReceiveStream(stream)
        self._sending = anyio.Lock(fast_acquire=True)

    async def receive(self) -> bytes:
        return await self._lines.receive_until(b"\n", 4 * MAX_MESSAGE_BYTES)

    async def send(self, line: bytes) -> None:
        async with self._sending:
            await self._stream.send(line + b"\n")

    async def say_goodbye(self, line: bytes) -> None:
        with suppress(*GONE):
            await self.send(line)
