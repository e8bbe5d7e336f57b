"""Says what PHP's functions, and the usual containers, collections and mocks, do with the repository's values."""

import re

from msgspec.structs import replace

from satori.extract.expressions import FUNCTION_TYPE, last_name
from satori.extract.uses import TYPE
from satori.graph.files import Site
from satori.graph.resolving import calls, library, overloads
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.library import LibraryCall, builtin, element_of, first_argument, receiver, result_of
from satori.graph.resolving.members import Owner
from satori.graph.resolving.values import GUESSED, NOT_KNOWN, Foreign, Instance, Type, Values, union
from satori.languages.php.evaluation import instance_named
from satori.languages.php.terms import ARRAY, CLASS_STRING, SCALAR, Service

COLLECTION = "Illuminate\\Support\\Collection"

_MOCK_BUILDER = "PHPUnit\\Framework\\MockObject\\MockBuilder"
_FACTORY_METHOD = re.compile(r"(?:create|make|from|new|getInstance|instance|parse|now)(?:[A-Z]\w*)?")
_MOCKS = ("\\MockObject", "\\MockInterface")
_REPOSITORY = "Doctrine\\Persistence\\ObjectRepository"
# Given a class's name, these give an instance of it, whichever container, test case or entity manager they belong to.
_MOCKERS = frozenset((
    "mock", "spy", "partialMock", "createMock", "createStub", "createPartialMock", "createConfiguredMock",
    "getMockForAbstractClass",
))  # fmt: skip
_MAKERS = _MOCKERS | {"app", "resolve", "make", "makeWith", "get", "find", "getReference"}
_ITERATORS = ("ArrayIterator", "ArrayObject", "Doctrine\\Common\\Collections\\ArrayCollection", COLLECTION)
# Where a function takes a callback: the position of the array, and those of the parameters that get its elements.
_ITERATING: dict[str, tuple[int, tuple[int, ...]]] = {"array_map": (1, (0,)), "array_reduce": (0, (1,))}
_ITERATING |= dict.fromkeys(("array_filter", "array_walk", "array_find", "array_any", "array_all"), (0, (0,)))
_ITERATING |= dict.fromkeys(("usort", "uasort"), (0, (0, 1)))
_ITERATING_METHODS = frozenset((
    "each", "map", "filter", "reject", "first", "last", "every", "contains", "flatMap", "mapWithKeys", "sortBy",
    "sortByDesc", "groupBy", "keyBy", "sum", "transform", "partition", "unique", "through",
))  # fmt: skip


def _all_arguments(call: LibraryCall) -> Values:
    positions = range(len(call.site.arguments or ()))
    return union(overloads.argument(call.engine, call.site, position) for position in positions) or NOT_KNOWN


_same_elements = builtin(ARRAY, element_of(first_argument))

FUNCTIONS = library.table(
    {
        "array_pop array_shift current end reset next prev array_first array_last array_find head last": element_of(
            first_argument
        ),
        "array_filter array_values array_reverse array_slice array_splice array_unique iterator_to_array "
        "array_diff array_diff_key array_intersect array_intersect_key": _same_elements,
        "array_merge array_replace": builtin(ARRAY, element_of(_all_arguments)),
        "array_map": builtin(ARRAY, result_of(first_argument)),
        "call_user_func call_user_func_array": result_of(first_argument),
        "get_class": builtin(CLASS_STRING, first_argument),
        "collect": builtin(COLLECTION, element_of(first_argument)),
        "tap optional": first_argument,
    }
)

COLLECTION_METHODS = library.table(
    {
        "first last get pop shift pull current find findOrFail firstWhere firstOrFail sole random offsetGet top bottom "
        "dequeue findOneBy findFirst getMock getMockForAbstractClass getMockForTrait newInstance "
        "newInstanceArgs newInstanceWithoutConstructor": element_of(receiver),
        "filter reject where whereIn whereNotIn whereNull whereNotNull sort sortBy sortByDesc reverse unique values "
        "take skip slice merge concat push prepend each keyBy except only shuffle load loadMissing matching "
        "getCollection": receiver,
        "all toArray getValues getIterator getArrayCopy items findAll findBy": builtin(ARRAY, element_of(receiver)),
        "map": builtin(COLLECTION, result_of(first_argument)),
    }
)


