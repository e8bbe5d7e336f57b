"""Makes one tool call and prints the reply. `satori.frontends.cli.server` is the other end."""

import _socket
import sys

from satori.launcher.endings import MAX_ATTEMPTS, TERMINATED, keeps_dying, last_termination, read_goodbye
from satori.launcher.hello import hello
from satori.launcher.jsonline import Message, decode, encode
from satori.launcher.sockets import NoHost, connect_or_start, read_lines


def call_tool(tool: str, arguments: Message) -> int:
    return show(answer_of(tool, arguments), arguments.get("format") == "json")


def show(answer: Message, as_json: bool = False) -> int:
    """Returns the exit status."""
    for warning in answer["warnings"]:
        print(warning, file=sys.stderr)
    ok = answer["status"] == "ok"
    stream = sys.stdout if as_json or answer.get("has_results") else sys.stderr
    stream.buffer.write(answer["text"].encode() + b"\n")
    stream.flush()
    return 0 if ok else 1


def answer_of(tool: str, arguments: Message, is_hook: bool = False) -> Message:
    call = {"tool": tool, "arguments": arguments, "progress": sys.stderr.isatty() and not is_hook}
    request = encode(hello("hook" if is_hook else "command")) + b"\n" + encode(call) + b"\n"
    before = last_termination()
    for _ in range(MAX_ATTEMPTS):
        try:
            line = _exchange(connect_or_start(), request)
        except NoHost as error:
            return _refused(arguments, "failed", str(error))
        if line:
            refusal = read_goodbye(line)
            return _refused(arguments, *refusal) if refusal else decode(line)
        if last_termination() > before:
            return _refused(arguments, *TERMINATED)
    return _refused(arguments, *keeps_dying())


def _exchange(connection: _socket.socket, request: bytes) -> bytes | None:
    """The line that ends the call, or None if the host died first."""
    bar = None
    try:
        try:  # noqa: SIM105 (`contextlib` is slow to import)
            connection.sendall(request)
        except OSError:
            pass  # A host that has hung up may have said why.
        for line in read_lines(connection):
            if not line.startswith(b'{"progress":'):
                return line
            from satori.frontends.cli.progress import ProgressBar

            bar = bar or ProgressBar()
            bar.show(**decode(line)["progress"])
        return None
    finally:
        connection.close()
        if bar:
            bar.close()


def _refused(arguments: Message, status: str, message: str) -> Message:
    from satori.core.printable import printable
    from satori.launcher.rpc import refusal_text

    return {"status": status, "text": printable(refusal_text(arguments, status, message)), "warnings": []}
