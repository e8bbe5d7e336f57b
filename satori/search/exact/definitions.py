"""Finds the symbols that a name may mean, each with how well it fits. The main one of several fits best."""

import re

import numpy as np
from msgspec import Struct

from satori.extract.facts import KINDS, NO_SYMBOL
from satori.languages import conventions_of
from satori.search.exact.names import folded, is_minor, qualifiers_met
from satori.search.paths import path_places, secondary_files
from satori.search.query.filters import Allowed
from satori.search.weights import WEIGHTS
from satori.source.filetypes import FAVOURED_ROLES, stem_of
from satori.store.snapshot import Snapshot

MAX_MATCHES = 300  # Of one name, path or literal: more than the largest `limit`.

_PACKAGE = re.compile(rb"^(?:package|namespace|module) ([\w.\\]+)", re.MULTILINE)
_HEAD_BYTES = 3000


class NamedSymbol(Struct, gc=False):
    chunk: int
    symbol: int
    fit: float
    is_stray: bool  # None of the names before its last dot fits.


def definitions_of(snapshot: Snapshot, allowed: Allowed, parts: list[str]) -> list[NamedSymbol]:
    """Find the allowed symbols that these parts of a qualified name may mean."""
    *outer, name = parts
    # A symbol's own name may have several parts, as an Elixir module's or a C# namespace's does.
    names = [".".join(parts[at:]) for at in range(len(parts))[-8:]]
    rows = np.concatenate([snapshot.symbols_named(each) for each in (*names, f"${name}")])
    if not len(rows):
        return []
    chunks = snapshot.symbol_chunks(rows)
    passing = allowed.passes(chunks)
    if allowed.symbols is not None:
        passing &= allowed.symbols[rows]
    if allowed.literals:
        passing &= allowed.literals.symbols[rows]
    rows, chunks = rows[passing], chunks[passing]
    files = snapshot.chunk_files(chunks)
    order = np.lexsort((path_places(snapshot, files), snapshot.files["role"][files])).tolist()
    stray = False
    if outer and order:
        read_package = len(order) <= MAX_MATCHES
        met = [_qualifiers_matched(snapshot, int(files[at]), int(rows[at]), outer, read_package) for at in order]
        most = max(met)
        order = [at for at, count in zip(order, met, strict=True) if count == most]
        stray = not most
    if len(order) > MAX_MATCHES:
        order.sort(key=lambda at: snapshot.symbols.string("name", int(rows[at])) != name)
    weight = WEIGHTS.stray_definition if stray else 1
    return [
        NamedSymbol(chunk, row, weight * _fit(snapshot, file, row, names, [] if stray else outer), stray)
        for chunk, row, file in np.stack((chunks, rows, files), 1)[order[:MAX_MATCHES]].tolist()
    ]


def _qualifiers_matched(snapshot: Snapshot, file: int, row: int, outer: list[str], read_package: bool) -> int:
    """Count the qualifiers that a symbol matches. A package need not be a folder, so the file's own may be read."""
    path, qualified = snapshot.path(file), snapshot.symbols.string("qualified", row)
    met = qualifiers_met(path, qualified, outer)
    if met == len(outer):  # A member of the type `Cart` fits better than what is merely in a file called so.
        is_member = outer[-1][:1].isupper() and qualified.split(".")[-2:-1] == outer[-1:]
        return met + 1 if is_member else met
    if read_package and (package := _PACKAGE.search(snapshot.file_text(file), 0, _HEAD_BYTES)):
        return max(met, qualifiers_met(package[1].decode().replace("\\", ".") + ".", qualified, outer))
    return met


def _fit(snapshot: Snapshot, file: int, row: int, names: list[str], outer: list[str]) -> float:
    """Rate a symbol, up to 1, as what was meant by one of the `names` with the qualifiers `outer`."""
    symbols = snapshot.symbols
    path = snapshot.path(file)
    stem = folded(stem_of(path))
    name = symbols.string("name", row)
    kind = KINDS[symbols.item("kind", row)]
    *holders, numbered_name = symbols.string("qualified", row).split(".")
    fit = 1 if name in names else WEIGHTS.loose_definition

    if is_minor(snapshot, row):
        fit *= WEIGHTS.minor_definition
    elif kind not in ("class", "interface", "type"):
        fit *= WEIGHTS.member_definition if kind == "method" else WEIGHTS.value_definition
    elif holders and stem != folded(name):
        fit *= WEIGHTS.inner_definition

    parent = symbols.item("parent", row)
    if kind == "function" and parent != NO_SYMBOL:
        is_local = KINDS[symbols.item("kind", int(snapshot.first_symbol[file]) + parent)] in ("function", "method")
        fit *= WEIGHTS.local_definition if is_local else 1
    if numbered_name.startswith(f"{name}#"):
        fit *= WEIGHTS.repeated_definition

    if not outer:
        fit *= 1 if stem == folded(name) else WEIGHTS.guest_definition
    elif holders:
        if holders[-1] != outer[-1]:
            is_instance = folded(holders[-1]) == folded(outer[-1])
            fit *= WEIGHTS.instance_definition if is_instance else WEIGHTS.indirect_definition
    elif outer[-1][:1].isupper() and folded(outer[-1]) != stem:  # A type's member was asked for, and this is none.
        fit *= WEIGHTS.indirect_definition
    else:
        fit *= 1 if folded(outer[-1]) == stem else WEIGHTS.guest_definition
        fit *= 1 if path.replace("/", ".").startswith(".".join((*outer, ""))) else WEIGHTS.guest_definition

    if kind == "section" or snapshot.files.item("role", file) not in FAVOURED_ROLES:
        return fit * WEIGHTS.aside
    is_stub = path.endswith(conventions_of(path).stub_suffixes)
    return fit * WEIGHTS.copied_definition if is_stub or snapshot.derived(secondary_files)[file] else fit
