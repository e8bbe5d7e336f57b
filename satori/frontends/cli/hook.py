"""Runs `satori hook`, an agent's start hook. It never fails or takes long, since that would disturb the agent."""

import os
import threading
from contextlib import suppress

from satori.frontends.cli.client import answer_of
from satori.launcher.guidance import GUIDANCE
from satori.launcher.variables import memory_is_on

BRIEF_SECONDS = 4  # The hook is given five.
_LATER = "Memory is on, but the brief is not ready: call `workspace_brief`."


def run(_options: object) -> int:
    with suppress(OSError):
        os.write(1, f"{GUIDANCE}\n".encode())
        if memory_is_on() and (brief := _brief()):
            os.write(1, f"\n## Satori's brief\n{brief}\n".encode())
    return 0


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
