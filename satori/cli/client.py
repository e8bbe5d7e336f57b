"""Makes one tool call, as any MCP client would, and prints the reply."""

import json
import queue
import sys
from typing import TYPE_CHECKING, Any

from satori.launcher.handshake import opening, schema
from satori.launcher.hello import STATUS_KEY, WARNINGS_KEY
from satori.launcher.link import Link
from satori.launcher.printable import printable
from satori.launcher.rpc import Message

if TYPE_CHECKING:
    from tqdm import tqdm


def call_tool(tool: str, arguments: dict[str, Any]) -> int:
    lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    link = Link(lines.put, command_line=True)
    link.open_with(opening(schema()["versions"][-1]))
    params: Message = {"name": tool, "arguments": arguments}
    if sys.stderr.isatty():
        params["_meta"] = {"progressToken": 1}
    link.request({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params})
    bar = _ProgressBar()
    try:
        while "method" in (message := json.loads(lines.get())):
            bar.show(message["params"]["message"])
    finally:
        bar.close()
    if "error" in message:
        print(printable(f"failed: {message['error']['message']}"), file=sys.stderr)
        return 1
    meta, text = message["result"].get("_meta", {}), message["result"]["content"][0]["text"]
    status = meta.get(STATUS_KEY, "failed")
    for warning in meta.get(WARNINGS_KEY, ()):
        print(warning, file=sys.stderr)
    stream = sys.stdout if status == "ok" or arguments.get("format") == "json" else sys.stderr
    stream.buffer.write(printable(text).encode() + b"\n")
    stream.flush()
    return 0 if status == "ok" else 1


class _ProgressBar:
    def __init__(self) -> None:
        self._bar: tqdm[Any] | None = None
        self._operation = ""

    def show(self, message: str) -> None:
        """`message` is like `indexing 120/4000`."""
        from tqdm import tqdm

        operation, done, total = message.replace("/", " ").split()
        if self._bar is None or operation != self._operation:
            self.close()
            layout = None if int(total) > 1 else "{desc} [{elapsed}]"
            self._bar = tqdm(
                desc=operation, total=int(total), initial=int(done), unit="", leave=False, bar_format=layout
            )
            self._operation = operation
        self._bar.n = int(done)
        self._bar.refresh()

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
