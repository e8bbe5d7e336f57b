"""Tries a Satori as an agent would: a handshake, an index and a search. It pays nothing and downloads nothing."""

import json
import os
import re
import select
import subprocess
import tempfile
import time
from collections.abc import Mapping
from contextlib import suppress
from enum import Enum, auto
from pathlib import Path
from typing import IO, Any

from msgspec import Struct

from satori.core.errors import Denied, Invalid, SatoriError
from satori.install.processes import stop_all
from satori.launcher.state import state_root
from satori.launcher.variables import MEMORY, WORKSPACE, is_session_variable
from satori.models.variables import DIMENSION, MODEL, PROVIDER, RERANKER, Variables
from satori.models.vector_config import vector_config_from
from satori.search.rerank.settings import settings_from

SECONDS = 120

_FILES = {
    "cart.py": 'def cart_total(prices):\n    """Add up the prices in a cart."""\n    return sum(prices)\n',
    "checkout.py": "from cart import cart_total\n\n\ndef pay(prices, card):\n    card.charge(cart_total(prices))\n",
    "mail.js": "export function sendReceipt(address) {\n  return post(address);\n}\n",
}
_QUERY, _ANSWER = "add up the prices", "cart.py::cart_total"


class Trial(Struct, frozen=True):
    version: str
    tools: list[str]
    handshake_seconds: float  # The time from starting the command until its list of tools.
    warnings: dict[str, str]  # The search's warnings, by code.


class Start(Enum):
    """Where a client starts its server, and whether it says where the workspace is."""

    IN_WORKSPACE = auto()
    AT_HOME = auto()
    AT_HOME_NAMING_WORKSPACE = auto()


def try_out(
    command: list[str], env: Mapping[str, str], within: Path | None = None, start: Start = Start.IN_WORKSPACE
) -> Trial:
    """Run `command` as an MCP server, with a scratch state root in `within` or the temporary folder."""
    with tempfile.TemporaryDirectory(prefix="satori-trial-", dir=within, ignore_cleanup_errors=True) as scratch:
        state = Path(scratch).resolve() / "state"
        repository = state.with_name("repository")
        state.mkdir()
        repository.mkdir()
        for name, text in _FILES.items():
            (repository / name).write_text(text)
        models = Path(state_root(), "models")
        if models.is_dir():
            (state / "models").symlink_to(models)
        own = {name: value for name, value in env.items() if not is_session_variable(name)} | _local_settings(env)
        own |= {"SATORI_HOME": str(state), "SATORI_IDLE_SECONDS": "0", "HF_HUB_OFFLINE": "1"}
        cwd = repository
        if start is not Start.IN_WORKSPACE:
            cwd = repository.with_name("home")  # A faulty server would index the user's real home.
            cwd.mkdir()
            own["HOME"] = str(cwd)
        if start is Start.AT_HOME_NAMING_WORKSPACE:
            own[WORKSPACE] = str(repository)
        with (state / "stderr").open("w+b") as errors:
            try:
                pipe = subprocess.PIPE
                server = subprocess.Popen(command, cwd=cwd, env=own, stdin=pipe, stdout=pipe, stderr=errors)
            except OSError as error:
                raise SatoriError(f"{command[0]} cannot be run: {error.strerror}.") from None
            try:
                return _converse(_Client(server, errors))
            except SatoriError as error:
                message = str(error).replace(str(state), state_root())
                raise type(error)(message + _logged_fault(state / "logs/host.log")) from None
            except (KeyError, IndexError, TypeError, ValueError, AttributeError):
                raise SatoriError(f"{command[0]} does not answer as Satori's MCP server does.") from None
            finally:
                server.kill()
                server.wait()
                for stream in filter(None, (server.stdin, server.stdout)):
                    with suppress(OSError):
                        stream.close()
                stop_all(str(state), grace_seconds=0)


