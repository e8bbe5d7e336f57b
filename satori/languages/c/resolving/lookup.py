# mypy: ignore-errors
"""From a name to its declarations: through classes and namespaces, which any number of files add to."""

import re
from collections import defaultdict

from satori.extract.facts import unnumbered
from satori.graph.files import Definition, ParsedFile, Vertex
from satori.graph.resolving.values import GUESSED, Foreign, Function, Generic, Instance, Package, Type, Values, union
from satori.languages.c.resolving.includes import Includes, is_at_home, is_header, odds_at, shared_depth
from satori.languages.c.top_level import CONST, MACRO, STATIC
from satori.legacy.uses import CLASS, END, FUNCTION, MODULE, TYPE, Expression, last_name

# Projects define these for a platform that lacks them, or to watch them. Undeclared, they are the C library's.
LIBRARY_NAME = re.compile(
    r"str(?:[nl]?(?:cpy|cat|dup|len|(?:case)?cmp)|r?chr|str|tok|sep|c?spn|error|to[dlu]+|[fp]time)(?:_r)?|"
    r"mem(?:cpy|move|set|cmp|r?chr|mem)|(?:pthread|inet|epoll|va)_\w+|v?(?:f|sn?|as)?(?:printf|scanf)|[mc]alloc|realloc|free|"
    r"(?:f|fd|p)?(?:open|close|read|write)v?|[fl]?stat|[fl]seek|f?(?:get|put)[cs]|(?:get|set)(?:env|sockopt|locale)|"
    r"get(?:opt|opt_long|line|pid|cwd|timeofday|hostname|(?:addr|name)info)|socket(?:pair)?|send|recv|accept4?|connect|"
    r"bind|listen|select|poll|time|u?sleep|exit|abort|assert|access|unlink|rename|mkdir|mmap|ioctl|fcntl|pipe2?|main|"
    r"is(?:alpha|alnum|x?digit|space|upper|lower|print|atty|nan|inf)|to(?:low|upp)er|offsetof|[hn]to[hn][ls]|"
    r"freeaddrinfo|basename|qsort|S_IS\w+|FD_\w+"
)


