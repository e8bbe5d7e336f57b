"""The `satori` command. It imports only what the command at hand needs."""

import os
import sys


def run(arguments: list[str]) -> int:
    if arguments == ["mcp"]:
        from satori.launcher.relay import Relay

        Relay().run()
        return 0

    from satori.cli.parser import parse

    command, options = parse(arguments)
    if command == "mcp":
        return run([command])
    if command == "terminate":
        from satori.cli.terminate import terminate

        return terminate()

    from satori.cli.client import call_tool

    return call_tool(command, options)


def main() -> None:
    try:
        status = run(sys.argv[1:])
        sys.stdout.flush()
    except KeyboardInterrupt:
        status = 130
    except BrokenPipeError:  # As in `satori search x | head -1`.
        status = 0
    except OSError as error:  # As when the output goes to a full disk.
        print(f"failed: {error.strerror or error}", file=sys.stderr)
        status = 1
    os._exit(status)  # A reader thread may still be blocked on the socket.
