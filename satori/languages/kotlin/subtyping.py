"""Relates types to each other.

Several types among the values of one expression all hold at once, as after a smart cast. Branches are joined into
their common supertype.
"""

from collections.abc import Iterable

from satori.extract.expressions import FUNCTION_TYPE, Defined
from satori.extract.uses import TYPE
from satori.graph.files import Definition
from satori.graph.resolving import members
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.overloads import CONVERTED, NEVER, SAME, UNLIKELY, UNTOLD
from satori.graph.resolving.values import (
    GUESSED,
    NOT_KNOWN,
    Foreign,
    Function,
    Generic,
    Instance,
    Known,
    Slot,
    Super,
    Type,
    Value,
    Values,
    first_value,
    given,
    is_known,
    own_generics,
    substitute,
)
from satori.languages.java.hierarchy import SOME_FOREIGN, Class, same_class
from satori.languages.java.platform import BOXES, OBJECT, UNBOXED
from satori.languages.java.terms import ARRAY, NULL
from satori.languages.kotlin import library
from satori.languages.kotlin.terms import COMPANION, WITH_RECEIVER
from satori.languages.kotlin.terms import OBJECT as SINGLETON

REFERENCE = "::"  # The type of a callable reference. Its one argument is its result.
FUNCTION_TYPES = (FUNCTION_TYPE, WITH_RECEIVER, REFERENCE)
NO_VALUE = (Foreign(NULL), Foreign("Nothing"))  # These are of every type.

_FINAL = frozenset((*BOXES, *FUNCTION_TYPES, ARRAY, "String", "Class", "void", "Pair", "KClass", "Result"))
_FROM_INT = ("long", "short", "byte")  # An integer literal takes any of these types.
_MAX_BOUNDS = 4  # In a row: `A : B, B : C`.


def classes_of(engine: Engine, values: Values, depth: int = 0) -> list[Class]:
    """Return the classes that a value is of. A type parameter counts as its bounds, and a name as its object."""
    found: list[Class] = []
    for value in values:
        if type(value) is Instance:
            found.append(value)
        elif type(value) is Foreign:
            found.append(_foreign_class(value))
        elif type(value) is Generic and depth < _MAX_BOUNDS:
            is_bounded = value.of.scope.generics.get(value.name)
            found += classes_of(engine, members.bounds(engine, value), depth + 1) if is_bounded else [OBJECT]
        elif type(value) is Type and (single := singleton(value.of)):
            found.append(Instance(single))
        elif type(value) is Super:
            found.append(Instance(value.of, own_generics(value.of)))
        elif type(value) is Function:
            found.append(Foreign(REFERENCE))
    return found


def _foreign_class(value: Foreign) -> Foreign:
    """Spell a library's class in one way: a box as its primitive, and `Function1<A, R>` as a function type."""
    if value.owner:
        return SOME_FOREIGN
    if value.name in UNBOXED:
        return Foreign(UNBOXED[value.name])
    if value.arguments and value.name == f"Function{len(value.arguments) - 1}":
        return Foreign(FUNCTION_TYPE, (value.arguments[-1], *value.arguments[:-1]))
    return value


def singleton(of: Definition) -> Definition | None:
    """Return the object for which a type's name stands: itself or its companion."""
    if of.source.language != "kotlin":
        return None
    if of.scope.flags & SINGLETON:
        return of
    values = (binding.value for binding in of.scope.names.get(COMPANION, ()))
    return next((of.source.definition(value.scope) for value in values if type(value) is Defined), None)


def supertypes(engine: Engine, value: Class) -> tuple[Class, ...]:
    """Return a value as each class that it is, with the type arguments. Its own comes first, and Any last."""
    return engine.once(_supertypes, engine, value) or (value, OBJECT)


def _supertypes(engine: Engine, value: Class) -> tuple[Class, ...]:
    above: Values = ()
    known: Known = {}
    if isinstance(value, Instance):
        above, known = members.ancestors(engine, value.of), given(value.of, value.arguments)
    elif listed := listed_type(value):
        above = members.bases(engine, listed)
        known = dict.fromkeys((Generic(listed, name) for name in listed.scope.generics), NOT_KNOWN)
        known |= given(listed, value.arguments)
    elif value.name.endswith(("Exception", "Error")):
        above = (Foreign("Throwable" if value.name.endswith("Error") else "Exception"),)
    seen = [each for base in above for each in substitute(engine.policy.instance(base), known)]
    line = [value, *(each for each in seen if isinstance(each, Instance))]
    for each in classes_of(engine, tuple(each for each in seen if isinstance(each, Foreign))):
        line += supertypes(engine, each)[:-1]
    return (*(each for each in line if each != OBJECT), OBJECT)


def listed_type(value: Foreign) -> Definition | None:
    return next(iter(library.declared(BOXES.get(value.name, value.name), TYPE)), None)


def seen_as(engine: Engine, value: Class, other: Class) -> Class | None:
    """Return a value as one of the other's class, with the type arguments that it gives that. None if it is not one."""
    return next((above for above in supertypes(engine, value) if same_class(above, other)), None)


def is_opaque(engine: Engine, value: Class) -> bool:
    """Tell whether a value is of a class from outside whose bases and members are not known."""
    foreign = (each for each in supertypes(engine, value) if isinstance(each, Foreign))
    return any(each.name not in _FINAL and not listed_type(each) for each in foreign)


