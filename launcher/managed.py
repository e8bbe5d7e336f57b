"""Which managed runtime is in use. The launcher names it and nothing else does, so one rename switches."""

import json
import os
import re
from contextlib import suppress

from satori.launcher.build import PACKAGE
from satori.launcher.state import state_root

RECORD = "runtime.json"
RUNTIME_NAME = r"[0-9][\w.+!-]*-[0-9a-f]{12}"  # The version, and a random part.
_HEADER = re.compile(rf"#!/bin/sh\n# Satori's launcher, format ([0-9]{{1,9}}), for runtime ({RUNTIME_NAME})\n")


def launcher_file() -> str:
    return os.path.join(state_root(), "bin", "satori")


def header(version: int, runtime: str) -> str:
    return f"#!/bin/sh\n# Satori's launcher, format {version}, for runtime {runtime}\n"


def read_header() -> tuple[int, str] | None:
    """The launcher's format and its runtime's folder, if there is a launcher and it is ours."""
    with suppress(OSError), open(launcher_file(), encoding="ascii", errors="replace") as file:
        if found := _HEADER.match(file.read(500)):
            return int(found[1]), os.path.join(state_root(), "runtimes", found[2])
    return None


def python_for(build: str) -> str | None:
    """The managed runtime's interpreter, if it should run that very code."""
    if found := read_header():
        with suppress(OSError, ValueError, KeyError, TypeError), open(os.path.join(found[1], RECORD), "rb") as file:
            record, python = json.load(file), os.path.join(found[1], "bin", "python")
            same = record["build"] == build or record["checkout"] == os.path.dirname(os.path.realpath(PACKAGE))
            return python if same and os.access(python, os.X_OK) else None
    return None
