# mypy: ignore-errors
"""What a module exports, in either module system, and the names that all scripts share."""

from collections.abc import Iterable

from satori.extract.facts import NO_SYMBOL
from satori.graph.files import Definition, ParsedFile, Site, Vertex
from satori.graph.resolving.values import GUESSED, NOT_KNOWN, Foreign, Function, Instance, Mark, Module, Values, union
from satori.languages.javascript.reading.terms import DEFAULT, OWN, SEALED, STATIC, WHOLE, default_key
from satori.languages.javascript.resolving.files import Files
from satori.legacy.resolver import vertex_of
from satori.legacy.uses import CALLEE, END, FUNCTION, IMPORT, TYPE, VALUE

# No script's own function of one of these names is taken for the global.
_BUILT_IN = frozenset((
    "Array", "ArrayBuffer", "BigInt", "Boolean", "Buffer", "Date", "Error", "EventTarget", "Function", "HTMLElement",
    "Iterable", "Iterator", "JSON", "Map", "Math", "Number", "Object", "Promise", "Proxy", "Record", "Reflect",
    "RegExp", "Set", "String", "Symbol", "TypeError", "URL", "Uint8Array", "WeakMap", "WeakSet", "boolean",
    "clearInterval", "clearTimeout", "console", "describe", "document", "expect", "fetch", "it", "number",
    "parseFloat", "parseInt", "process", "require", "setInterval", "setTimeout", "string", "test", "window",
))  # fmt: skip
_MAX_SCRIPTS = 50


class Modules(Files):
    def module_member(self, module: Definition, name: str, space: int) -> Values:
        return self.once(self._export, module, name, space)

    def _export(self, module: Definition, name: str, space: int) -> Values:
        if (own := self.bound(module, OWN + name, END - 1, space)) is not None:
            return own
        if whole := self.bound(module, WHOLE, END - 1, TYPE if space == TYPE else VALUE):
            found = union(self.member(value, name, space) for value in whole)
            has_it = name != "default" or not all(isinstance(value, Foreign | Mark) for value in found)
            return found if has_it else self.whole((Module(module),), space)
        if name == "default":
            return (Module(module),)
        if module.parent is not None and (declared := self.bound(module, name, module.scope.end - 1, space)):
            return declared  # A declared namespace exports all that it has.
        outside: Values = ()
        for value in self._passed_on(module):
            found = self.member(value, name, space)
            if isinstance(value, Foreign) or any(isinstance(each, Foreign) and each.owner for each in found):
                outside = found
            elif found and found != NOT_KNOWN:
                return found
        return outside

    def _passed_on(self, module: Definition) -> Values:
        """The modules of its `export *`."""
        return tuple(
            value for base in module.scope.bases for value in self.evaluate(base, module, module.scope.end - 1, VALUE)
        )

    def whole(self, values: Values, space: int) -> Values:
        """A module that is called or extended stands for its `module.exports`."""
        if not any(isinstance(value, Module) for value in values):
            return values
        return union(self.once(self._whole, v.of, space) if isinstance(v, Module) else (v,) for v in values)

    def _whole(self, module: Definition, space: int) -> Values:
        return self.whole(self.bound(module, WHOLE, END - 1, space) or (), space)

    def unbound(self, name: str, source: ParsedFile, space: int) -> Values:
        if name == "exports":
            return (Module(source.module),)
        if name in _BUILT_IN:
            return (Foreign(name),)
        # A comment may name any type, in sight or not.
        otherwise = NOT_KNOWN if space == TYPE and source.language == "javascript" else (Foreign(name),)
        scripts = self.kept(self._scripts_with, name)
        if len(scripts) > 1:
            scripts = [script for script in scripts if script.folder == source.folder]
        if len(scripts) != 1 or scripts[0] is source or scripts[0].role > source.role:
            return otherwise
        found = self.bound(scripts[0].module, name, END - 1, space)
        return (GUESSED, *found) if found else otherwise

    def _scripts_with(self, name: str) -> list[ParsedFile]:
        sources = dict.fromkeys(vertex.source for vertex in self.files.symbols_named(name)[:_MAX_SCRIPTS])
        scopes = (
            (source, source.module.scope) for source in sources if source.language in ("javascript", "typescript")
        )
        return [source for source, scope in scopes if not scope.flags & SEALED and name in scope.names]

    def names_of(self, symbol: Vertex) -> Iterable[str]:
        names = symbol.source.module.scope.names
        may_be_default = (WHOLE in names or DEFAULT in names) and symbol.source.parent_of(symbol.symbol) == NO_SYMBOL
        return symbol.name, *(self._default_keys(symbol.source) if may_be_default else ())

    def _default_keys(self, source: ParsedFile) -> list[str]:
        return ["default", *map(default_key, self.import_names(source))]

    def alias_names(self, alias: Site) -> Iterable[str]:
        if not alias.arguments:
            return (alias.expression,)
        return self._default_keys(alias.source) if alias.expression in (WHOLE, DEFAULT) else (alias.expression[1:],)

    def alias_values(self, alias: Site) -> Values:
        """The row of a member has the number of its holder for an argument."""
        if not alias.arguments:
            return self.whole(super().alias_values(alias), CALLEE)
        holder = alias.source.definition(alias.arguments[0])
        found = (self.bound(holder, alias.expression, END - 1, space) or () for space in (CALLEE, TYPE))
        return self.whole(tuple(value for values in found for value in values), CALLEE)

    def imported(self, site: Site) -> Iterable[Vertex]:
        for space in (CALLEE, TYPE):
            values = self.evaluate(site.expression, site.where, site.at, space)
            behind = self.whole(values, space) if site.expression[0] == IMPORT else ()
            yield from filter(None, map(vertex_of, (*values, *behind)))

    def exports(self, source: ParsedFile) -> Iterable[tuple[str, Vertex]]:
        for name in dict.fromkeys(self._exported_names(source.module)):
            found = (value for space in (CALLEE, TYPE) for value in self.module_member(source.module, name, space))
            if vertex := next((v for v in map(vertex_of, found) if v and v != Vertex(source)), None):
                yield name, vertex

    def _exported_names(self, module: Definition) -> Iterable[str]:
        holders, seen = [module], {module}
        for holder in holders:
            whole = self.bound(holder, WHOLE, END - 1, VALUE) or ()
            prefix = STATIC if holder.scope.kind == FUNCTION else OWN
            keys = (DEFAULT if key == WHOLE else key for key in holder.scope.names if key.startswith(prefix))
            yield from (key[1:] for key in keys if key != DEFAULT or holder is module)
            for value in (*whole, *self._passed_on(holder)):
                if isinstance(value, Module | Instance | Function) and value.of not in seen:
                    seen.add(value.of)
                    holders.append(value.of)
