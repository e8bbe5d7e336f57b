"""The base of a framework's reader, which finds one file's routers, mounts and routes in its tree."""

from __future__ import annotations

import functools
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import ClassVar, Generic, TypeVar

from msgspec import Struct
from tree_sitter import Language, Node, Parser, Query, QueryCursor

from satori.extract.facts import NO_SYMBOL, Layout, Symbol, unnumbered
from satori.extract.routes.facts import Handler, Joining, Local, Mount, Name, Path, Route, RouteFacts, Router
from satori.extract.uses import END

T = TypeVar("T")


class Written(Struct):
    """A route, with the place where it is written."""

    route: Route
    first: Node
    last: Node
    decorated: int  # The symbol that it stands on, or NO_SYMBOL.
    is_inline: bool  # Its handler's body is within it.


class RouteFile(Struct):
    """What the readers of one file are given, and what they find together."""

    path: str
    source: bytes
    root: Node
    parser: Parser
    symbols: list[Symbol]
    layout: Layout
    facts: RouteFacts
    written: list[Written] = []
    router_count: int = 0


class Variables(Generic[T]):
    """Remembers what names hold, each within a stretch of the file."""

    def __init__(self) -> None:
        self._bound: dict[str, list[tuple[int, int, T | None]]] = defaultdict(list)

    def bind(self, name: str, value: T | None, within: Node | None = None, after: int = 0) -> None:
        """Give a name a value within a node, or else in the whole file, from an offset on. None hides a value."""
        start, end = (0, END) if within is None else (within.start_byte, within.end_byte)
        self._bound[name].append((max(start, after), end, value))

    def get(self, name: str, at: int) -> T | None:
        """Return the value that was bound last, of those in sight at an offset."""
        return next((value for start, end, value in reversed(self._bound.get(name, ())) if start <= at < end), None)


class RouteReader:
    """Reads one framework. A subclass sets `hints` and writes `read`."""

    hints: ClassVar[tuple[bytes, ...]] = ()  # A file that has none of these is not read.
    joining: ClassVar[Joining] = Joining.SLASH

    def __init__(self, file: RouteFile) -> None:
        self.file = file

    @classmethod
    def wants(cls, source: bytes, path: str) -> bool:
        """Tell whether a file may hold anything for this reader. Every file is asked, so it must be quick."""
        return any(hint in source for hint in cls.hints)

    def read(self) -> None:
        raise NotImplementedError

    def nodes(self, *types: str) -> list[Node]:
        """Return the nodes of these types in source order, the outer before the inner."""
        found = QueryCursor(_query(self.file.parser.language, types)).captures(self.file.root).get("node", [])
        return sorted(found, key=lambda node: (node.start_byte, -node.end_byte))

    def text(self, node: Node | None) -> str:
        return "" if node is None else self.file.source[node.start_byte : node.end_byte].decode(errors="replace")

    def own_name(self, name: Node | None) -> Name | None:
        """Return the name of the symbol that is defined with this node as its name."""
        if name is None or name.start_byte not in self.file.layout.named:
            return None
        symbol = self.file.symbols[self.file.layout.named[name.start_byte]]
        return Name(unnumbered(symbol.qualified), name.end_byte - 1, is_own=True)

    def new_router(self, prefix: Path = (), is_application: bool = False) -> Local:
        """Make a router. Its own prefix applies wherever it is mounted."""
        self.file.router_count += 1
        router = Local(self.file.router_count)
        if prefix:
            self.file.facts.prefixes.append((router, prefix))
        if is_application:
            self.file.facts.applications.append(router)
        return router

    def group(self, parent: Router | None, prefix: Path) -> Local:
        """Make a router that is mounted on another."""
        router = self.new_router()
        self.mount(parent, router, prefix)
        return router

    def mount(self, parent: Router | None, child: Router, prefix: Path = (), overrides: bool = False) -> None:
        self.file.facts.mounts.append(Mount(parent, child, prefix, overrides))

    def publish(self, router: Router, name: Name) -> None:
        """Record that other files reach a router by this name, which is a top-level variable's or a field's."""
        self.file.facts.aliases.append((router, name))

    def add_route(
        self,
        methods: Iterable[str],
        path: Path,
        router: Router | None,
        node: Node,
        handlers: Sequence[Name] = (),
        *,
        last: Node | None = None,
        decorates: Node | None = None,
        is_inline: bool = False,
    ) -> list[Route]:
        """Add a route for each method. It is written from `node` to the end of that or of `last`.

        `decorates` is the name of the definition that the route stands on, which is then its handler. With
        `is_inline` the handler is written within the route, and what that calls is called by the route.
        """
        decorated = NO_SYMBOL if decorates is None else self.file.layout.named.get(decorates.start_byte, NO_SYMBOL)
        served_by = [Handler(name) for name in handlers] if decorated == NO_SYMBOL else [Handler(symbol=decorated)]
        routes = [Route(method, path, router, self.joining, list(served_by)) for method in dict.fromkeys(methods)]
        self.file.written += (Written(route, node, last or node, decorated, is_inline) for route in routes)
        return routes


@functools.cache
def _query(grammar: Language, types: tuple[str, ...]) -> Query:
    known = (kind for kind in types if grammar.id_for_node_kind(kind, True))  # A dialect may lack some.
    return Query(grammar, f"[{' '.join(f'({kind})' for kind in known)}] @node")
