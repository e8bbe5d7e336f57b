"""Makes one tool call and prints the reply. `satori.frontends.cli.server` is the other end."""

import _socket
import sys

from satori.launcher.protocol import (
    MAX_ATTEMPTS,
    TERMINATED,
    Message,
    decode_record,
    hello,
    keeps_dying,
    last_termination,
    read_goodbye,
)
from satori.launcher.sockets import NoHost, connect_or_start, read_lines

_JSON_ESCAPES = {code: f"\\u{code:04x}" for code in (*range(32), *b'"\\')}


class Answer:
    """A tool's reply. It can have results whatever its status."""

    def __init__(self, status: str, text: str, warnings: list[str], has_results: bool) -> None:
        self.status = status
        self.text = text
        self.warnings = warnings
        self.has_results = has_results


def call_tool(tool: str, arguments: Message) -> int:
    """Call a tool, print its reply, and return the exit status."""
    answer = answer_of(tool, arguments)
    for warning in answer.warnings:
        print(warning, file=sys.stderr)
    stream = sys.stdout if answer.has_results or arguments.get("format") == "json" else sys.stderr
    stream.buffer.write(answer.text.encode() + b"\n")
    stream.flush()
    return 0 if answer.status == "ok" else 1


def answer_of(tool: str, arguments: Message, is_hook: bool = False) -> Answer:
    """Send a call to the host, and send it again if that host dies under it."""
    call = {"tool": tool, "arguments": arguments, "progress": sys.stderr.isatty() and not is_hook}
    # A lone surrogate, which the host would refuse, becomes a question mark.
    request = f"{_to_json(hello(is_hook))}\n{_to_json(call)}\n".encode(errors="replace")
    before = last_termination()
    for _ in range(MAX_ATTEMPTS):
        try:
            line = _exchange(connect_or_start(as_person=not is_hook), request)
        except NoHost as error:
            return _refused(arguments, "failed", str(error))
        if line:
            refusal = read_goodbye(line)
            return _refused(arguments, *refusal) if refusal else _read_answer(line)
        if last_termination() > before:
            return _refused(arguments, *TERMINATED)
    return _refused(arguments, *keeps_dying())


def _to_json(value: object) -> str:
    """Write the few types that a call holds. Importing `json` would take longer than a search."""
    match value:
        case str():
            return f'"{value.translate(_JSON_ESCAPES)}"'
        case bool() | int():
            return str(value).lower()
        case list():
            return "[" + ",".join(map(_to_json, value)) + "]"
        case dict():
            return "{" + ",".join(f"{_to_json(key)}:{_to_json(item)}" for key, item in value.items()) + "}"
    raise TypeError(f"a call cannot hold a {type(value).__name__}")


def _exchange(connection: _socket.socket, request: bytes) -> bytes | None:
    """Send a request and show its progress. Return the line that ends the call, or None if the host died first."""
    bar = None
    try:
        try:  # noqa: SIM105 (`contextlib` is slow to import)
            connection.sendall(request)
        except OSError:
            pass  # A host that has hung up may have said why.
        for line in read_lines(connection):
            if not line.startswith(b"progress\0"):
                return line
            from satori.frontends.cli.progress import ProgressBar

            _, operation, done, total = decode_record(line)
            bar = bar or ProgressBar()
            bar.show(operation, int(done), int(total))
        return None
    finally:
        connection.close()
        if bar:
            bar.close()


def _read_answer(line: bytes) -> Answer:
    kind, status, text, *warnings = decode_record(line)
    return Answer(status, text, warnings, has_results=kind == "results")


def _refused(arguments: Message, status: str, message: str) -> Answer:
    from satori.core.printable import printable
    from satori.launcher.rpc import refusal_text

    return Answer(status, printable(refusal_text(arguments, status, message)), [], has_results=False)