class Lookup(Includes):
    def look_up(self, name: str, where: Definition, at: int, space: int) -> Values:
        return self.once(self._look_up, name, where, space)

    def _look_up(self, name: str, where: Definition, space: int) -> Values:
        for context in self.once(self._contexts, where):
            if isinstance(context, str):
                found = self.once(self.in_namespace, context, name, space, where.source)
            else:
                found = self._in_scope(context, name, space)
            if found:
                return found
        return (Foreign(name),)

    def _contexts(self, scope: Definition) -> tuple[Definition | str, ...]:
        """Where a name is looked for, innermost first. A string is the dotted name of a namespace."""
        found: list[Definition | str] = [scope]
        if scope.scope.kind == MODULE:
            found += _prefixes(path_of(scope.vertex) if scope.symbol >= 0 else "")
        for owner in self.owner(scope):
            if isinstance(owner, Type):
                found += self.once(self._contexts, owner.of)
            elif isinstance(owner, Package):
                found += _prefixes(owner.name)
        around = self.once(self._contexts, scope.parent) if scope.parent else ()
        return tuple(dict.fromkeys((*(context for context in found if context not in around), *around)))

    def owner(self, scope: Definition) -> Values:
        """What stands before its name: the `Part` of `void Part::fit()`."""
        return self.once(self._owner, scope) if scope.scope.subject else ()

    def _owner(self, scope: Definition) -> Values:
        written: Expression = scope.scope.subject
        return self.evaluate(written, scope.parent or scope, scope.scope.start, TYPE)

    def _in_scope(self, scope: Definition, name: str, space: int) -> Values:
        if name in scope.scope.generics:
            return (Generic(scope, name),)
        if scope.scope.kind == CLASS:
            if name == scope.scope.name:
                return (Type(scope, tuple((Generic(scope, each),) for each in scope.scope.generics)),)
            return self.find_member(Instance(scope, (), True), name, space) or ()
        # A file's variables and typedefs are found by their symbols. Its `using` declarations have none.
        bindings = scope.scope.names.get(name)
        if bindings and (scope.scope.kind == FUNCTION or bindings[0].symbol < 0):
            return self.bound(scope, name, END - 1, space) or ()
        return self._through_using(scope, name, space) if scope.scope.wildcards else ()

    def _through_using(self, scope: Definition, name: str, space: int) -> Values:
        own = path_of(scope.vertex) if scope.scope.kind == MODULE and scope.symbol >= 0 else ""
        found = [self.once(self.in_namespace, own, name, space, scope.source)] if scope.scope.kind == MODULE else []
        for path in self.once(self._used_namespaces, scope):
            found.append(self.once(self.in_namespace, path, name, space, scope.source))
        return union([values for values in found if GUESSED not in values]) or union(found)

    def _used_namespaces(self, scope: Definition) -> tuple[str, ...]:
        used = (value for written in scope.scope.wildcards for value in self.evaluate(written, scope, 0, TYPE))
        return tuple(value.name for value in used if isinstance(value, Package | Foreign))

    def in_namespace(self, path: str, name: str, space: int, source: ParsedFile) -> Values:
        """Its own file's declarations come first: thousands of files may have a static function of one name."""
        own = [vertex for vertex in self.own_symbols(source, name) if owner_of(vertex) == path]
        found = self.meanings(own, space)
        if found and not any(isinstance(v, Function) and v.of.scope.parameters for v in found):
            return found
        everywhere = self.kept(self.by_owner, name).get(path, [])
        if any(vertex.kind == "module" for vertex in everywhere[:1]):
            return (Package(f"{path}.{name}".lstrip(".")),)
        if found := self.meanings([vertex for vertex in everywhere if self.sees(source, vertex.source)], space):
            return found
        if not path and LIBRARY_NAME.fullmatch(name):
            return ()
        found = self.meanings(self._nearest(everywhere, source), space)
        return (GUESSED, *found) if found else ()

    def _nearest(self, unseen: list[Vertex], source: ParsedFile) -> list[Vertex]:
        """For what no header that is known declares. A macro's body may use what only its users include."""
        ranked = [
            ((is_at_home(other.path, source.path), -other.role, shared_depth(other.folder, source.folder)), vertex)
            for vertex in unseen
            if (other := vertex.source).role <= source.role and vertex.kind != "macro"
            if is_header(other) or ((own := other.definition_of(vertex.symbol)) and _is_linked(own))
        ]
        best = max((rank for rank, _ in ranked), default=None)
        return [vertex for rank, vertex in ranked if rank == best]

    def meanings(self, symbols: list[Vertex], space: int) -> Values:
        """One function for each overload, or else the likeliest type or variable."""
        functions: dict[object, Function] = {}
        others: list[tuple[tuple[bool, int], Vertex]] = []
        for vertex in symbols:
            own = vertex.source.definition_of(vertex.symbol)
            if own and own.scope.kind == FUNCTION:
                if space != TYPE and own.scope.name and not own.scope.flags & MACRO:
                    known = functions.get(key := signature(own))
                    if known is None or own.scope.required < known.of.scope.required:
                        functions[key] = Function(own)
            elif vertex.kind != "macro":
                others.append(
                    (
                        (
                            own is not None and not own.scope.extra,
                            odds_at(vertex.source, own.scope.start) if own else 0,
                        ),
                        vertex,
                    )
                )
        if functions:
            return tuple(functions.values())
        for _, vertex in sorted(others, key=lambda pair: pair[0], reverse=True):
            if found := self._meaning(vertex, space):
                return found
        return ()

    def _meaning(self, vertex: Vertex, space: int) -> Values:
        source = vertex.source
        if own := source.definition_of(vertex.symbol):
            return (Package(path_of(vertex)),) if own.scope.kind == MODULE else (Type(own),)
        parent = source.parent_of(vertex.symbol)
        holder = source.definition_of(parent) if parent >= 0 else source.module
        found = self.bound(holder, vertex.name, END - 1, space) if holder else None
        return found or ((Foreign(path_of(vertex)),) if vertex.kind == "type" else ())

    def own_symbols(self, source: ParsedFile, name: str) -> list[Vertex]:
        return [Vertex(source, symbol) for symbol in self.kept(_symbols_by_name, source).get(name, ())]

    def by_owner(self, name: str) -> dict[str, list[Vertex]]:
        """Every symbol of that name. Macros belong to no one, wherever they are written."""
        found = defaultdict(list)
        for vertex in self.files.symbols_named(name):
            if vertex.source.family == "c":
                found[owner_of(vertex)].append(vertex)
        return dict(found)


def path_of(vertex: Vertex) -> str:
    return unnumbered(vertex.facts.qualified)


def owner_of(vertex: Vertex) -> str:
    kind = vertex.kind
    if kind == "macro" or (kind == "function" and vertex.source.parent_of(vertex.symbol) < 0):
        return "" if kind == "macro" or vertex.source.language == "c" else path_of(vertex)[: -len(vertex.name) - 1]
    return path_of(vertex)[: -len(vertex.name) - 1]


def signature(function: Definition) -> tuple[object, ...]:
    """What tells overloads apart, and is the same however a declaration qualifies its types."""
    scope = function.scope
    return scope.flags & CONST, *(_spelled(parameter) for parameter in scope.parameters)


def _spelled(written: Expression) -> object:
    if not isinstance(written, list):
        return written
    return last_name(written) or tuple(map(_spelled, written))


def _is_linked(definition: Definition) -> bool:
    return definition.scope.kind == FUNCTION and not definition.scope.flags & STATIC


def _prefixes(path: str) -> list[str]:
    parts = path.split(".") if path else []
    return [".".join(parts[:count]) for count in range(len(parts), -1, -1)]


def _symbols_by_name(source: ParsedFile) -> dict[str, list[int]]:
    found = defaultdict(list)
    for symbol in range(source.symbol_count):
        found[source.name_of(symbol)].append(symbol)
    return found
