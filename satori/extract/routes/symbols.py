"""Makes symbols of a file's routes, and rows of their facts.

Routes are put among the other symbols after those have been named, so that no id or digest depends on them.
"""

from array import array
from bisect import bisect_left, bisect_right
from collections import defaultdict
from itertools import accumulate

from msgspec import json, msgpack
from msgspec.structs import replace

from satori.extract.facts import NO_SYMBOL, Layout, Symbol
from satori.extract.outline import MAX_NAME, MAX_SIGNATURE
from satori.extract.reader import Row
from satori.extract.routes.facts import (
    FACTS_KEY,
    Handler,
    Mount,
    Name,
    Path,
    Route,
    RouteFacts,
    Router,
    join_path,
    with_words,
)
from satori.extract.routes.reader import RouteFile, RouteReader, Written
from satori.extract.uses import Use, Uses, use_key

_MAX_LOCAL_MOUNTS = 32


def read_routes(file: RouteFile, readers: list[type[RouteReader]]) -> None:
    """Run the readers, and add the routes that they find to the file's symbols and layout."""
    for reader in readers:
        try:
            reader(file).read()
        except RecursionError:  # An expression that is nested hundreds deep. What was found before it stays.
            continue
        except (AttributeError, LookupError, TypeError, ValueError):
            if not file.root.has_error:  # Else a node may lack the parts that the grammar promises.
                raise
    if file.written:
        _add_symbols(file)


def _add_symbols(file: RouteFile) -> None:
    symbols, layout = file.symbols, file.layout
    name_starts = {symbol: start for start, symbol in layout.named.items()}
    furthest = list(accumulate((name_starts.get(at, 0) for at in range(len(symbols))), max))
    local_paths = _LocalPaths(file.facts)
    order = [(at, 1, at) for at in range(len(symbols))]
    file.written.sort(key=lambda written: written.first.start_byte)
    for written in file.written:
        # A route comes before the handler that it decorates, which so stays the innermost symbol on its lines.
        is_alone = written.decorated == NO_SYMBOL
        before = bisect_left(furthest, written.first.start_byte) if is_alone else written.decorated
        order.append((before, 0, len(symbols)))
        written.route.symbol = len(symbols)
        symbols.append(_symbol(file, written, local_paths.of(written.route)))
    _give_text(file)
    file.facts.routes = [written.route for written in file.written]
    _reorder(file, [at for _, _, at in sorted(order)])


def _symbol(file: RouteFile, written: Written, path: str) -> Symbol:
    name = f"{written.route.method} {path}"[:MAX_NAME]
    line = written.first.start_point[0] + 1
    if written.decorated == NO_SYMBOL:
        start, end = line, written.last.end_point[0] + bool(written.last.end_point[1])
        parent = file.layout.owners[bisect_right(file.layout.bounds, written.first.start_byte)]
    else:
        handler = file.symbols[written.decorated]
        start, end, parent = min(line, handler.start_line), handler.end_line, handler.parent
    served_by = next((_written_name(file, handler) for handler in written.route.handlers), "")
    signature = f"{name} -> {served_by}" if served_by else name
    # Like a prototype, a route whose handler is elsewhere has no body, and it gets no chunk.
    is_prototype = not written.is_inline
    return Symbol(name, name, "route", start, start, line, end, signature[:MAX_SIGNATURE], "", parent, is_prototype)


def _written_name(file: RouteFile, handler: Handler) -> str:
    return handler.name.dotted or handler.name.module if handler.name else file.symbols[handler.symbol].qualified


def _give_text(file: RouteFile) -> None:
    """Make each route the owner of the references in it. Of several in one place, the others lead to the first."""
    owners: dict[tuple[int, int], Route] = {}
    for written in file.written:
        if written.decorated != NO_SYMBOL or written.route.needs:  # One that may not exist must hide nothing.
            continue
        route, span = written.route, (written.first.start_byte, written.last.end_byte)
        owner = owners.setdefault(span, route)
        if owner is route:
            _take_span(file.layout, *span, route.symbol)
        elif written.is_inline:
            route.handlers.append(Handler(symbol=owner.symbol))
            file.symbols[route.symbol].prototype = True


