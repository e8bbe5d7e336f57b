"""The types of Scala's library, as far as they hold the repository's values or tell overloads apart."""

import re

from satori.extract.expressions import FUNCTION_TYPE, TUPLE
from satori.graph.resolving.calls import guessed
from satori.graph.resolving.values import NOT_KNOWN, Foreign, Values, first_value
from satori.languages.scala.terms import IMPLICIT_LIST

PREDEF = Foreign("Predef")  # The owner of a name that the repository does not define, such as `List` or `println`.

NUMBERS = ("Byte", "Short", "Char", "Int", "Long", "Float", "Double")  # Each widens to the later ones.
UNIVERSAL = frozenset(
    ["toString", "hashCode", "equals", "getClass", "isInstanceOf", "asInstanceOf", "synchronized", "eq", "ne", "##"]
)

# Each type is a subtype of those on the lines above it that are indented less.
_COLLECTIONS = """
IterableOnce TraversableOnce GenTraversableOnce
  Iterator
  Iterable Traversable GenTraversable
    Map
      HashMap LinkedHashMap SortedMap TreeMap ListMap WeakHashMap TrieMap ConcurrentHashMap
    Set
      HashSet LinkedHashSet SortedSet TreeSet ListSet
    Seq
      List
        :: Nil
      IndexedSeq
        Vector ArraySeq Range
      Buffer
        ListBuffer ArrayBuffer
      Stream LazyList Queue Stack
Option
  Some None
Either
  Left Right
Try
  Success Failure
Future
Array
CharSequence
  String StringBuilder
"""
_ALIASES = {"[]": "Array", "Object": "AnyRef", "void": "Unit", "Integer": "Int", "PartialFunction": FUNCTION_TYPE}
_NUMBERED = re.compile(r"(Function|Tuple)\d+")


def _ancestries() -> dict[str, tuple[str, ...]]:
    found: dict[str, tuple[str, ...]] = {}
    above: list[list[str]] = []
    for line in _COLLECTIONS.strip().splitlines():
        del above[(len(line) - len(line.lstrip())) // 2 :]
        for name in line.split():
            found[name] = (name, *(each for names in reversed(above) for each in names))
        above.append(line.split())
    return found


ANCESTRY = _ancestries()  # Each listed type with its supertypes, the nearest first.


def scala_name(value: Foreign) -> str:
    """Return the one name of a library type, however Scala or Java writes it."""
    name = value.name
    if name.startswith(TUPLE):
        return TUPLE
    if numbered := _NUMBERED.fullmatch(name):
        return TUPLE if numbered[1] == "Tuple" else FUNCTION_TYPE
    return _ALIASES.get(name) or name[:1].upper() + name[1:]


def normalized(value: Foreign) -> Foreign:
    """Spell `Function1[A, B]` and `Tuple2[A, B]` as their short forms are, and a primitive type as Java does."""
    if value.name in (*NUMBERS, "Boolean", "AnyRef"):
        return Foreign("Object" if value.name == "AnyRef" else value.name.lower())
    name = scala_name(value)
    if name == value.name or name not in (TUPLE, FUNCTION_TYPE) or value.name.startswith(TUPLE):
        return value
    return Foreign(name, value.arguments if name == TUPLE else (*value.arguments[-1:], *value.arguments[:-1]))


def is_map(value: Foreign) -> bool:
    return "Map" in ANCESTRY.get(value.name, ())


def element(value: Foreign) -> Values:
    """Return what `map`, `foreach` and `for` take out of a value."""
    if value.name == "String":
        return (Foreign("Char"),)
    if is_map(value):
        return (Foreign(TUPLE, value.arguments),)
    found = value.arguments[-1] if value.arguments else ()
    # That it is the last type argument of any other type, as of `IO[A]`, is only a custom.
    return found or NOT_KNOWN if value.name in ANCESTRY else guessed(found)


def holding(container: Foreign, item: Values) -> Values:
    """Return a container like this one, with other elements."""
    pair = first_value(item)
    if is_map(container):
        is_pair = isinstance(pair, Foreign) and pair.name == TUPLE and len(pair.arguments) == 2
        return (Foreign(container.name, pair.arguments) if is_pair and isinstance(pair, Foreign) else _listed(item),)
    if container.name not in ANCESTRY and not container.arguments:
        return NOT_KNOWN
    return (Foreign(container.name, (*container.arguments[:-1], item)),)


def _listed(item: Values) -> Foreign:
    return Foreign("Iterable", (item,))


def function_type(result: Values, *parameters: Values) -> Values:
    return (Foreign(FUNCTION_TYPE, (result, *parameters)),)


def settled(values: Values) -> Values:
    """Return a result as it is once the compiler has filled in an implicit list."""
    first = values[0] if values else None
    return first.arguments[0] if type(first) is Foreign and first.name == IMPLICIT_LIST else values
