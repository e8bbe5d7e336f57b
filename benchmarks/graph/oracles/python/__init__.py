"""Asks Pyright about Python: each name that is called is bound to what "go to definition" gives."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations
from pathlib import Path

from benchmarks.graph.oracles.python.names import Declaration, Names, Use
from benchmarks.graph.oracles.python.server import VERSION, Position, Server
from benchmarks.graph.truth import Defined, Place, Site, Subject, Truth

SUBJECTS = [
    Subject("flask", "python", "pypi", "Flask", "3.1.3"),
    Subject("httpx", "python", "pypi", "httpx", "0.28.1"),
    Subject("kombu", "python", "pypi", "kombu", "5.5.4"),  # It has few annotations.
    Subject("scrapy", "python", "pypi", "Scrapy", "2.13.3", held_out=True),
]
_ALIAS_STEPS = 4


def truth(root: Path, tools: Path) -> Truth:
    files: dict[str, Names] = {}
    for path in sorted(root.rglob("*.py")):
        with suppress(SyntaxError):
            file = str(path.relative_to(root))
            files[file] = Names(file, path.read_bytes())
    declared = {at: declaration for names in files.values() for at, declaration in names.declarations.items()}
    defined = [
        Defined(at.file, at.line, d.name, d.kind) for at, d in declared.items() if d.kind in ("function", "type")
    ]
    # Asking about every name that is not called would take long, and only these can stand for a function.
    callable_names = {d.name for d in declared.values() if d.kind != "local" or d.value}
    callable_names.update(*(names.aliases for names in files.values()))
    uses = [use for names in files.values() for use in names.uses if use.call or use.name in callable_names]
    with Server(root, tools) as server:
        binder = Binder(server, declared)
        sites = [site for use in uses if (site := binder.site(use))]
        return Truth(f"Pyright {VERSION}", list(files), sites, defined, sorted(set(binder.overrides())))


class Binder:
    def __init__(self, server: Server, declared: dict[Position, Declaration]) -> None:
        self._server = server
        self._declared = declared
        self._lineages: dict[Position, list[Position]] = {}

    def site(self, use: Use) -> Site | None:
        """Bind one use.

        Return None for a variable that is only read: an edge there leads to a function that the variable shadows.
        """
        targets = list(self._targets(use.at, _ALIAS_STEPS))
        if not targets and not use.call and self._server.declarations(use.at):
            return None
        inside = sorted({(at.file, at.line) for at in targets if not Path(at.file).is_absolute()})
        return Site(use.at.file, use.at.line, use.name, inside, bound=bool(targets), call=use.call)

    def overrides(self) -> Iterator[tuple[Place, Place]]:
        """Yield each method with one that it overrides, including what a mixin overrides in the classes that use it."""
        for at in (at for at, declaration in self._declared.items() if declaration.kind == "type"):
            for near, far in combinations((self._declared[owner].members for owner in self.lineage(at)), 2):
                for name in near.keys() & far.keys():
                    yield from (((a.file, a.line), (b.file, b.line)) for a in near[name] for b in far[name])

    def _targets(self, name: Position, steps: int) -> Iterator[Position]:
        for at in self._server.declarations(name):
            if Path(at.file).is_absolute():
                yield at
            elif declaration := self._declared.get(at):
                if declaration.kind != "local":
                    yield from declaration.namesakes
                if declaration.kind == "type":
                    yield from self._constructors(at)
                if declaration.value and steps:
                    yield from self._targets(declaration.value, steps - 1)

    def _constructors(self, owner: Position) -> Iterator[Position]:
        lineage = [self._declared[at].members for at in self.lineage(owner)]
        for name in ("__new__", "__init__"):
            yield from next((members[name] for members in lineage if name in members), [])

    def lineage(self, owner: Position) -> list[Position]:
        """Return the class and its bases in the repository. A base that several share comes after them all."""
        if owner not in self._lineages:
            self._lineages[owner] = [owner]  # What a cycle finds.
            bases = [at for base in self._declared[owner].bases for at in self._classes(base, _ALIAS_STEPS)]
            above = [at for base in bases for at in self.lineage(base) if at != owner]
            self._lineages[owner] = [owner, *reversed(dict.fromkeys(reversed(above)))]
        return self._lineages[owner]

    def _classes(self, name: Position, steps: int) -> Iterator[Position]:
        for at in self._server.declarations(name):
            if (declaration := self._declared.get(at)) and declaration.kind == "type":
                yield at
            elif declaration and declaration.value and steps:
                yield from self._classes(declaration.value, steps - 1)
