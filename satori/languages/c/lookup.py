"""Finds the declarations of a name in classes and in namespaces, which any number of files add to."""

from satori.extract.expressions import Member
from satori.extract.uses import CLASS, FUNCTION, MODULE, TYPE, VALUE
from satori.graph.files import Definition, ParsedFile, Vertex
from satori.graph.resolving import names
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.project import upwards
from satori.graph.resolving.values import (
    GUESSED,
    Foreign,
    Function,
    Generic,
    Instance,
    Package,
    Type,
    Values,
    own_generics,
    union,
)
from satori.languages.c.project import CProject, is_header, odds_at, suits_platform
from satori.languages.c.symbols import LIBRARY_NAME, dotted_name, owner_of, signature
from satori.languages.c.terms import MACRO, STATIC, specialized_for


class Lookup:
    """A namespace is known by its dotted name, and its value is the `Package` of that name."""

    def __init__(self, engine: Engine, project: CProject) -> None:
        self._engine = engine
        self._project = project

    def bare_name(self, name: str, where: Definition, space: int) -> Values:
        """Return what a name means in a scope. Call it through `engine.once`."""
        once = self._engine.once
        for context in once(self._contexts, where):
            if isinstance(context, str):
                found = once(self._in_namespace, context, name, space, where.source)
            else:
                found = self._in_scope(context, name, space)
            if found:
                return found
        return (Foreign(name),)

    def member(self, engine: Engine, node: Member, where: Definition, at: int, space: int) -> Values:
        """Evaluate `owner.name`. What a namespace holds depends on what the asking file includes."""
        found = []
        for owner in engine.evaluate(node.owner, where, at, TYPE if space == TYPE else VALUE):
            if isinstance(owner, Package):
                found.append(self.in_namespace(owner.name, node.name, space, where.source) or (Foreign(node.name),))
            else:
                found.append(engine.policy.member(owner, node.name, space))
        return union(found)

    def own_member(self, of: Definition, name: str, space: int) -> Values | None:
        """Return what a class itself declares under a name, with every overload."""
        values = [value for bound in names.every_binding(self._engine, of, name, space) for value in bound]
        if values and not (space == TYPE and isinstance(values[0], Function)):
            this = Instance(of, is_self=True)
            return tuple(Function(value.of, this) if isinstance(value, Function) else value for value in values)
        # It may be an enum, or a class that is defined outside its owner.
        named = self._project.symbols_by_owner(name).get(dotted_name(of.vertex), ()) if of.symbol >= 0 else ()
        return self._meanings([vertex for vertex in named if vertex.kind in ("class", "type")], TYPE) or None

    def qualifier(self, scope: Definition) -> Values:
        """Return what stands before a definition's name: the `Part` of `void Part::fit()`."""
        return self._engine.once(self._qualifier, scope) if scope.scope.subject else ()

    def _qualifier(self, scope: Definition) -> Values:
        return self._engine.evaluate(scope.scope.subject, scope.parent or scope, scope.scope.start, TYPE)

    def qualifying_class(self, scope: Definition) -> Definition | None:
        for owner in self.qualifier(scope):
            if isinstance(owner, Type):
                return owner.of
        return None

    def class_of(self, function: Definition) -> Definition | None:
        """Return the class of a method, whether it is defined inside that class or outside."""
        if function.scope.subject:
            return self.qualifying_class(function)
        return function.parent if function.vertex.kind == "method" else None

    def _contexts(self, scope: Definition) -> tuple[Definition | str, ...]:
        """Return the scopes and namespaces in which a name is looked for, innermost first."""
        once = self._engine.once
        found: list[Definition | str] = [scope]
        if scope.scope.kind == MODULE:
            found += upwards(_namespace_name(scope), ".")
        for owner in self.qualifier(scope):
            if isinstance(owner, Type):
                found += once(self._contexts, owner.of)
            elif isinstance(owner, Package):
                found += upwards(owner.name, ".")
        around = once(self._contexts, scope.parent) if scope.parent else ()
        own = [context for context in found if context not in around]
        return tuple(dict.fromkeys((*own, *around)))

    def _in_scope(self, scope: Definition, name: str, space: int) -> Values:
        facts = scope.scope
        if name in facts.generics:
            return (Generic(scope, name),)
        if facts.kind == CLASS:
            if name == facts.name:
                return (Type(scope, own_generics(scope)),)
            return self._engine.policy.find_member(Instance(scope, (), True), name, space) or ()
        # A file's variables and typedefs are found by their symbols. Its `using` declarations have none.
        bindings = facts.names.get(name)
        if bindings and (facts.kind == FUNCTION or bindings[0].symbol < 0):
            return names.bound(self._engine, scope, name, names.ANYWHERE, space) or ()
        return self._through_using(scope, name, space) if facts.wildcards else ()

    def _through_using(self, scope: Definition, name: str, space: int) -> Values:
        """Look in the namespaces that a scope uses, and in its own. A guess counts only if there is nothing else."""
        own = [_namespace_name(scope)] if scope.scope.kind == MODULE else []
        found = [self.in_namespace(path, name, space, scope.source) for path in own]
        for path in self._engine.once(self._used_namespaces, scope):
            found.append(self.in_namespace(path, name, space, scope.source))
        return union([values for values in found if GUESSED not in values]) or union(found)

    def _used_namespaces(self, scope: Definition) -> tuple[str, ...]:
        used = (value for written in scope.scope.wildcards for value in self._engine.evaluate(written, scope, 0, TYPE))
        return tuple(value.name for value in used if isinstance(value, Package | Foreign))

    def in_namespace(self, path: str, name: str, space: int, source: ParsedFile) -> Values:
        """Return what a namespace holds under a name, as one file sees it."""
        return self._engine.once(self._in_namespace, path, name, space, source)

    def _in_namespace(self, path: str, name: str, space: int, source: ParsedFile) -> Values:
        project = self._project
        # The file's own declarations come first, since thousands of files may have a static function of one name.
        own = [vertex for vertex in project.own_symbols(source, name) if owner_of(vertex) == path]
        found = self._meanings(own, space)
        if found and not any(isinstance(value, Function) and value.of.scope.parameters for value in found):
            return found
        everywhere = project.symbols_by_owner(name).get(path)
        if not everywhere:
            return ()
        if everywhere[0].kind == "module":
            return (Package(f"{path}.{name}".lstrip(".")),)
        if found := self._meanings([vertex for vertex in everywhere if project.sees(source, vertex.source)], space):
            return found
        if not path and LIBRARY_NAME.fullmatch(name):
            return ()
        found = self._meanings(_nearest(project, everywhere, source), space)
        return (GUESSED, *found) if found else ()

    def _meanings(self, symbols: list[Vertex], space: int) -> Values:
        """Return one function for each overload among symbols, or else the likeliest type or variable."""
        functions: dict[object, Function] = {}
        others = []
        for vertex in symbols:
            own = vertex.definition
            if own and own.scope.kind == FUNCTION:
                if space != TYPE and own.scope.name and not own.scope.flags & MACRO:
                    key = signature(own)
                    if key not in functions or own.scope.required < functions[key].of.scope.required:
                        functions[key] = Function(own)
            elif vertex.kind != "macro":
                others.append(vertex)
        if functions:
            return tuple(functions.values())
        if len(others) > 1:
            others.sort(key=_precedence, reverse=True)
        for vertex in others:
            if found := self._type_or_variable(vertex, space):
                return found
        return ()

    def _type_or_variable(self, vertex: Vertex, space: int) -> Values:
        if own := vertex.definition:
            return (Package(dotted_name(vertex)),) if own.scope.kind == MODULE else (Type(own),)
        source = vertex.source
        parent = source.parent_of(vertex.symbol)
        holder = source.definition_of(parent) if parent >= 0 else source.module
        if holder and (found := names.bound(self._engine, holder, vertex.name, names.ANYWHERE, space)):
            return found
        return (Foreign(dotted_name(vertex)),) if vertex.kind == "type" else ()


def _namespace_name(scope: Definition) -> str:
    return dotted_name(scope.vertex) if scope.symbol >= 0 else ""


def _precedence(vertex: Vertex) -> tuple[bool, int]:
    """Rank a type's definition above its specializations and its mere declarations, and then by its odds."""
    own = vertex.definition
    return (not specialized_for(own.scope), odds_at(vertex.source, own.scope.start)) if own else (False, 0)


def _nearest(project: CProject, unseen: list[Vertex], source: ParsedFile) -> list[Vertex]:
    """Guess among symbols that no known header declares. A macro's body may use what only its users include."""
    ranks = {}
    for vertex in unseen:
        other = vertex.source
        if other.role <= source.role and vertex.kind != "macro" and (is_header(other) or _is_linked(vertex)):
            nearness = project.nearness(other.folder, source.folder)
            ranks[vertex] = suits_platform(other.local_path, source.local_path), -other.role, nearness
    best = max(ranks.values(), default=None)
    return [vertex for vertex, rank in ranks.items() if rank == best]


def _is_linked(vertex: Vertex) -> bool:
    own = vertex.definition
    return own is not None and own.scope.kind == FUNCTION and not own.scope.flags & STATIC
