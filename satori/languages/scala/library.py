"""What Scala's library does with the repository's values: its collections, options, futures and tuples."""

import re

from satori.extract.expressions import FUNCTION_TYPE, TUPLE
from satori.graph.resolving import calls, overloads
from satori.graph.resolving.library import LibraryCall, Rule, builtin, element_of, first_argument, receiver, table
from satori.graph.resolving.values import NOT_KNOWN, Foreign, Generic, Values, first_value, is_known
from satori.languages.java.platform import listed_methods
from satori.languages.scala.conformance import common_type
from satori.languages.scala.library_types import ANCESTRY, NUMBERS, PREDEF, function_type, holding, is_map, scala_name


def result_of_function(call: LibraryCall, function: Values) -> Values:
    found = first_value(function)
    if isinstance(found, Foreign):
        return found.arguments[0] if found.name == FUNCTION_TYPE and found.arguments else NOT_KNOWN
    return calls.returned_by_any(call.engine, function) or NOT_KNOWN


def _owner(call: LibraryCall) -> Foreign:
    return call.callee.owner or PREDEF


def _mapped(call: LibraryCall) -> Values:
    return result_of_function(call, first_argument(call))


def _same_kind(rule: Rule) -> Rule:
    return lambda call: holding(_owner(call), rule(call))


def _argument(position: int) -> Rule:
    return lambda call: overloads.argument(call.engine, call.site, position)


def _part(position: int) -> Rule:
    return lambda call: call.engine.policy.nth(_owner(call), position)


def _key_or_value(position: int) -> Rule:
    return lambda call: next(iter(_owner(call).arguments[position:]), NOT_KNOWN)


def _common(*rules: Rule) -> Rule:
    """Return a rule for the nearest type that the values of several rules have."""
    return lambda call: common_type(call.engine, [rule(call) for rule in rules])


def _written(call: LibraryCall) -> Values:
    """Give the type argument that is written, as in `summon[Show]`."""
    return call.callee.arguments[0] if call.callee.arguments else NOT_KNOWN


def _made(call: LibraryCall) -> Values:
    """Give the collection that `List(a, b)`, `List[A]()` or `List.empty[A]` makes."""
    made = call.callee if _owner(call) == PREDEF else _owner(call)
    if written := call.callee.arguments:
        return (Foreign(made.name, written),)
    count = len(call.site.arguments or ())
    if not count:
        return (Foreign(made.name),)
    item = _common(*map(_argument, range(min(count, 8))))(call)
    return holding(Foreign(made.name, ((), ()) if made.name in ("Left", "Right") else ()), item)


def _filled(call: LibraryCall) -> Values:
    """Give a function from the element to the collection. Any type variable will do to tie the two."""
    item = (Generic(call.site.where, "fill"),)
    return function_type((Foreign(_owner(call).name, (item,)),), item)


def _folded(is_left: bool) -> Rule:
    def rule(call: LibraryCall) -> Values:
        start = call.callee.arguments[0] if call.callee.arguments else first_argument(call)
        parameters = (start, _element(call)) if is_left else (_element(call), start)
        return function_type(start, function_type(start, *parameters))

    return rule


def _fold(call: LibraryCall) -> Values:
    if "Option" in ANCESTRY.get(_owner(call).name, ()):
        return function_type(NOT_KNOWN, function_type(NOT_KNOWN, _element(call)))
    return NOT_KNOWN if len(call.site.arguments or ()) > 1 else _folded(is_left=True)(call)


def _to_map(call: LibraryCall) -> Values:
    return holding(Foreign("Map"), _element(call))


_element = element_of(receiver)
_value = _key_or_value(1)

