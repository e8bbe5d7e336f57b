"""Edits our start hook in Codex's hooks.json. Its definition must never change, or Codex revokes its trust."""

import shlex
from contextlib import suppress
from typing import Any

from satori.install.clients.entry import may_be_a_lost_launcher, remember
from satori.install.clients.record import Trace
from satori.install.editing.document import MISSING, Document
from satori.install.editing.syntax import Key
from satori.install.venvs.record import launcher_path

_EVENT = ("hooks", "SessionStart")


def wanted_hook() -> dict[str, Any]:
    hook = {"type": "command", "command": _command(), "timeout": 5}
    return {"matcher": "startup|resume|clear|compact", "hooks": [hook]}


def put_hook(document: Document, trace: Trace) -> None:
    """Add our hook after all others, since Codex knows a trusted hook by its position."""
    key = _find(document)
    if not key:
        count = 0 if document.get((*_EVENT, 0)) is MISSING else len(document.get(_EVENT))
        remember(trace, document.set((*_EVENT, count), wanted_hook()))
    elif document.get((*key, "command")) != _command():
        document.set((*key, "command"), _command())


def remove_hook(document: Document, trace: Trace | None) -> None:
    while key := _find(document):
        alone = len(document.get(key[:-1])) == 1
        document.remove(key[:-2] if alone else key, trace.steps[0] if trace and trace.steps else None)


def _command() -> str:
    return shlex.join([str(launcher_path()), "hook"])


def _find(document: Document) -> Key:
    """Return our hook's key, which is empty if there is no such hook."""
    for i, group in enumerate(_listed(document.data.get(_EVENT[0]), _EVENT[1])):
        for j, hook in enumerate(_listed(group, "hooks")):
            if isinstance(hook, dict) and _is_or_was_ours(str(hook.get("command"))):
                return (*_EVENT, i, "hooks", j)
    return ()


def _is_or_was_ours(command: str) -> bool:
    with suppress(ValueError):
        program, argument = shlex.split(command)
        return command == _command() or (argument == "hook" and may_be_a_lost_launcher(program))
    return False


def _listed(table: Any, name: str) -> list[Any]:
    items = table.get(name) if isinstance(table, dict) else None
    return items if isinstance(items, list) else []
