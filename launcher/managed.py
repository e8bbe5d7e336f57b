"""Finds the managed venv that is in use. Only the launcher script names it, so one rename switches to another."""

import json
import os
import re
from contextlib import suppress

from satori.launcher.build import PACKAGE
from satori.launcher.state import state_root

RECORD = "runtime.json"
VENV_NAME = r"[0-9][\w.+!-]*-[0-9a-f]{12}"  # The version, and a random part.
_HEADER = re.compile(rf"#!/bin/sh\n# Satori's launcher, format ([0-9]{{1,9}}), for runtime ({VENV_NAME})\n")


def launcher_file() -> str:
    return os.path.join(state_root(), "bin", "satori")


def header(version: int, venv: str) -> str:
    return f"#!/bin/sh\n# Satori's launcher, format {version}, for runtime {venv}\n"


def read_header() -> tuple[int, str] | None:
    """Return the launcher's format and its venv's folder, or None if there is no launcher of ours."""
    with suppress(OSError), open(launcher_file(), encoding="ascii", errors="replace") as file:
        if found := _HEADER.match(file.read(500)):
            return int(found[1]), os.path.join(state_root(), "runtimes", found[2])
    return None


def python_for(build: str) -> str | None:
    """Return the managed venv's Python if the venv holds this very code, and None otherwise."""
    found = read_header()
    if not found:
        return None
    _, folder = found
    python = os.path.join(folder, "bin", "python")
    with suppress(OSError, ValueError, KeyError, TypeError), open(os.path.join(folder, RECORD), "rb") as file:
        record = json.load(file)
        same = record["build"] == build or record["checkout"] == os.path.dirname(os.path.realpath(PACKAGE))
        if same and os.access(python, os.X_OK):
            return python
    return None