def returning(values: Values) -> Values:
    """Return a callee that is no symbol, and whose result is known."""
    return (Foreign(FUNCTION_TYPE, (values,)),)


def foreign_result(engine: Engine, callee: Foreign, site: Site) -> Values:
    """Leave unknown whatever no rule gives, since a library's method may hand back any object."""
    owner = callee.owner
    rule = (COLLECTION_METHODS if owner.arguments else {}).get(callee.name) if owner else FUNCTIONS.get(callee.name)
    if rule:
        return rule(LibraryCall(engine, callee, site))
    return (owner,) if owner and owner.name == _MOCK_BUILDER else NOT_KNOWN


def constructed(engine: Engine, made: Foreign, site: Site) -> Values:
    if made.name in _ITERATORS and site.arguments:
        return builtin(made.name, element_of(first_argument))(LibraryCall(engine, made, site))
    if made.name == "ReflectionClass":
        return (Foreign(made.name, (instance_named(overloads.argument(engine, site, 0)),)),)
    return (made,)


def made_from_class(engine: Engine, site: Site) -> Values:
    """Guess the result of a call such as `$container->get(A::class)`, or return nothing."""
    name = last_name(site.expression)
    if name not in _MAKERS and name not in ("getMockBuilder", "getRepository"):
        return ()
    given = overloads.argument(engine, site, 0)
    is_class = any(isinstance(each, Foreign) and each.name == CLASS_STRING for each in given)
    if not is_class and not (site.arguments and type(site.arguments[0]) is Service):
        return ()
    made = calls.guessed(instance_named(given))
    if name == "getRepository":
        own = (each.of for each in made if isinstance(each, Instance) and each.of.scope.extra.repository)
        types = union(engine.evaluate(of.scope.extra.repository, of, of.scope.start, TYPE) for of in own)
        return calls.guessed(union(map(engine.policy.instance, types))) if types else (Foreign(_REPOSITORY, (made,)),)
    if name == "getMockBuilder":
        return (Foreign(_MOCK_BUILDER, (_exactly(made),)),)
    return _exactly(made) if name in _MOCKERS else made


def without_heirs_of_mocks(values: Values) -> Values:
    """Say of an `A&MockObject` that it is of none of the repository's heirs of `A`."""
    is_mock = any(isinstance(each, Foreign) and each.name.endswith(_MOCKS) for each in values)
    return _exactly(values) if is_mock else values


def _exactly(values: Values) -> Values:
    return tuple(replace(each, exact=True) if isinstance(each, Instance) else each for each in values)


def callback_parameter(engine: Engine, callee: Foreign, site: Site, position: int) -> Values:
    """Return what a library's function passes to a closure."""
    if callee.owner is not None:
        is_element = callee.name in _ITERATING_METHODS and position == 0
        return engine.policy.element(callee.owner) if is_element else NOT_KNOWN
    array, positions = _ITERATING.get(callee.name, (0, ()))
    if position not in positions:
        return NOT_KNOWN
    return union(map(engine.policy.element, overloads.argument(engine, site, array)))


def inherited_method(owner: Owner, base: Foreign, name: str) -> Values:
    """Return a method of a parent from outside. A static one with a name such as `create` is taken for a factory."""
    if isinstance(owner, Type) and _FACTORY_METHOD.fullmatch(name):
        return returning((GUESSED, Instance(owner.of)))
    return (Foreign(name, (), base),)


def enum_method(owner: Instance, name: str) -> Values:
    """Return one of the methods that every enum has."""
    if name == "cases":
        return returning((Foreign(ARRAY, ((owner,),)),))
    return returning((owner,) if name in ("from", "tryFrom") else (Foreign(SCALAR),))
