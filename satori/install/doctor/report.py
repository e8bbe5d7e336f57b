"""Runs the checks in order. What several clients share is checked once."""

import os
from collections.abc import Callable, Hashable, Iterator
from contextlib import suppress
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from satori import __version__
from satori.core.errors import Invalid
from satori.install.clients.catalog import CLIENTS, editions
from satori.install.clients.record import ClientRecord, load_record
from satori.install.doctor import models, services
from satori.install.doctor.check import Check, failure, failure_from, ok
from satori.install.doctor.entries import Entry, Table, table_of
from satori.install.doctor.indexes import check_indexes
from satori.install.doctor.launcher import check_launcher, check_search
from satori.install.doctor.machine import check_disk, check_inotify
from satori.install.doctor.sessions import Setup, without_credentials
from satori.launcher.state import state_root
from satori.models.variables import MODEL, PROVIDER, RERANKER, config_path, read_config
from satori.models.vector_config import Credentials
from satori.store.vector_stores.registry import store_for


class Report(Struct, rename="camel"):
    status: Literal["ok", "failed"]
    version: str
    state_root: str
    clients: list[Table]
    checks: list[Check]


def examine() -> Report:
    config = _check_config()
    record = ClientRecord()
    with suppress(Invalid):  # The clients' files are checked without it.
        record = load_record()
    clients = [edition for client in CLIENTS.values() for edition in editions(client)]
    entries = [Entry(client, record, config.status == "ok") for client in clients]
    configured = [entry for entry in entries if entry.found.configured]
    checks = [config, *(check for entry in entries for check in entry.checks)]
    if not configured and not any(entry.found.problem and entry.client.name in record.clients for entry in entries):
        checks.append(failure("client", "No agent is set up to use Satori.", "Run `satori install`."))
    shell: list[Setup] = []
    try:
        if config.status == "ok":
            shell.append(Setup("this shell", os.environ, {}))
    except Invalid as error:
        said = without_credentials(f"This shell: {error}", os.environ)
        if not any(check.name == "settings" for check in checks):
            checks.append(failure_from("settings", said, "Correct that setting."))
    of_clients = [entry.setup for entry in entries if entry.setup]
    of_launcher, venv = check_launcher(needed=not configured or any(entry.found.ours for entry in configured))
    sessions = _SessionChecks(of_clients or shell, str(venv.python) if venv else "")
    searches = sessions.check_searches() if venv else ()
    checks += [*of_launcher, *searches, *sessions.checks]
    in_use = {setup.vector_config for setup in of_clients + shell}
    checks += [*check_indexes(of_clients, next(iter(shell), None)), *check_inotify(in_use), *check_disk(in_use)]
    tables = [table_of(entry, sessions.dimensions.get(entry.setup, 0) if entry.setup else 0) for entry in entries]
    failed = any(check.status == "failure" for check in checks)
    return Report("failed" if failed else "ok", __version__, state_root(), tables, checks)


def _check_config() -> Check:
    try:
        read_config()
    except Invalid as error:
        return failure_from("config", without_credentials(str(error), os.environ), "Correct it.")
    there = os.path.exists(config_path())
    return ok("config", f"{config_path()} is valid." if there else f"There is no {config_path()}, so defaults apply.")


class _SessionChecks:
    """Checks the models, the services and the store of each session."""

    def __init__(self, setups: list[Setup], python: str) -> None:
        self._setups = setups
        self._python = python
        self.checks: list[Check] = []
        self.dimensions: dict[Setup, int] = {}
        self._without: dict[Setup, dict[str, str]] = {setup: {} for setup in setups}
        for group in self._grouped_by(_embedder_of):
            self._check_embedder(group)
        for group in self._grouped_by(_reranker_of):
            self._check_reranker(group)
        for group in self._grouped_by(_remote_store_of):
            self.checks.append(self._attributed(group, services.check_remote_store(group[0], python)))

    def check_searches(self) -> Iterator[Check]:
        for group in self._grouped_by(lambda setup: (_local_models_of(setup), setup.has_memory, setup.start)):
            yield from (self._attributed(group, check) for check in check_search(group[0], self._without[group[0]]))

    def _check_embedder(self, group: list[Setup]) -> None:
        first = group[0]
        if first.vector_config.provider == "potion":
            check, dimension = models.check_embedder(first.vector_config, first.variables.called(MODEL))
        else:
            check, dimension = services.check_provider(first)
        self.dimensions |= dict.fromkeys(group, dimension)
        self._note(group, check, PROVIDER)

    def _check_reranker(self, group: list[Setup]) -> None:
        first = group[0]
        reranking = first.reranking
        assert reranking
        if reranking.voyage:
            check = services.check_voyage_reranker(first, reranking.model, reranking.voyage)
        else:
            setting = first.variables.called("SATORI_LATEON_MODEL_PATH")
            check = models.check_reranker(reranking.model, setting, self._python)
        self._note(group, check, RERANKER)

    def _note(self, group: list[Setup], check: Check, switch: str) -> None:
        """Keep a model's check. If the model is not sound, the variable `switch` turns it off for the trial."""
        self.checks.append(self._attributed(group, check))
        if check.status != "ok":
            for setup in group:
                self._without[setup][switch] = "none"

    def _grouped_by(self, key: Callable[[Setup], Hashable]) -> list[list[Setup]]:
        """Group the sessions by a key. Those whose key is None have nothing of the kind, and are left out."""
        groups: dict[Hashable, list[Setup]] = {}
        for setup in self._setups:
            groups.setdefault(key(setup), []).append(setup)
        return [group for shared, group in groups.items() if shared is not None]

    def _attributed(self, group: list[Setup], check: Check) -> Check:
        """Put the clients' names before the message, unless it is about all of them."""
        titles = ", ".join(setup.title for setup in group)
        return check if len(group) == len(self._setups) else replace(check, message=f"{titles}: {check.message}")


def _embedder_of(setup: Setup) -> Hashable:
    vector_config = setup.vector_config
    if vector_config.provider == "none":
        return None
    reach = None if vector_config.provider == "potion" else _reach(setup.credentials)
    return vector_config.provider, vector_config.model, vector_config.dimension, reach


def _reranker_of(setup: Setup) -> Hashable:
    reranking = setup.reranking
    if not reranking:
        return None
    return reranking.model, _reach(reranking.voyage) if reranking.voyage else None


def _reach(credentials: Credentials) -> Hashable:
    """Return what decides whether a provider can be reached."""
    network = tuple(pair for pair in credentials.network if not pair[0].startswith("HF_"))
    return credentials.url, credentials.key, network


def _remote_store_of(setup: Setup) -> Hashable:
    store = store_for(setup.vector_config)
    return (store.place, setup.credentials.milvus_token) if store.is_remote else None


def _local_models_of(setup: Setup) -> Hashable:
    """Return the session's local models, which are the only ones that a trial uses."""
    reranker = setup.reranking.model if setup.reranking and not setup.reranking.voyage else None
    embedder = _embedder_of(setup) if setup.vector_config.provider == "potion" else None
    return embedder, reranker
