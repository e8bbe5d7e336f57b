"""Says how well an argument suits a parameter in C++, and chooses among overloads by that."""

from satori.extract.uses import CALLEE
from satori.graph.files import Definition, Site
from satori.graph.resolving import members, overloads
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.overloads import NEVER
from satori.graph.resolving.values import Foreign, Function, Generic, Instance, Value, Values, first_value
from satori.languages.c.library import POINTER
from satori.languages.c.terms import CONST, CONSTRUCTOR, EXPLICIT

# The fits of a call's arguments are added up, so the steps between these matter as well as their order.
_POSSIBLE = 1
_CONVERTED = 2
_DEDUCED = 3  # The parameter's type is a template parameter.
_DERIVED = 4
_SAME = 5

_NUMBERS = frozenset(("int", "char", "bool", "float"))
_WELL_KNOWN = _NUMBERS | {POINTER, "string"}  # Every conversion among these is listed here.
_VA_LIST = Foreign("va_list")
_VOID = Foreign("void")


def choose(engine: Engine, functions: list[Function], site: Site) -> list[Function]:
    """Return the overloads that a call may mean. Where they differ in `const`, a const method calls the const one."""
    chosen = overloads.choose(engine, functions, site)
    wanted = site.where.scope.flags & CONST
    return [function for function in chosen if function.of.scope.flags & CONST == wanted] or chosen


def constructors(engine: Engine, of: Definition) -> list[Function]:
    return [value for value in engine.policy.own_member(of, CONSTRUCTOR, CALLEE) or () if isinstance(value, Function)]


def fit(engine: Engine, argument: Values, parameter: Values, may_construct: bool) -> int:
    """Say how well an argument suits a parameter. With `may_construct`, a constructor may convert it."""
    have, want = first_value(argument), first_value(parameter)
    if want == _VA_LIST:  # Else it would win over the `...` overload beside it.
        return _SAME if have == want else NEVER
    if have is None or want is None or isinstance(have, Generic):
        return _POSSIBLE
    if isinstance(want, Generic):
        return _DEDUCED
    if isinstance(want, Instance):
        if isinstance(have, Instance) and members.is_subtype(engine, have.of, want.of):
            return _SAME if have.of is want.of else _DERIVED
        return _through_constructor(engine, have, want.of) if may_construct else NEVER
    if isinstance(have, Foreign) and isinstance(want, Foreign):
        return _library_fit(engine, have, want)
    return NEVER if isinstance(have, Instance) else _POSSIBLE


def _library_fit(engine: Engine, have: Foreign, want: Foreign) -> int:
    if have.name == want.name == POINTER:
        pointed = fit(engine, have.arguments[0], want.arguments[0], may_construct=False)
        return _POSSIBLE if pointed == NEVER and _VOID in want.arguments[0] else pointed
    if have.name == want.name:
        return _SAME
    if have.name.endswith("stream") and want.name.endswith("stream"):
        return _DERIVED
    both = {have.name, want.name}
    if both <= _NUMBERS or (have.name == POINTER and want.name == "string"):
        return _CONVERTED
    return NEVER if both <= _WELL_KNOWN else _POSSIBLE


def _through_constructor(engine: Engine, have: Value, to: Definition) -> int:
    best = NEVER
    for constructor in constructors(engine, to):
        if overloads.takes(constructor, 1) and not constructor.of.scope.flags & EXPLICIT:
            best = max(best, fit(engine, (have,), overloads.parameter(engine, constructor, 0), may_construct=False))
    return min(best, _CONVERTED)