_OF_ANYTHING = table(
    {
        "toString mkString stripMargin trim toLowerCase toUpperCase substring format stripPrefix": builtin("String"),
        "size length hashCode indexOf indexWhere toInt count compare compareTo": builtin("Int"),
        "isEmpty nonEmpty isDefined contains exists forall startsWith endsWith isInstanceOf equals": builtin("Boolean"),
        "< > <= >= && || unary_!": builtin("Boolean"),
        "toLong": builtin("Long"),
        "toDouble": builtin("Double"),
        "toChar charAt": builtin("Char"),
        "->": builtin(TUPLE, receiver, first_argument),
        "synchronized": first_argument,
    }
)
_OF_CONTAINERS = table(
    {
        "filter filterNot withFilter take drop takeRight dropRight takeWhile dropWhile slice tail init": receiver,
        "reverse sorted sortBy sortWith distinct distinctBy diff intersect view par seq toBuffer clone": receiver,
        "+= -= ++= --= - -- + updated addOne addAll tapEach recover recoverWith andThen filterKeys asScala": receiver,
        ":: +: :+ prepended appended": _same_kind(_common(_element, first_argument)),
        "++ ::: ++: concat union orElse": _same_kind(_common(_element, element_of(first_argument))),
        "head last apply get next max min maxBy minBy reduce reduceLeft reduceRight orNull pop top dequeue": _element,
        "getOrElse": _common(_element, first_argument),
        "headOption lastOption find findLast toOption maxOption minOption reduceOption": builtin("Option", _element),
        "map collect": _same_kind(_mapped),
        "flatMap": _same_kind(element_of(_mapped)),
        "flatten": _same_kind(element_of(_element)),
        "collectFirst": builtin("Option", _mapped),
        "toList result": builtin("List", _element),
        "toSeq toIndexedSeq toVector toStream toIterable": builtin("Seq", _element),
        "toSet": builtin("Set", _element),
        "toArray": builtin("Array", _element),
        "iterator toIterator reverseIterator": builtin("Iterator", _element),
        "toMap": _to_map,
        "zip": _same_kind(builtin(TUPLE, _element, element_of(first_argument))),
        "zipWithIndex": _same_kind(builtin(TUPLE, _element, builtin("Int"))),
        "partition span splitAt": builtin(TUPLE, receiver, receiver),
        "groupBy": builtin("Map", _mapped, receiver),
        "grouped sliding": builtin("Iterator", receiver),
        "swap": builtin("Either", _value, _key_or_value(0)),
        "toRight": builtin("Either", first_argument, _element),
        "foldLeft /:": _folded(is_left=True),
        "foldRight :\\": _folded(is_left=False),
        "fold": _fold,
    }
)
_OF_MAPS = table(
    {
        "apply getOrElseUpdate": _value,
        "getOrElse": _common(_value, _argument(1)),
        "get remove put": builtin("Option", _value),
        "keys keySet keysIterator": builtin("Iterable", _key_or_value(0)),
        "values valuesIterator": builtin("Iterable", _value),
        "mapValues": builtin("Map", _key_or_value(0), _mapped),
        "withDefault withDefaultValue": receiver,
    }
)
_OF_COMPANIONS = table({"apply empty successful": _made, "fill": _filled})
_FUNCTIONS = table(
    {
        "implicitly summon": _written,
        "identity locally": first_argument,
        "classOf": builtin("Class", _written),
        "???": builtin("Nothing"),
    }
)
_ARITHMETIC = ("+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>", ">>>", "unary_-", "unary_~")
_OF_MONADS = ("map", "flatMap", "filter", "withFilter", "foreach", "collect", "traverse", "flatTap", "evalMap", "use")
_OF_SERVICES = ("serviceWith", "serviceWithZIO")  # ZIO hands their functions a value of the type argument.
_TUPLE_PART = re.compile(r"_(\d+)")
_TAKE_ELEMENT = frozenset([*_OF_CONTAINERS, *_OF_MONADS, "exists", "forall", "count", "indexWhere", "forEach"])
_TAKE_TWO = frozenset(["reduce", "reduceLeft", "reduceRight", "reduceOption", "sortWith"])
_TAKE_NO_ELEMENT = frozenset(
    ["recover", "recoverWith", "getOrElse", "getOrElseUpdate", "onComplete", "withDefault", "+:", ":+", "::", "+="]
)


