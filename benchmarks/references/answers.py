"""Asks Satori for references, over MCP."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.client import Client, Json
from benchmarks.graph.survey import WithoutVectors
from benchmarks.references.truth import Place, Symbol

LIMIT = 5000  # The most that `find_references` allows.


@contextmanager
def indexed(program: str, source: Path) -> Iterator[tuple[Client, Path]]:
    """Index a copy of a folder under a scratch home. Yield a client and the copy's root."""
    with tempfile.TemporaryDirectory() as scratch:
        satori = WithoutVectors(program, Path(scratch), source, model=Path())
        try:
            with satori.connect() as client:
                client.satori("manage_index", action="create")
                yield client, satori.root
        finally:
            satori.sandbox.stop()


def symbol_id(symbol: Symbol) -> str:
    return f"{symbol.at.file}::{symbol.name}"


def is_known(client: Client, spelt: str) -> bool:
    return client.reply("find_references", symbol=spelt, limit=1)["status"] not in ("not_found", "ambiguous")


def answer(client: Client, symbol: Symbol) -> dict[Place, Json] | None:
    """Ask by the symbol's id, or else by its qualified name. Return None if Satori answers to neither."""
    for spelt in (symbol_id(symbol), symbol.name):
        if is_known(client, spelt):
            return everything(client, spelt)
    return None


def everything(client: Client, spelt: str) -> dict[Place, Json]:
    """Return the references on all pages, with those that Satori calls `other`."""
    rows: list[Json] = []
    while True:
        reply = client.satori("find_references", symbol=spelt, includeOthers=True, limit=LIMIT, offset=len(rows))
        rows += reply["references"]
        if not (reply["references"] and reply["omittedCount"]):
            return {Place(row["file"], row["line"], row["column"]): row for row in rows}
