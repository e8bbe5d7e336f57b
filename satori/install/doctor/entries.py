"""Checks that each client's entry would start Satori, and tabulates its settings with where each comes from."""

import os
import re
import shlex
import shutil

from msgspec import Struct
from msgspec.structs import replace

from satori.core.errors import Invalid
from satori.install.clients.catalog import Client, is_detected
from satori.install.clients.entry import may_be_a_lost_launcher
from satori.install.clients.inspection import Inspection, inspect
from satori.install.clients.record import ClientRecord
from satori.install.doctor.check import Check, failure, failure_from, ok, warning
from satori.install.doctor.sessions import Setup, passed_on, shown, start_of, without_credentials
from satori.launcher.state import state_root
from satori.launcher.variables import MEMORY
from satori.models.variables import DIMENSION, MODEL, PROFILE, PROVIDER, RERANKER, STORE
from satori.store.vector_stores.registry import store_for

NAME = "client"
_VOYAGE_KEYS = ("VOYAGEAI_API_KEY", "VOYAGE_API_KEY")


class Entry:
    """A client's entry and its checks. `setup` is None unless it starts a valid session under this state root."""

    def __init__(self, client: Client, record: ClientRecord, config_is_valid: bool) -> None:
        self.client = client
        self.found = inspect(client)
        self.detected = is_detected(client)
        self.setup: Setup | None = None
        self.checks: list[Check] = []
        found = self.found
        passed = passed_on(client, found)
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
    whose = f"{client.title}: its entry in {found.path}"
    program = "".join(found.command[:1])
    anew = f"Remove the entry, then run {_install(client)}."
    # Whole lines and assignments are written there by mistake, and may hold a key.
    named = program if found.ours or re.fullmatch(r"[\w./~@+-]+", program) else "a command"
    if not found.enabled:
        return warning(NAME, f"{whose} is switched off.", f"Switch it on in {client.title}.")
    if not program:
        return failure(NAME, f"{whose} has no command.", anew)
    expands = "env_vars" not in client.entry and re.search(r"\$|\{env:", program)
    if may_be_a_lost_launcher(program) and not found.ours and found.command[1:] == ("mcp",):  # It was moved.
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


class Value(Struct, frozen=True):
    value: str | int | None  # None if it does not apply, or only an absent model knows it.
    source: str


class Table(Struct, frozen=True):
    name: str
    title: str
    detected: bool
    configured: bool | None  # None if its file cannot be read.
    launcher: bool  # Whether its entry runs this state root's launcher.
    file: str
    settings: dict[str, Value]


def table_of(entry: Entry, dimension: int) -> Table:
    client = entry.client
    found = entry.found
    settings = _settings(entry.setup, dimension) if entry.setup else {}
    configured = None if found.problem else found.configured
    return Table(client.name, client.title, entry.detected, configured, found.ours, str(found.path), settings)


def _settings(setup: Setup, dimension: int) -> dict[str, Value]:
    vector_config = setup.vector_config
    variables = setup.variables
    reranking = setup.reranking
    embeds = vector_config.provider != "none"

    def row(name: str, value: str | int | None) -> Value:
        return Value(value, setup.origin(name))

    def if_it_embeds(name: str, value: str | int | None) -> Value:
        return row(name, value) if embeds else row(PROVIDER, None)

    rows = {
        "profile": row(PROFILE, variables[PROFILE].lower()),
        "provider": row(PROVIDER, vector_config.provider),
        "model": if_it_embeds(MODEL, shown(vector_config.model)),
        "dimension": if_it_embeds(DIMENSION, vector_config.dimension or dimension or None),
        "reranker": row(RERANKER, variables[RERANKER].lower()),
    }
    if reranking:
        name = "SATORI_VOYAGE_RERANK_MODEL" if reranking.voyage else "SATORI_LATEON_MODEL_PATH"
        rows["rerankerModel"] = row(name, shown(reranking.model))
    rows["store"] = if_it_embeds(STORE, vector_config.store)
    if vector_config.address:
        rows["storeAddress"] = row(store_for(vector_config).address_variable, vector_config.address)
    if vector_config.provider == "voyage" or (reranking and reranking.voyage):
        name = next((name for name in _VOYAGE_KEYS if name in variables), _VOYAGE_KEYS[0])
        rows["voyageKey"] = row(name, "set" if name in variables else "not set")
    if store_for(vector_config).is_remote:
        rows["milvusToken"] = row("MILVUS_TOKEN", "set" if setup.credentials.milvus_token else "not set")
    rows["memory"] = row(MEMORY, "on" if setup.has_memory else "off")
    return rows