def _take_span(layout: Layout, start: int, end: int, symbol: int) -> None:
    """Give a symbol a stretch of the text, but not the symbols within that."""
    bounds, owners = layout.bounds, layout.owners
    for offset in (start, end):
        at = bisect_left(bounds, offset)
        bounds.insert(at, offset)
        owners.insert(at, owners[at])
    first, last = bisect_right(bounds, start), bisect_left(bounds, end)
    outer = owners[first]
    owners[first : last + 1] = [symbol if owner == outer else owner for owner in owners[first : last + 1]]


def _reorder(file: RouteFile, order: list[int]) -> None:
    moved = {old: new for new, old in enumerate(order)}
    layout = file.layout
    file.symbols[:] = [file.symbols[old] for old in order]
    for symbol in file.symbols:
        symbol.parent = moved.get(symbol.parent, NO_SYMBOL)
    layout.named = {start: moved[symbol] for start, symbol in layout.named.items()}
    layout.owners = [moved.get(owner, NO_SYMBOL) for owner in layout.owners]
    for route in file.facts.routes:
        route.symbol = moved[route.symbol]
        route.handlers = [replace(each, symbol=moved.get(each.symbol, NO_SYMBOL)) for each in route.handlers]


class _LocalPaths:
    """Spells paths with the prefixes that their own file gives them, which is how their ids have them."""

    def __init__(self, facts: RouteFacts) -> None:
        self._own = dict(facts.prefixes)
        self._mounts: dict[Router, list[Mount]] = defaultdict(list)
        for mount in facts.mounts:
            self._mounts[mount.child].append(mount)

    def of(self, route: Route) -> str:
        paths: list[Path] = [route.path]
        router, words = route.router, route.words
        seen: set[Router] = set()
        while router is not None and router not in seen and len(seen) < _MAX_LOCAL_MOUNTS:
            seen.add(router)
            mounts = self._mounts.get(router) or [Mount(None, router)]
            mount = next((each for each in mounts if any(each.prefix)), mounts[0])
            paths += () if mount.overrides else self._own.get(router, ()), mount.prefix
            router, words = mount.parent, words + mount.words
        whole = join_path(["".join(map(_spelt, path)) for path in reversed(paths)], route.joining)
        return with_words(whole, words)


def _spelt(part: str | Name) -> str:
    return part if isinstance(part, str) else part.otherwise or f"{{{part.last}}}"


def add_route_rows(uses: Uses, file: RouteFile, references: list[Row]) -> None:
    """Add a row that holds the file's facts, and one for each handler, by which its callers are found."""
    # A handler may be a callback or a call too. At one offset, the two make one edge.
    passed = {end: fields[1] for _, kind, end, fields in references if kind in (Use.PASS, Use.CALL)}
    rows: list[tuple[str, Use, int, int, tuple[object, ...]]] = []
    rows.append((FACTS_KEY, Use.ROUTES, 0, NO_SYMBOL, (0, 0, json.encode(file.facts).decode())))
    for number, written in enumerate(file.written):
        for position, handler in enumerate(written.route.handlers):
            name = handler.name.last if handler.name else file.symbols[handler.symbol].name
            at = handler.name.at if handler.name else written.first.start_byte
            fields = (0, passed.get(at + 1, at), name, (number, position))
            rows.append((name, Use.HANDLER, at + 1, written.route.symbol, fields))
    names, kinds, ends, owners, all_fields = zip(*rows, strict=True)
    bodies = list(map(msgpack.encode, all_fields))
    uses.keys += array("I", map(use_key, names)).tobytes()
    uses.kinds += bytes(kinds)
    uses.ends += array("i", ends).tobytes()
    uses.owners += array("i", owners).tobytes()
    uses.sizes += array("i", map(len, bodies)).tobytes()
    uses.bodies += b"".join(bodies)
