"""The `satori` command.

Imports are most of what a command costs. So the way from here to a warm host's answer loads only Satori's own modules
and the built-in `_socket`. All else is imported where it is needed, and a test holds it to that.
"""

import os
import sys

from satori.launcher.commands import COMMANDS


def run(arguments: list[str]) -> int:
    """Run a command, and return its exit status."""
    if arguments and arguments[0] in COMMANDS:
        return _run_tool(arguments[0], arguments[1:])
    if arguments == ["mcp"]:
        from satori.launcher.relay import Relay

        Relay().run()
        return 0

    from satori.frontends.cli.usage import run_own_command

    return run_own_command(arguments)


def _run_tool(name: str, words: list[str]) -> int:
    from satori.frontends.cli.client import call_tool
    from satori.frontends.cli.parser import HelpWanted, WrongUsage, tool_arguments

    try:
        arguments = tool_arguments(name, words)
    except (HelpWanted, WrongUsage) as why:
        from satori.frontends.cli.usage import explain

        return explain(name, why)
    return call_tool(COMMANDS[name].tool, arguments)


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
    os._exit(status)  # Tearing down takes time, and the relay's reader may still be blocked on the socket.
