"""Edits our start hooks in a client's settings. Their definitions must never change, or Codex revokes its trust."""

import shlex
from contextlib import suppress
from typing import Any

from satori.install.clients.catalog import SESSION_START, SUBAGENT_START, Client
from satori.install.clients.entry import may_be_a_lost_launcher
from satori.install.clients.record import Trace
from satori.install.editing.document import MISSING, Document, Step
from satori.install.editing.syntax import Key
from satori.install.venvs.record import launcher_path

_TABLE = "hooks"
_ARGUMENTS = {SESSION_START: ["hook"], SUBAGENT_START: ["hook", "--subagent"]}
_MATCHERS = {SESSION_START: {"matcher": "startup|resume|clear|compact"}, SUBAGENT_START: {}}


def wanted_hooks(client: Client) -> dict[str, Any]:
    return {_TABLE: {event: _wanted(event) for event in client.hook_events}}


def put_hooks(document: Document, client: Client, trace: Trace) -> None:
    """Add our hooks after all others, since Codex knows a trusted hook by its position."""
    for event in client.hook_events:
        key = _find(document, event)
        if not key:
            groups = (_TABLE, event)
            count = 0 if document.get((*groups, 0)) is MISSING else len(document.get(groups))
            _remember(trace, event, document.set((*groups, count), _wanted(event)))
        elif document.get((*key, "command")) != _command(event):
            document.set((*key, "command"), _command(event))


def remove_hooks(document: Document, client: Client, trace: Trace | None) -> None:
    """Remove the last one first, since the first one's step knows whether we made the table that holds them all."""
    for event in reversed(client.hook_events):
        while key := _find(document, event):
            alone = len(document.get(key[:-1])) == 1
            document.remove(key[:-2] if alone else key, _step_of(trace, event) if trace else None)


def _wanted(event: str) -> dict[str, Any]:
    hook = {"type": "command", "command": _command(event), "timeout": 5}
    return _MATCHERS[event] | {"hooks": [hook]}


def _command(event: str) -> str:
    return shlex.join([str(launcher_path()), *_ARGUMENTS[event]])


def _remember(trace: Trace, event: str, step: Step) -> None:
    """Record an addition. If an earlier one was deleted by hand, the containers that we made for it are still ours."""
    earlier = _step_of(trace, event)
    if earlier is None or step.containers <= earlier.containers:
        others = [other for other in trace.steps if other is not earlier]
        trace.steps = [*others, Step(step.key, containers=step.containers, inside=step.inside)]


def _step_of(trace: Trace, event: str) -> Step | None:
    return next((step for step in trace.steps if step.key[:2] == (_TABLE, event)), None)


def _find(document: Document, event: str) -> Key:
    """Return our hook's key, which is empty if there is no such hook."""
    for i, group in enumerate(_listed(document.data.get(_TABLE), event)):
        for j, hook in enumerate(_listed(group, "hooks")):
            if isinstance(hook, dict) and _is_or_was_ours(str(hook.get("command")), event):
                return (_TABLE, event, i, "hooks", j)
    return ()


def _is_or_was_ours(command: str, event: str) -> bool:
    with suppress(ValueError):
        program, *arguments = shlex.split(command)
        return command == _command(event) or (arguments == _ARGUMENTS[event] and may_be_a_lost_launcher(program))
    return False


def _listed(table: Any, name: str) -> list[Any]:
    items = table.get(name) if isinstance(table, dict) else None
    return items if isinstance(items, list) else []
