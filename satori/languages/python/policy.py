"""Python's rules for scopes, modules, classes and calls."""

import re
from collections.abc import Iterable, Sequence

from satori.extract.expressions import NOTHING, SPREAD, Expression, Import, InstanceOf, Member, last_name
from satori.extract.uses import CALLEE, CLASS, FUNCTION, TYPE, VALUE, Use
from satori.graph.edges import Confidence
from satori.graph.files import Definition, ParsedFile, Site, Vertex
from satori.graph.resolving import calls, evaluation, members, names, targets, writes
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.evaluation import Evaluator
from satori.graph.resolving.members import Owner
from satori.graph.resolving.policy import Policy
from satori.graph.resolving.targets import Resolution, Target
from satori.graph.resolving.values import (
    EXTERNAL,
    GUESSED,
    INDIRECT,
    NOT_KNOWN,
    Foreign,
    Function,
    Generic,
    Instance,
    Module,
    Package,
    Slot,
    Super,
    Type,
    Value,
    Values,
    is_known,
    mentions_generic,
    union,
)
from satori.languages.python import celery, library, short_cuts
from satori.languages.python.django import hooks, models, querysets
from satori.languages.python.django.classes import Kind, kind_of
from satori.languages.python.evaluation import EVALUATORS
from satori.languages.python.project import PythonProject, is_package
from satori.languages.python.terms import ATTRIBUTE, CONTEXT_MANAGER, ON_CLASS, REBOUND, STATIC, TASK

_EMPTY_BASES = frozenset(("object", "ABC", "Generic", "Protocol"))
_TYPE_TESTS = frozenset(("isinstance", "issubclass"))
_TESTED = re.compile(rb"\([\w.]++,\s*+\(?[\w\s.,]*+")
_ALL = re.compile(rb"^__all__[^=\n]*=\s*[(\[]([^])]*)[])][ \t\r]*$", re.MULTILINE)


