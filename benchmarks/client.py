"""A small MCP client over stdio. It adds as little as it can to what it times."""

import json
import subprocess
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self

Json = dict[str, Any]


class Client:
    def __init__(self, command: Sequence[str], cwd: Path, env: Mapping[str, str]) -> None:
        pipe = subprocess.PIPE
        null = subprocess.DEVNULL
        self._process = subprocess.Popen(command, cwd=cwd, env=env, stdin=pipe, stdout=pipe, stderr=null)
        self._id = 0
        client = {"name": "benchmark", "version": "1"}
        self.request("initialize", {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client})
        self._send({"method": "notifications/initialized"})

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        try:
            self._process.communicate(timeout=10)
        except subprocess.TimeoutExpired:
            self._process.kill()

    def request(self, method: str, params: Json) -> Json:
        assert self._process.stdout
        self._id += 1
        self._send({"id": self._id, "method": method, "params": params})
        for line in self._process.stdout:
            message = json.loads(line)
            if "method" in message and "id" in message:
                self._send({"id": message["id"], "error": {"code": -32601, "message": "not supported"}})
            elif message.get("id") == self._id:
                if "error" in message or message["result"].get("isError"):
                    raise RuntimeError(f"{method}: {message}")
                result: Json = message["result"]
                return result
        raise RuntimeError(f"{method}: the server closed its output")

    def text(self, tool: str, **arguments: object) -> str:
        content = self.request("tools/call", {"name": tool, "arguments": arguments})["content"]
        return "".join(block.get("text", "") for block in content)

    def reply(self, tool: str, **arguments: object) -> Json:
        """Call a tool of Satori once, and return its JSON whatever the status."""
        return dict(json.loads(self.text(tool, format="json", **arguments)))

    def satori(self, tool: str, **arguments: object) -> Json:
        """Call a tool of Satori until it is ready, and return its JSON. Raises unless the status is `ok`."""
        while (reply := self.reply(tool, **arguments))["status"] == "not_ready":
            time.sleep(0.02)
        if reply["status"] != "ok":
            raise RuntimeError(f"{tool}: {reply}")
        return reply

    def _send(self, message: Json) -> None:
        assert self._process.stdin
        self._process.stdin.write(json.dumps({"jsonrpc": "2.0"} | message).encode() + b"\n")
        self._process.stdin.flush()
