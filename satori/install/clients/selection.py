"""Decides which clients a command is about, and whether each gets the guidance and the hook."""

import argparse
import os
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from satori.install.clients.catalog import CLIENTS, Client, editions, is_detected
from satori.install.clients.inspection import config_path, entry_in, is_ours
from satori.install.clients.job import ENTRY, GUIDANCE, HOOK, places
from satori.install.clients.record import ClientRecord, Wishes
from satori.install.editing.syntax import Refused
from satori.source.config import nearest

CHOICES = ("auto", "all", *CLIENTS)


def client_names(value: str) -> list[str]:
    """Parse a value of `--client`."""
    names = [name.strip().lower() for name in value.split(",")]
    if unknown := [name for name in names if name not in CHOICES]:
        raise argparse.ArgumentTypeError(f"no client is called {unknown[0][:50]!r}. {nearest(unknown[0], CHOICES)}")
    return names


def named(names: Collection[str]) -> list[Client]:
    if "all" in names:
        return list(CLIENTS.values())
    return [client for client in CLIENTS.values() if client.name in names or ("auto" in names and is_detected(client))]


def default_clients(record: ClientRecord) -> list[Client]:
    """List the detected clients, except any that the user has left out before."""
    return [client for client in named(["auto"]) if client.name not in record.passed_over]


def wishes_for(client: Client, given: Wishes, record: ClientRecord) -> Wishes:
    """Follow the flags, else the client's earlier choices, else its files, else what the other clients were given."""
    earlier = record.clients.get(client.name)
    if earlier is None:
        declined = record.clients and all(wishes.guidance is False for wishes in record.clients.values())
        has_entry = any(_has_entry(client, config_path(edition)) for edition in editions(client))
        earlier = Wishes() if has_entry else Wishes(guidance=not declined)
    guidance = earlier.guidance if given.guidance is None else given.guidance
    hook = earlier.hook if given.hook is None else given.hook
    # An earlier flag may have been meant for another client of that command, so it only keeps a hook that is written.
    if hook and not given.hook and client.hooks and not record.traces_of(client.name, HOOK):
        hook = None
    return Wishes(guidance, hook)


def is_installed(client: Client, record: ClientRecord) -> bool:
    return any(_has_entry(client, path, record) for path in places(client, ENTRY, record))


def guidance_in_use(leaving: Collection[Client], record: ClientRecord) -> set[str]:
    """Return the real paths of the guidance files that the other clients need. People link several to one file."""
    others = [client for client in CLIENTS.values() if client not in leaving and is_installed(client, record)]
    guided = [client for client in others if record.clients.get(client.name, Wishes()).guidance is not False]
    return {os.path.realpath(path) for client in guided for path in places(client, GUIDANCE, record)}


def _has_entry(client: Client, path: Path, record: ClientRecord | None = None) -> bool:
    """Say whether the file has our entry. If it cannot be read, go by the record."""
    with suppress(Refused):
        return is_ours(entry_in(client, path))
    return bool(record and record.trace(client.name, ENTRY, path))
