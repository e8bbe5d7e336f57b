"""Adds our entry to a client's MCP servers, and removes it."""

import json
import os
import re
from typing import Any

from msgspec.structs import replace

from satori.install.clients.catalog import COMMAND, NAME, Client
from satori.install.clients.inspection import command_of, forwarded_names, is_ours
from satori.install.clients.record import Trace
from satori.install.editing import toml
from satori.install.editing.document import MISSING, Document, Step
from satori.install.editing.syntax import Key, Refused
from satori.install.venvs.record import launcher_path
from satori.launcher.variables import WORKSPACE


def wanted_entry(client: Client, launcher: str = "") -> dict[str, Any]:
    launcher = launcher or str(launcher_path())
    return dict(json.loads(json.dumps(client.entry).replace(json.dumps(COMMAND), json.dumps(launcher))))


def may_be_a_lost_launcher(program: str) -> bool:
    return os.path.isabs(program) and program.endswith(f"/bin/{NAME}") and not os.path.lexists(program)


def _was_ours(entry: Any, client: Client) -> bool:
    """Say whether the entry was ours before its state root, or the home folder, was moved or deleted."""
    program = "".join(command_of(entry)[:1])
    if not may_be_a_lost_launcher(program):
        return False
    return program.endswith(f"/.satori/bin/{NAME}") or _comparable(entry) == _comparable(wanted_entry(client, program))


def _comparable(entry: dict[str, Any]) -> dict[str, Any]:
    """Leave out the workspace, which the first release's entries did not name."""
    env = entry.get("env")
    if not isinstance(env, dict):
        return entry
    return entry | {"env": {name: value for name, value in env.items() if name != WORKSPACE}}


def put_entry(document: Document, client: Client, trace: Trace) -> None:
    """Add our entry. If there is one already, replace only its program, and add only what it lacks."""
    key = (client.servers, NAME)
    wanted = wanted_entry(client)
    launcher = str(launcher_path())
    if not launcher.isprintable() or (client.expands and re.search(r"\$[{\w]|\{(env|file):", launcher)):
        raise Refused(f"cannot name {launcher}, which {client.title} would misread. Set SATORI_HOME to a plainer path")
    entry = document.get(key)
    if entry is MISSING:
        _remember(trace, document.set(key, wanted))
        return
    if not is_ours(entry):
        program, *arguments = command_of(entry) or ("",)
        # Only a plain path is put on record. A longer command may hold a credential.
        if (
            os.path.basename(program) != NAME
            or arguments != ["mcp"]
            or type(entry["command"]) is not type(wanted["command"])
        ):
            raise Refused(f"has another server named `{NAME}`. Rename or remove that entry")
        if not trace.adopted and not _was_ours(entry, client):
            trace.steps = []
            trace.adopted = True
        place: Key = (*key, "command", 0) if isinstance(wanted["command"], list) else (*key, "command")
        step = document.set(place, launcher)
        if trace.adopted:
            trace.steps.append(step)
    elif command_of(entry)[1:] != ("mcp",):
        name = "args" if "args" in wanted else "command"
        document.set((*key, name), wanted[name])
    steps = _add_forwarding(document, client, key)
    if trace.adopted:
        trace.steps += steps


def remove_entry(document: Document, client: Client, trace: Trace | None) -> None:
    key = (client.servers, NAME)
    entry = document.get(key) if isinstance(document.data.get(client.servers), dict) else MISSING
    if not (is_ours(entry) or _was_ours(entry, client)):
        return
    if trace and trace.adopted:
        for step in reversed(trace.steps):
            document.undo(step)
        if not is_ours(document.get(key)):
            return
    document.remove(key, trace.steps[0] if trace and trace.steps and not trace.adopted else None)


def _remember(trace: Trace, step: Step) -> None:
    """Record an addition. If an earlier one was deleted by hand, the containers that we made for it are still ours."""
    if trace.adopted or not trace.steps or step.containers <= trace.steps[0].containers:
        trace.steps = [replace(step, value=None)]
        trace.adopted = False


def _add_forwarding(document: Document, client: Client, key: Key) -> list[Step]:
    """Add the references to variables that the entry lacks."""
    entry = document.get(key)
    steps = []
    for name, reference in client.entry.get("env", {}).items():
        if document.get((*key, "env", name)) is MISSING:
            steps.append(document.set((*key, "env", name), reference))
    if missing := [name for name in client.entry.get("env_vars", ()) if name not in forwarded_names(entry)]:
        names = (*key, "env_vars")
        document.get((*names, 0))  # It refuses all but a list.
        longer = toml.extended(toml.source(document.text, names), missing) if "env_vars" in entry else None
        steps.append(document.set(names, [*entry.get("env_vars", ()), *missing], longer))
    return steps