class PythonPolicy(Policy):
    project_model = PythonProject
    project: PythonProject
    constructor_name = "__init__"
    awaitables = frozenset(("Awaitable", "Coroutine", "Future", "Task"))

    def __init__(self, engine: Engine) -> None:
        super().__init__(engine)
        self._resolutions: dict[object, Resolution] = {}

    # Scopes

    def look_up(self, name: str, where: Definition, at: int, space: int) -> Values:
        if name == "Self" and space == TYPE:
            return self.self_type(where)
        found = None if space == TYPE else short_cuts.plain_name(self.engine, name, where, at, space)
        return names.look_up(self.engine, name, where, at, space) if found is None else found

    def in_scope(self, scope: Definition, name: str, at: int, space: int, late: bool = True) -> Values | None:
        found = names.in_scope(self.engine, scope, name, at, space, late)
        if found is None and not late and (scope.scope.kind == FUNCTION or space != CALLEE):
            # It may be bound further down a loop, or be a forward reference.
            return names.bound(self.engine, scope, name, at, space)
        if found is not None and scope.scope.flags & REBOUND:
            # A function that assigns it through `global` or `nonlocal` may have run at any time.
            bindings = enumerate(scope.scope.names.get(name, ()))
            inner = [position for position, each in bindings if each.scope >= 0 and (late or each.at < at)]
            return union((found, *(names.binding(self.engine, scope, name, position, space) for position in inner)))
        return found

    def in_type(self, scope: Definition, name: str, at: int, space: int, directly: bool) -> Values | None:
        """Let a class's body see its names, but not its methods."""
        return names.bound(self.engine, scope, name, at, space, late=False) if directly else None

    def binding_value(self, scope: Definition, name: str, position: int, space: int) -> Values:
        if scope.scope.kind != CLASS and scope.scope.names[name][position].value == NOTHING:
            return ()  # A constant that is None, as after an import that failed, is not what is called.
        found = names.binding_value(self.engine, scope, name, position, space)
        if space == CALLEE and scope.parent is None:
            return writes.with_writes(self.engine, Module(scope), name, found)
        return found

    # Imports

    def module_member(self, module: Definition, name: str, space: int) -> Values:
        found = self.in_scope(module, name, names.ANYWHERE, space) or ()
        if not is_known(found) and is_package(module.source):
            return self.project.submodule(module.source.folder, name) or found
        return found

    def package_member(self, package: Package, name: str, space: int) -> Values:
        project = self.engine.family.engine("python", self.project.top_of(package)).policy.project
        assert isinstance(project, PythonProject)
        return project.member_of(package, name)

    def exports(self, source: ParsedFile) -> Iterable[tuple[str, Vertex]]:
        """Add what a package imports with `*` to its own names."""
        found: dict[str, Vertex] = {}
        waiting = [source]
        for each in waiting:
            for name, vertex in targets.exports(self.engine, each):
                found.setdefault(name, vertex)
            if not is_package(each):
                continue
            for written in reversed(each.module.scope.wildcards):
                for module in self.engine.evaluate(written, each.module, 0, VALUE):
                    if isinstance(module, Module) and module.of.source not in waiting:
                        waiting.append(module.of.source)
        return found.items()

    def is_exported(self, source: ParsedFile, name: str) -> bool:
        """Go by `__all__`. Without one, leave out private names, and what a plain module only imports."""
        if listed := self.engine.kept(_listed_names, source):
            return name in listed
        value = source.module.scope.names[name][-1].value
        while isinstance(value, Member):
            value = value.owner
        return not name.startswith("_") and (not isinstance(value, Import) or is_package(source))

    # Members

    def member(self, owner: Value, name: str, space: int) -> Values:
        if type(owner) is Instance and name == "__class__":
            return evaluation.computed((Type(owner.of, owner.arguments, True),), space)
        if type(owner) is Instance or type(owner) is Type:  # Many places read the same, as in `self.client.get`.
            return self.engine.once(members.member, self.engine, owner, name, space)
        if type(owner) is Function and not name.startswith("__"):  # A decorator has made something else of it.
            return celery.member(owner, name) if owner.of.scope.flags & TASK else NOT_KNOWN
        if type(owner) is Generic and owner.name == querysets.MODEL:
            return union(self.member(each, name, space) for each in querysets.settled(self.engine, (owner,)))
        return members.member(self.engine, owner, name, space)

    def find_member(self, owner: Owner, name: str, space: int) -> Values | None:
        found = members.find_member(self.engine, owner, name, space)
        if found is None or isinstance(owner, Super):
            return found
        if space == CALLEE:
            return writes.with_writes(self.engine, owner, name, found)
        if isinstance(owner, Type) and kind_of(self.engine, owner.of) is Kind.MODEL:
            return models.with_model(self.engine, owner, found)
        return found

    def missing_member(self, owner: Owner, name: str, space: int) -> Values:
        found = hooks.missing_member(self.engine, owner, name, space)
        return found or members.missing_member(self.engine, owner, name, space)

    def foreign_member(self, owner: Foreign, name: str, space: int) -> Values:
        return hooks.foreign_member(self.engine, owner, name, space) or (Foreign(name, (), owner),)

    def inherited_member(self, of: Definition, name: str, space: int, only_bases: bool) -> Values:
        """Let an attribute that is set to something unknown keep the type that a base gives it."""
        found = members.nearest_member(self.engine, of, name, space, only_bases)
        if not found or is_known(found) or any(isinstance(value, Slot) for value in found):
            return found
        for above in members.ancestors(self.engine, of):
            if isinstance(above, Type) and is_known(typed := self.own_member(above.of, name, space) or ()):
                return union((typed, found))
        return found

    def own_member(self, of: Definition, name: str, space: int) -> Values | None:
        """Combine what the class's body declares with what its methods assign to `self`."""
        declared = names.bound(self.engine, of, name, names.ANYWHERE, space)
        assigned = names.bound(self.engine, of, ATTRIBUTE + name, names.ANYWHERE, space)
        if declared is None or assigned is None:
            return assigned if declared is None else declared
        is_firm = any(isinstance(value, Instance | Function) for value in declared)
        return declared if is_firm else union((declared, assigned))

    def bases(self, of: Definition) -> Values:
        found = members.bases(self.engine, of)
        return tuple(base for base in found if not (isinstance(base, Foreign) and base.name in _EMPTY_BASES))

    # Expressions and types. For an instance, its special methods decide.

    def evaluators(self) -> dict[type, Evaluator]:
        return evaluation.EVALUATORS | EVALUATORS

    def instance(self, of_type: Value) -> Values:
        return library.instance(of_type) if isinstance(of_type, Foreign) else super().instance(of_type)

    def apply(self, generic: Value, arguments: tuple[Values, ...]) -> Values:
        if isinstance(generic, Foreign) and arguments:
            return library.apply(generic, arguments)
        return super().apply(generic, arguments)

    def element(self, value: Value) -> Values:
        if not isinstance(value, Instance):
            return (value,) if value is GUESSED else super().element(value)
        if row := hooks.row(self.engine, value):
            return row
        found = []
        for iterator in library.special(self.engine, value, "__iter__", "__aiter__") or self._as_container(value):
            if isinstance(iterator, Instance):
                found.append(library.special(self.engine, iterator, "__next__", "__anext__"))
            else:
                found.append(super().element(iterator))
        return union(found) or NOT_KNOWN

    def item(self, value: Value) -> Values:
        if not isinstance(value, Instance):
            return super().item(value)
        own = hooks.row(self.engine, value) or library.special(self.engine, value, "__getitem__")
        return own or union(map(super().item, self._as_container(value))) or NOT_KNOWN

    def awaited(self, value: Value) -> Values:
        if generators := library.special(self.engine, value, "__await__"):
            return union(map(super().item, generators))
        return super().awaited(value)

    def _as_container(self, value: Instance) -> Values:
        """Return the `list[Item]` or the like that an instance's class inherits from."""
        arguments = self.arguments_as(value, Foreign())
        return (Foreign("list", arguments),) if arguments else ()

    # Calls

    def callees(self, site: Site) -> Values:
        """Choose no overload, since the last definition of a name is the one that runs."""
        return short_cuts.plain_callees(self.engine, site) or calls.named(self.engine, site)

    def arguments_for(self, function: Definition, site: Site) -> Sequence[Expression] | None:
        """Leave out the `self` of `Base.method(self, …)`."""
        arguments = site.arguments
        if not arguments or arguments[0] == SPREAD or function.scope.flags & (STATIC | ON_CLASS):
            return arguments
        methods = (callee for callee in calls.callees(self.engine, site) if isinstance(callee, Function))
        return arguments[1:] if any(isinstance(method.receiver, Type) for method in methods) else arguments

    def hands_on(self, site: Site) -> bool:
        """Tell `isinstance(x, A)` and `isinstance(x, (A, B))` from other uses of a class."""
        tests = (call for name in _TYPE_TESTS for call in site.source.sites_named(name, Use.CALL))
        before = max((call.at for call in tests if call.at < site.at), default=None)
        return before is None or not _TESTED.fullmatch(site.source.text, before + 1, site.at + 1)

    def call(self, callee: Value, site: Site) -> Values:
        if type(callee) is Super:
            return (callee,)
        if type(callee) is Instance:
            return library.special(self.engine, callee, "__call__") or NOT_KNOWN
        if type(callee) is not Function:
            return calls.call(self.engine, callee, site)
        if callee.receiver is celery.QUEUE:
            return EXTERNAL
        found = hooks.call(self.engine, callee, site) or calls.call(self.engine, callee, site)
        return querysets.filled_in(self.engine, callee, found) if mentions_generic(found) else found

    def results(self, of: Definition) -> Values:
        declared = of.scope.returns
        if isinstance(declared, InstanceOf) and last_name(declared.type) == "Self":
            return evaluation.instances(self.engine, self.self_type(of))
        found = calls.results(self.engine, of)
        if of.scope.flags & CONTEXT_MANAGER:
            return (Foreign("ContextManager", (evaluation.taken_out(found, self.element),)),)
        return found

    def foreign_result(self, callee: Foreign, site: Site) -> Values:
        return hooks.call(self.engine, callee, site) or library.result(self.engine, callee, site)

    # Edges

    def resolve(self, site: Site) -> Resolution:
        """Weigh the same member only once, since a much-used method is called in thousands of places."""
        values = short_cuts.plain_callees(self.engine, site) or calls.callees(self.engine, site)
        if type(site.expression) is not Member:  # For a bare name, the place matters too.
            return self._weighed(values, site)
        key = values, site.kind, self.engine.memo.hops
        found = self._resolutions.get(key)
        if found is None:
            found = self._resolutions[key] = self._weighed(values, site)
        if found.targets and writes.is_patched(self.engine, site) and Vertex(site.source).is_test:
            return Resolution(tuple(targets.at_most(found.targets, Confidence.LIKELY)))
        return found

    def _weighed(self, values: Values, site: Site) -> Resolution:
        if INDIRECT in values:
            if site.kind == Use.PASS:  # It is a property's value that is handed on.
                return Resolution()
            slots = [value for value in values if isinstance(value, Slot)]
            if slots == [values[0]] and slots[0].vertex.kind == "constant":  # However little is known of its value.
                return Resolution((Target(slots[0].vertex, Confidence.EXACT),))
        return targets.weighed(self.engine, values, site)

    def names_of(self, symbol: Vertex) -> Iterable[str]:
        own = symbol.definition
        return (symbol.name, *celery.keys_of(own)) if own and own.scope.flags & TASK else (symbol.name,)

    def alias_values(self, alias: Site) -> Values:
        name = last_name(alias.expression)
        attribute = names.bound(self.engine, alias.where, ATTRIBUTE + name, names.ANYWHERE, CALLEE) or ()
        return *targets.alias_values(self.engine, alias), *attribute, *writes.alias_values(self.engine, alias)


def _listed_names(source: ParsedFile) -> frozenset[str]:
    """Return the names in `__all__`, if it is written out once."""
    found = _ALL.findall(source.text) if "__all__" in source.module.scope.names else []
    is_plain = len(found) == 1 == source.text.count(b"__all__")
    return frozenset(re.findall(r"[\"'](\w+)[\"']", found[0].decode())) if is_plain else frozenset()
