"""Holds what a tool says about a repository, in terms that Satori and codegraph can both give."""

import sqlite3
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path

from msgspec import Struct

from benchmarks.contenders import Codegraph


class Definition(Struct, frozen=True, order=True):
    file: str
    start: int
    end: int
    name: str


class Edge(Struct, frozen=True, order=True):
    file: str
    line: int
    target: Definition
    note: str = ""  # For the reader of a miss. It is not scored.


class Answers(Struct):
    definitions: list[Definition]
    edges: list[Edge]
    faults: list[str] = []  # Questions that failed, and answers that contradict each other.


_PEER_DEFINITIONS = "select id, file_path, start_line, end_line, name from nodes where kind not in ('file', 'import')"
# Its calls, constructions, decorators and functions passed as values. Its other references are uses of types.
_PEER_EDGES = """
    select caller.file_path, line, target, edges.kind
    from edges join nodes caller on caller.id = source join nodes callee on callee.id = target
    where line is not null and (
        edges.kind in ('calls', 'instantiates', 'decorates')
        or json_extract(metadata, '$.fnRef') and callee.kind in ('function', 'method')
    )
"""


def ask_codegraph(root: Path, tools: Path) -> Answers:
    """Read codegraph's answers from its database, since its replies do not give the line of a call."""
    program = tools / "codegraph/node_modules/.bin/codegraph"
    if not program.exists():
        (folder := tools / "codegraph").mkdir(parents=True, exist_ok=True)
        install = ["npm", "install", "--silent", "--ignore-scripts", "--prefix", str(folder)]
        subprocess.run([*install, "@colbymchenry/codegraph@1.6"], check=True)
    with tempfile.TemporaryDirectory() as scratch:
        peer = Codegraph(str(program), Path(scratch), root, model=Path())
        try:
            peer.index()
        finally:
            peer.sandbox.stop()
        with closing(sqlite3.connect(peer.root / ".codegraph/codegraph.db")) as database:
            definitions = {key: Definition(*rest) for key, *rest in database.execute(_PEER_DEFINITIONS)}
            rows = database.execute(_PEER_EDGES).fetchall()
    edges = {Edge(file, line, definitions[target], kind) for file, line, target, kind in rows if target in definitions}
    return Answers(sorted(definitions.values()), sorted(edges))