def _local_settings(env: Mapping[str, str]) -> dict[str, str]:
    """Return the settings for the session's tools, and for those of its models that are files on this machine."""
    settings = {PROVIDER: "none", RERANKER: "none"}
    with suppress(Invalid):
        variables = Variables(env)
        settings[MEMORY] = variables.get(MEMORY, "")
        vector_config = vector_config_from(variables, os.getcwd())
        if vector_config.provider == "potion":
            settings |= {PROVIDER: "potion", MODEL: vector_config.model, DIMENSION: str(vector_config.dimension or "")}
        if variables.get(RERANKER, "").lower() == "lateon" and (reranker := settings_from(variables, os.getcwd())):
            settings[RERANKER] = "lateon"
            settings["SATORI_LATEON_MODEL_PATH"] = reranker.model if os.path.isabs(reranker.model) else ""
    return settings


def _logged_fault(log: Path) -> str:
    with suppress(OSError):
        if faults := re.findall(r" ERROR (.+)", log.read_text(errors="replace")):
            return f" The host logged {faults[-1]}."
    return ""


class _Client:
    def __init__(self, server: subprocess.Popen[bytes], errors: IO[bytes]) -> None:
        assert server.stdin and server.stdout
        self._input = server.stdin
        self._output = server.stdout
        self._errors = errors
        self._id = 0
        self._buffer = b""
        self.began = time.monotonic()

    def send(self, message: dict[str, Any]) -> None:
        with suppress(BrokenPipeError):  # Reading tells why.
            self._input.write(json.dumps({"jsonrpc": "2.0"} | message).encode() + b"\n")
            self._input.flush()

    def request(self, method: str, **params: object) -> Any:
        self._id += 1
        self.send({"id": self._id, "method": method, "params": params})
        reply = json.loads(self._line(method))
        while reply.get("id") != self._id:
            reply = json.loads(self._line(method))
        if "error" in reply:
            raise SatoriError(f"`{method}` was refused: {reply['error']['message'][:300]}")
        return reply["result"]

    def call(self, tool: str, **arguments: object) -> Any:
        while True:
            result = self.request("tools/call", name=tool, arguments={"format": "json", **arguments})
            reply = json.loads(result["content"][0]["text"])
            if reply["status"] == "ok":
                return reply
            if reply["status"] != "not_ready":
                kind = Denied if reply["status"] == "denied" else SatoriError
                raise kind(f"`{tool}` answered {reply['status']}: {reply['message']}")
            time.sleep(0.05)

    def _line(self, method: str) -> bytes:
        while b"\n" not in self._buffer:
            left = self.began + SECONDS - time.monotonic()
            if left < 0 or not select.select([self._output], [], [], left)[0]:
                raise SatoriError(f"The server did not answer `{method}` within {SECONDS} seconds.")
            data = os.read(self._output.fileno(), 1 << 16)
            if not data:
                self._errors.seek(0)
                lines = self._errors.read().decode(errors="replace").strip().splitlines()
                said = lines[-1:] if lines and lines[0].startswith("Traceback") else lines[-2:]
                raise SatoriError(f"The server ended before it answered `{method}`. {' '.join(said)[:600]}".strip())
            self._buffer += data
        line, _, self._buffer = self._buffer.partition(b"\n")
        return line


def _converse(client: _Client) -> Trial:
    about = {"name": "satori-trial", "version": "1"}
    greeting = client.request("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=about)
    client.send({"method": "notifications/initialized"})
    tools = [tool["name"] for tool in client.request("tools/list")["tools"]]
    handshake_seconds = time.monotonic() - client.began
    client.call("manage_index", action="create")
    reply = client.call("search_codebase", query=_QUERY)
    client.call("manage_index", action="clear")  # A command of the user's own may insist on its own state root.
    if _ANSWER not in [result["symbolId"] for result in reply["results"]]:
        raise SatoriError("A search did not find a function that had just been indexed.")
    warnings = {warning["code"]: warning["message"] for warning in reply["warnings"]}
    return Trial(greeting["serverInfo"]["version"], tools, handshake_seconds, warnings)
