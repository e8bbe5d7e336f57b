"""Each client's entry: whether it is there, and whether it would start anything."""

import os
import re
import shlex
import shutil

from msgspec.structs import replace

from satori.core.errors import Invalid
from satori.install.clients.catalog import Client, is_detected
from satori.install.clients.entry import may_be_a_lost_launcher
from satori.install.clients.inspection import Inspection, inspect
from satori.install.clients.record import Record
from satori.install.doctor.check import Check, failure, failure_from, ok, warning
from satori.install.doctor.sessions import Setup, passed_on, start_of, without_credentials
from satori.launcher.state import state_root

NAME = "client"


class Entry:
    """`setup` is None if it starts no session under this state root, or none with valid settings."""

    def __init__(self, client: Client, record: Record, config_is_valid: bool) -> None:
        self.client, self.found, self.detected = client, inspect(client), is_detected(client)
        self.setup: Setup | None = None
        self.checks: list[Check] = []
        found, passed = self.found, passed_on(client, self.found)
        if found.problem:
            said = without_credentials(f"{client.title}: {found.problem}", passed)
            check = failure_from(NAME, said, f"Correct it, then run {_install(client)}.")
            self.checks.append(replace(check, status="warning") if client.name in record.passed_over else check)
        elif not found.configured and client.name in record.clients:
            said = f"{client.title}: it was set up, but {found.path} has no entry."
            remedy = f"Run {_install(client)}, or `satori uninstall --client {client.name}` if you removed it."
            self.checks.append(warning(NAME, said, remedy))
        if not found.configured:
            return
        env = passed | found.literal
        self.checks.append(_check_command(client, found, env.get("PATH")))
        state = os.path.realpath(os.path.expanduser(found.literal.get("SATORI_HOME") or state_root()))
        if state != state_root():
            said = f"{client.title}: its entry sets another state root, which is not checked here."
            self.checks.append(warning(NAME, said, f"Run `SATORI_HOME={shlex.quote(state)} satori doctor`."))
        elif config_is_valid:
            try:
                self.setup = Setup(client.title, passed, found.literal, start_of(client, found))
            except Invalid as error:
                said = without_credentials(f"{client.title}: {error}", env)
                self.checks.append(failure_from("settings", said, "Correct that setting."))


def _check_command(client: Client, found: Inspection, path: str | None) -> Check:
    whose, program = f"{client.title}: its entry in {found.path}", "".join(found.command[:1])
    anew = f"Remove the entry, then run {_install(client)}."
    # Whole lines and assignments are written there by mistake, and may hold a key.
    named = program if found.ours or re.fullmatch(r"[\w./~@+-]+", program) else "a command"
    if not found.enabled:
        return warning(NAME, f"{whose} is switched off.", f"Switch it on in {client.title}.")
    if not program:
        return failure(NAME, f"{whose} has no command.", anew)
    expands = "env_vars" not in client.entry and re.search(r"\$|\{env:", program)
    if may_be_a_lost_launcher(program) and not found.ours and found.command[1:] == ("mcp",):  # As after a move.
        return failure(NAME, f"{whose} runs {named}, which is gone.", f"Run {_install(client)}.")
    if found.ours and not os.path.exists(program):
        return failure(NAME, f"{whose} runs {named}, which is gone.", "Run `satori install`.")
    if not found.ours and not expands and ("\0" in program or not shutil.which(program, path=path)):
        return failure(NAME, f"{whose} runs {named}, which is gone or cannot be run.", anew)
    if not found.ours:
        said = f"{whose} runs {named}, which is not this state root's launcher, and so was not tried."
        return warning(NAME, said, f"Leave it if you meant that. Otherwise: {anew.lower()}")
    if found.command[1:] != ("mcp",):
        return failure(NAME, f"{whose} gives the launcher other arguments than `mcp`.", f"Run {_install(client)}.")
    return ok(NAME, f"{whose} runs the launcher.")


def _install(client: Client) -> str:
    return f"`satori install --client {client.name}`"
