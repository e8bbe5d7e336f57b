"""Runs `satori hook`, an agent's start hook. It never fails or takes long, since that would disturb the agent."""

import argparse
import json
import os
import threading
from contextlib import suppress

from satori.frontends.cli.client import answer_of
from satori.launcher.guidance import GUIDANCE
from satori.launcher.variables import memory_is_on

BRIEF_SECONDS = 4  # The hook is given five.
_LATER = "Memory is on, but the brief is not ready: call `workspace_brief`."


def add_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--subagent", action="store_true", help="print the guidance for Claude Code's SubagentStart")


def run(options: argparse.Namespace) -> int:
    with suppress(OSError):
        if options.subagent:
            _greet_subagent()
        else:
            _greet_session()
    return 0


def _greet_session() -> None:
    os.write(1, f"{GUIDANCE}\n".encode())
    if memory_is_on() and (brief := _brief()):
        os.write(1, f"\n## Satori's brief\n{brief}\n".encode())


def _greet_subagent() -> None:
    """Print the guidance as JSON, since plain text does not reach a subagent. It has its task, so it needs no brief."""
    output = {"hookEventName": "SubagentStart", "additionalContext": GUIDANCE}
    os.write(1, f"{json.dumps({'hookSpecificOutput': output})}\n".encode())


def _brief() -> str:
    """Ask the host for the brief, and wait only so long. Outside a repository there is none."""
    brief = _LATER

    def ask() -> None:
        nonlocal brief
        with suppress(OSError):
            answer = answer_of("workspace_brief", {}, is_hook=True)
            if answer.status == "ok":
                brief = answer.text
            elif answer.status in ("not_indexed", "denied"):
                brief = ""

    thread = threading.Thread(target=ask, daemon=True)
    thread.start()
    thread.join(BRIEF_SECONDS)
    return brief
