"""Reads what a client's config says about Satori."""

import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from msgspec import Struct

from satori.install.clients.catalog import NAME, OPEN_FOLDER, Client, locate
from satori.install.editing import in_place, jsonc, toml
from satori.install.editing.document import MISSING, Document
from satori.install.editing.editor import Editor
from satori.install.editing.syntax import Refused
from satori.install.venvs.record import launcher_path
from satori.launcher.variables import WORKSPACE

_REFERENCE = re.compile(r"\$\{(?:env:)?(\w+)(?::-)?\}|\$(\w+)|\{env:(\w+)\}")


class Inspection(Struct, frozen=True):
    """A client's entry as it is now. Its repr leaves out the command and variables, which may hold credentials."""

    path: Path
    problem: str = ""  # Why the file cannot be read: a sentence with its remedy.
    configured: bool = False  # It has an entry of our name.
    ours: bool = False  # The entry runs this state root's launcher.
    enabled: bool = True
    command: tuple[str, ...] = ()
    literal: dict[str, str] = {}  # Variables that the entry sets.
    forwarded: dict[str, str] = {}  # Variables that it takes from the client's environment, and their names there.
    names_workspace: bool = False  # It says where the session works.

    def __repr__(self) -> str:
        return f"Inspection({self.path})"


def inspect(client: Client) -> Inspection:
    path = config_path(client)
    try:
        if in_place.original_of(path) is not None:
            raise Refused("was being rewritten when Satori was interrupted. Run `satori install`, which restores it")
        entry = entry_in(client, path)
    except Refused as refusal:
        return Inspection(path, f"{path} {refusal}.")
    if not isinstance(entry, dict):
        return Inspection(path, configured=entry is not MISSING)
    literal = {}
    forwarded = {name: name for name in forwarded_names(entry)}
    env = entry.get(client.env_key)
    for name, value in env.items() if isinstance(env, dict) else ():
        match = _REFERENCE.fullmatch(str(value))
        if match and client.expands and value != OPEN_FOLDER:
            forwarded[name] = match[1] or match[2] or match[3]
        else:
            literal[name] = str(value)
    return Inspection(
        path,
        configured=True,
        ours=is_ours(entry),
        enabled=entry.get("enabled") is not False and entry.get("disabled") is not True,
        command=command_of(entry),
        literal=literal,
        forwarded=forwarded,
        names_workspace=WORKSPACE in literal or "cwd" in entry,
    )


def config_path(client: Client) -> Path:
    """Return the file that has our entry, or else the one that the client reads."""
    paths = [locate(template) for template in client.configs]
    existing = [path for path in paths if os.path.lexists(path)]
    if len(existing) > 1:
        for path in existing:
            with suppress(Refused):
                if entry_in(client, path) is not MISSING:
                    return path
    if existing:
        return existing[0]
    return next((path for path in reversed(paths) if os.path.isdir(path.parent)), paths[-1])


def document_of(path: Path, text: str | None) -> Document:
    return Document(toml if path.suffix == ".toml" else jsonc, text or "")


def entry_in(client: Client, path: Path) -> Any:
    return document_of(path, Editor(rehearsal=True).read(path)).get((client.servers, NAME))


def command_of(entry: Any) -> tuple[str, ...]:
    parts = [entry.get("command", ""), entry.get("args", [])] if isinstance(entry, dict) else []
    return tuple(str(word) for part in parts for word in (part if isinstance(part, list) else [part]))


def forwarded_names(entry: dict[str, Any]) -> list[str]:
    items = entry.get("env_vars")
    if not isinstance(items, list):
        return []
    return [str(item.get("name") if isinstance(item, dict) else item) for item in items]


def is_ours(entry: Any) -> bool:
    """Say whether the entry runs this state root's launcher. A user's own link to the launcher does not count."""
    folder, name = os.path.split("".join(command_of(entry)[:1]))
    launcher = launcher_path()
    with suppress(ValueError):  # The path may hold a NUL.
        return os.path.isabs(folder) and (os.path.realpath(folder), name) == (str(launcher.parent.resolve()), NAME)
    return False