def result(call: LibraryCall) -> Values:
    """Return what a library's function or method gives. One that is not listed may give anything."""
    name, owner = call.callee.name, _owner(call)
    if owner == PREDEF:
        if name in ANCESTRY and (call.site.arguments is not None or name in ("Nil", "None")):
            return _made(call)
        is_object = call.site.arguments is None and name[:1].isupper()
        return _FUNCTIONS[name](call) if name in _FUNCTIONS else (call.callee,) if is_object else NOT_KNOWN
    if owner.owner is not None and (owner.name, name) == ("ZIO", "service"):
        return (Foreign("ZIO", (_written(call),)),)
    if owner.owner is not None:
        return _OF_COMPANIONS[name](call) if owner.name in ANCESTRY and name in _OF_COMPANIONS else NOT_KNOWN
    if owner.name.startswith(TUPLE):
        labels = owner.name.removeprefix(TUPLE).split()
        if (numbered := _TUPLE_PART.fullmatch(name)) or name in labels:
            return _part(int(numbered[1]) - 1 if numbered else labels.index(name))(call)
    if scala_name(owner) in (*NUMBERS, "String") and name in _ARITHMETIC:
        return _arithmetic(owner, first_value(first_argument(call)))
    if name in ("to", "until") and scala_name(owner) == "Int":
        return (Foreign("Range", ((owner,),)),)
    rule = _OF_MAPS.get(name) if is_map(owner) else None
    rule = rule or (_OF_CONTAINERS.get(name) if _is_container(owner, name) else None) or _OF_ANYTHING.get(name)
    return rule(call) if rule else NOT_KNOWN


def _is_container(owner: Foreign, method: str) -> bool:
    """Take any generic type for one in the methods that `for` stands for."""
    return scala_name(owner) in ANCESTRY or (bool(owner.arguments) and method in _OF_MONADS)


def _arithmetic(own: Foreign, other: object) -> Values:
    names = [scala_name(each) for each in (own, other) if isinstance(each, Foreign)]
    if "String" in names:
        return (Foreign("String"),)
    return (Foreign(max(*(name for name in names if name in NUMBERS), "Int", key=NUMBERS.index)),)


def is_listed(owner: Foreign, name: str) -> bool:
    """Tell whether a library type is known to have a member, so that no extension is looked for."""
    if owner.name == "String" and listed_methods(owner, name):
        return True
    is_container = scala_name(owner) in ANCESTRY and (name in _OF_CONTAINERS or name in _OF_MAPS or name == "foreach")
    return is_container or name in _OF_ANYTHING or (scala_name(owner) in (*NUMBERS, "String") and name in _ARITHMETIC)


def expected(call: LibraryCall, position: int) -> Values:
    """Return the type of the function that a container's method takes."""
    name, owner = call.callee.name, _owner(call)
    if owner.name == "ZIO" and name in _OF_SERVICES:
        return function_type(NOT_KNOWN, _written(call))
    if owner.name == "Either" and (name.startswith("left") or name == "bimap"):  # Cats adds these.
        return function_type(NOT_KNOWN, _key_or_value(position)(call))
    item = _element(call)
    if not _is_container(owner, name) or owner.owner or name in _TAKE_NO_ELEMENT or not is_known(item):
        return NOT_KNOWN
    if name in _TAKE_TWO:
        return function_type(NOT_KNOWN, item, item)
    if name in ("mapValues", "filterKeys") or (name == "fold" and owner.name == "Either"):
        return function_type(NOT_KNOWN, _key_or_value(1 if name == "mapValues" else position)(call))
    if name in ("fold", "transform"):
        return NOT_KNOWN
    return function_type(NOT_KNOWN, item if name in _TAKE_ELEMENT else calls.guessed(item))
