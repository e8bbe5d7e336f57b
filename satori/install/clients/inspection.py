"""What a client's config says about Satori."""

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
from satori.tools.workspace import WORKSPACE

_REFERENCE = re.compile(r"\$\{(?:env:)?(\w+)(?::-)?\}|\$(\w+)|\{env:(\w+)\}")


class Inspection(Struct, frozen=True):
    """The command and the variables may hold credentials, so it does not print."""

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
    literal, forwarded = {}, {name: name for name in forwarded_names(entry)}
    for name, value in env.items() if isinstance(env := entry.get(client.env_key), dict) else ():
        if client.expands and value != OPEN_FOLDER and (match := _REFERENCE.fullmatch(str(value))):
            forwarded[name] = match[1] or match[2] or match[3]
        else:
            literal[name] = str(value)
    enabled = entry.get("enabled") is not False and entry.get("disabled") is not True
    names_workspace = WORKSPACE in literal or "cwd" in entry
    return Inspection(path, "", True, is_ours(entry), enabled, command_of(entry), literal, forwarded, names_workspace)


def config_path(client: Client) -> Path:
    """The file that has our entry, else the one that the client reads."""
    paths = [locate(template) for template in client.configs]
    existing = [path for path in paths if os.path.lexists(path)]
    for path in existing if existing[1:] else ():
        with suppress(Refused):
            if entry_in(client, path) is not MISSING:
                return path
    return (existing or [path for path in reversed(paths) if os.path.isdir(path.parent)] or paths[-1:])[0]


def document_of(path: Path, text: str | None) -> Document:
    return Document(toml if path.suffix == ".toml" else jsonc, text or "")


def entry_in(client: Client, path: Path) -> Any:
    return document_of(path, Editor(rehearsal=True).read(path)).get((client.servers, NAME))


def command_of(entry: Any) -> tuple[str, ...]:
    parts = [entry.get("command", ""), entry.get("args", [])] if isinstance(entry, dict) else []
    return tuple(str(word) for part in parts for word in (part if isinstance(part, list) else [part]))


def forwarded_names(entry: dict[str, Any]) -> list[str]:
    items = names if isinstance(names := entry.get("env_vars"), list) else []
    return [str(item.get("name") if isinstance(item, dict) else item) for item in items]


def is_ours(entry: Any) -> bool:
    """The last name is not resolved: a user's own link to the launcher is theirs."""
    folder, name = os.path.split("".join(command_of(entry)[:1]))
    launcher = launcher_path()
    with suppress(ValueError):  # A NUL in it.
        return os.path.isabs(folder) and (os.path.realpath(folder), name) == (str(launcher.parent.resolve()), NAME)
    return False
