"""Which clients a command is about, and what is wished for each."""

import argparse
import os
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from satori.install.clients.catalog import CLIENTS, Client, editions, is_detected
from satori.install.clients.inspection import config_path, entry_in, is_ours
from satori.install.clients.job import ENTRY, GUIDANCE, places
from satori.install.clients.record import Record, Wishes
from satori.install.editing.syntax import Refused
from satori.source.config import nearest

CHOICES = ("auto", "all", *CLIENTS)


def client_names(value: str) -> list[str]:
    """The type of `--client`."""
    names = [name.strip().lower() for name in value.split(",")]
    if unknown := [name for name in names if name not in CHOICES]:
        raise argparse.ArgumentTypeError(f"no client is called {unknown[0][:50]!r}. {nearest(unknown[0], CHOICES)}")
    return names


def named(names: Collection[str]) -> list[Client]:
    return [c for c in CLIENTS.values() if c.name in names or "all" in names or ("auto" in names and is_detected(c))]


def usual(record: Record) -> list[Client]:
    """Those that are detected, but for any that the user has left out before."""
    return [client for client in named(["auto"]) if client.name not in record.passed_over]


def wishes_for(client: Client, given: Wishes, record: Record) -> Wishes:
    """The flags, else its earlier choices, else what its files hold, else what the other clients were given."""
    earlier = record.clients.get(client.name)
    if earlier is None:
        declined = record.clients and all(wishes.guidance is False for wishes in record.clients.values())
        has_entry = any(_has_entry(client, config_path(edition)) for edition in editions(client))
        earlier = Wishes() if has_entry else Wishes(guidance=not declined)
    guidance = earlier.guidance if given.guidance is None else given.guidance
    return Wishes(guidance, earlier.hook if given.hook is None else given.hook)


def is_installed(client: Client, record: Record) -> bool:
    return any(_has_entry(client, path, record) for path in places(client, ENTRY, record))


def guidance_in_use(leaving: Collection[Client], record: Record) -> set[str]:
    """People link their clients' guidance files to one."""
    others = [client for client in CLIENTS.values() if client not in leaving and is_installed(client, record)]
    guided = [client for client in others if record.clients.get(client.name, Wishes()).guidance is not False]
    return {os.path.realpath(path) for client in guided for path in places(client, GUIDANCE, record)}


def _has_entry(client: Client, path: Path, record: Record | None = None) -> bool:
    """For a file that cannot be read, the record's word is taken."""
    with suppress(Refused):
        return is_ours(entry_in(client, path))
    return bool(record and record.trace(client.name, ENTRY, path))