def fit(engine: Engine, argument: Values, parameter: Values, depth: int = 0) -> int:
    """Say how well a value suits a type. UNLIKELY means that it would take a base that is not listed."""
    wanted = classes_of(engine, parameter)
    if wanted == [OBJECT] or first_value(parameter) in argument:
        return SAME
    have = classes_of(engine, argument)
    if not have or not wanted:
        return UNTOLD
    return min(max(_class_fit(engine, each, want, depth) for each in have) for want in wanted)


def _class_fit(engine: Engine, have: Class, want: Class, depth: int) -> int:
    if have in NO_VALUE:
        return SAME
    if seen := seen_as(engine, have, want):
        pairs = zip(seen.arguments, want.arguments, strict=False) if depth < 2 else ()
        is_function = isinstance(want, Foreign) and want.name in FUNCTION_TYPES
        if is_function and len(seen.arguments) != len(want.arguments):
            return NEVER
        return SAME if is_function else min((_argument_fit(engine, *pair, depth + 1) for pair in pairs), default=SAME)
    if isinstance(want, Instance):  # A repository may have its own copy of a library's type.
        return UNLIKELY if isinstance(have, Foreign) and have.name == want.of.scope.name not in _FINAL else NEVER
    if want == SOME_FOREIGN or have == SOME_FOREIGN:
        return UNTOLD
    if isinstance(have, Foreign) and have.name in FUNCTION_TYPES and want.name in FUNCTION_TYPES:
        return SAME if have.name == REFERENCE or len(have.arguments) == len(want.arguments) else NEVER
    if have == Foreign("int") and want.name in _FROM_INT and not depth:
        return CONVERTED
    line = [each for each in supertypes(engine, have)[:-1] if isinstance(each, Foreign)]
    if want.name in FUNCTION_TYPES:
        return SAME if any(each.name in FUNCTION_TYPES for each in line) else UNLIKELY * is_opaque(engine, have)
    if want.name in _FINAL or not line or line[0].name in _FINAL:
        return NEVER
    if any(each.name.endswith(want.name) and not listed_type(each) for each in line):
        return UNTOLD  # By custom a type is named for its base, as `AppCompatActivity` is.
    is_narrower = seen_as(engine, want, have)  # The listed result of a library's function may be too wide.
    return UNLIKELY if is_narrower or is_opaque(engine, have) or not listed_type(want) else NEVER


def _argument_fit(engine: Engine, have: Values, want: Values, depth: int) -> int:
    """Compare two type arguments. Variance is not recorded, so a supertype fits too, though less well."""
    if fit(engine, have, want, depth) != NEVER:
        return SAME
    return NEVER if fit(engine, want, have, depth) == NEVER else CONVERTED


def common(engine: Engine, options: Iterable[Values]) -> Values:
    """Return a value of the nearest type that all of several values have."""
    listed = [values for values in options if values and first_value(values) not in NO_VALUE]
    known = [values for values in listed if is_known(values)]
    if not known:
        return NOT_KNOWN if listed else NO_VALUE[:1]
    marks = (GUESSED,) if len(known) < len(listed) or any(GUESSED in values for values in known) else ()
    if all(values == known[0] for values in known):
        return tuple(dict.fromkeys((*known[0], *marks)))
    lines = [[above for each in classes_of(engine, values) for above in supertypes(engine, each)] for values in known]
    shared: list[Class] = []
    for candidate in lines[0]:
        in_each = [next((each for each in line if same_class(each, candidate)), None) for line in lines]
        if all(in_each) and not any(seen_as(engine, nearer, candidate) for nearer in shared):
            shared.append(max(filter(None, in_each), key=lambda each: sum(map(is_known, each.arguments))))
    is_untold = shared == [OBJECT] and any(is_opaque(engine, line[0]) for line in lines if line)
    return NOT_KNOWN if is_untold or not shared else (*shared, *marks)


def unify(engine: Engine, wanted: Values, have: Values, known: Known, variables: set[Generic]) -> None:
    """Add to `known` what the type parameters in `wanted` must be for `have` to be of that type."""
    for want in wanted:
        if isinstance(want, Generic):
            if want in variables and is_known(have) and first_value(have) not in NO_VALUE:
                value = tuple(as_value(each) for each in have if type(each) is not Slot)
                known[want] = common(engine, (known[want], value)) if want in known else value
        elif isinstance(want, Instance | Foreign) and want.arguments:
            seen = next(filter(None, (seen_as(engine, each, want) for each in classes_of(engine, have))), None)
            marks = (GUESSED,) if GUESSED in have else ()
            for inner, found in zip(want.arguments, seen.arguments if seen else (), strict=False):
                unify(engine, inner, (*found, *marks), known, variables)


def with_arguments_from(engine: Engine, narrow: Value, wide: Values) -> Value:
    """Give a class the type arguments that a value of its base implies, as `is Ok` has those of a `Result<A>`."""
    if type(narrow) is not Instance or any(narrow.arguments) or not narrow.of.scope.generics:
        return narrow
    variables = [Generic(narrow.of, name) for name in narrow.of.scope.generics]
    own = Instance(narrow.of, tuple((each,) for each in variables))
    bases = filter(None, (seen_as(engine, own, each) for each in classes_of(engine, wide)))
    known: Known = {}
    unify(engine, tuple(bases), wide, known, set(variables))
    return Instance(narrow.of, tuple(known.get(each, ()) for each in variables)) if known else narrow


def as_value(value: Value) -> Value:
    """Replace the name of an object, or of a class with a companion, by the instance."""
    return Instance(single) if type(value) is Type and (single := singleton(value.of)) else value
