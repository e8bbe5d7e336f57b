"""Says what Ruby's own library does with the repository's values.

A method of the library is a `Foreign` whose only argument is its receiver.
"""

from satori.extract.expressions import TUPLE, NamedArgument
from satori.extract.uses import VALUE
from satori.graph.resolving import calls
from satori.graph.resolving.library import (
    LibraryCall,
    Rule,
    builtin,
    element_of,
    external,
    first_argument,
    table,
    unknown,
)
from satori.graph.resolving.values import (
    EXTERNAL,
    NOT_KNOWN,
    Foreign,
    Function,
    Instance,
    Type,
    Value,
    Values,
    union,
)
from satori.languages.ruby.terms import ARRAY, BLOCK_RESULT, HASH, OBJECT, PROC, RELATION

EXTERNAL_METHOD: Values = (Foreign("", (NOT_KNOWN,), Foreign()),)
COLLECTIONS = (ARRAY, TUPLE, RELATION)

_PLAIN = frozenset(("String", "Symbol", "Integer", "Float", "Regexp", "TrueClass", "File", "Dir", "Time", "ENV"))
_WITH_INDEX = ("each_with_index", "with_index", "each_with_object", "with_object")


def receiver(call: LibraryCall) -> Values:
    return call.callee.arguments[0]


def _block_result(call: LibraryCall) -> Values:
    site = call.site
    last = site.arguments[-1] if site.arguments else None
    is_result = type(last) is NamedArgument and last.label == BLOCK_RESULT
    return call.engine.evaluate(last, site.where, site.at, VALUE) if is_result else NOT_KNOWN


def class_of(own: Value) -> Values:
    return (Type(own.of, is_self=not own.exact),) if isinstance(own, Instance) else EXTERNAL


def _fetched(call: LibraryCall) -> Values:
    has_default = len(call.site.arguments or ()) > 1
    found = union(map(call.engine.policy.item, receiver(call)))
    return union((found, _block_result(call))) if has_default else found


def one_or_some(call: LibraryCall) -> Values:
    """Give an element, or with a count several."""
    return receiver(call) if call.site.arguments else element_of(receiver)(call)


def _called(call: LibraryCall) -> Values:
    return calls.returned_by_any(call.engine, _function_in(receiver(call)[0])) or NOT_KNOWN


def _function_in(value: Value) -> Values:
    return union(value.arguments) if isinstance(value, Foreign) and value.name == PROC else ()


_OF_ANY = table({
    "dup clone tap freeze itself presence extend": receiver,
    "class": lambda call: class_of(receiver(call)[0]),
    "then yield_self synchronize": _block_result,
    "to_s inspect to_sym nil? is_a? kind_of? instance_of? respond_to? frozen? equal? eql? hash object_id": external,
    "blank? present? format sprintf puts print warn require require_relative block_given? sleep": external,
    "raise fail": lambda call: (),
    "send __send__ public_send try try! method instance_variable_get instance_variable_set loop catch throw": unknown,
    "instance_eval instance_exec class_eval module_eval const_get define_method allocate": unknown,
    "Array": lambda call: union(as_array(each) for each in first_argument(call)),
})  # fmt: skip
_OF_COLLECTIONS = table({
    "first last pop shift sample min max": one_or_some,
    "detect find min_by max_by at delete delete_at second third": element_of(receiver),
    "select select! filter reject reject! sort sort! sort_by sort_by! reverse reverse_each uniq uniq! compact compact!"
    " each each_with_index with_index take drop take_while drop_while shuffle rotate push concat unshift": receiver,
    "to_a to_ary entries to_set find_all grep flatten": builtin(ARRAY, element_of(receiver)),
    "map collect filter_map": builtin(ARRAY, _block_result),
    "flat_map": builtin(ARRAY, element_of(_block_result)),
    "index_by": builtin(HASH, element_of(receiver)),
    "group_by": builtin(HASH, receiver),
    "fetch": _fetched,
    "join size length count empty? any? all? none? include? index pack": external,
})  # fmt: skip
_OF_HASHES = table({
    "fetch delete": _fetched,
    "values values_at": builtin(ARRAY, lambda call: union(map(call.engine.policy.item, receiver(call)))),
    "select reject each each_pair slice except to_h compact": receiver,
    "map collect filter_map": builtin(ARRAY, _block_result),
    "size length empty? any? key? has_key? include?": external,
})  # fmt: skip


def as_array(value: Value) -> Values:
    is_collection = isinstance(value, Foreign) and value.name in COLLECTIONS
    return (value,) if is_collection else (Foreign(ARRAY, ((value,),)),)


def method(owner: Value, name: str, of_class: str) -> Values:
    """Return a method of the library, which that class of it defines."""
    return (Foreign(name, ((owner,),), Foreign(of_class)),)


def is_of_collections(name: str) -> bool:
    return name in _OF_COLLECTIONS


def method_of_any(owner: Value, name: str) -> Values:
    """Return a method that every object has, or nothing."""
    return method(owner, name, OBJECT) if name in _OF_ANY else ()


def method_of_library(owner: Foreign, name: str) -> Values:
    if name == "call" and (named := [each for each in _function_in(owner) if _has_name(each)]):
        return tuple(named)
    return method(owner, name, owner.name)


def _has_name(value: Value) -> bool:
    return isinstance(value, Function) and bool(value.of.scope.name)


def rule_for(of_class: str, name: str) -> Rule:
    """Return the rule for what a method of the library gives."""
    own = _OF_COLLECTIONS if of_class in COLLECTIONS else _OF_HASHES if of_class == HASH else {}
    if rule := own.get(name) or _OF_ANY.get(name):
        return rule
    if name == "call" and of_class == PROC:
        return _called
    if name == "new" and of_class not in ("", "Class", "SimpleDelegator"):
        return builtin(of_class, unknown) if of_class in (ARRAY, HASH) else receiver
    return builtin("String") if of_class in _PLAIN else unknown


def block_parameter(callee: Foreign, position: int, count: int) -> tuple[str, Values]:
    """Say what a method of the library gives its block: its receiver "itself", an "element" or an "item" of that."""
    name, own = callee.name, union(callee.arguments)
    of_class = callee.owner.name if callee.owner else ""
    if name in ("tap", "then", "yield_self", "instance_eval"):
        return "itself", own
    if of_class == HASH:
        is_value = (position, count) == ((0, 1) if name in ("each_value", "transform_values") else (1, 2))
        return "item", own if is_value and name not in (*_WITH_INDEX, "inject", "reduce") else NOT_KNOWN
    if of_class in _PLAIN or of_class == "Range":
        return "itself", NOT_KNOWN if name in _WITH_INDEX or name in ("inject", "reduce") else EXTERNAL
    if of_class not in COLLECTIONS or name in ("each_slice", "each_cons", "each_index", "fetch", "find_in_batches"):
        return "itself", NOT_KNOWN
    if name in ("inject", "reduce"):
        return "element", own if position == 1 else NOT_KNOWN
    is_element = count == 1 or name in ("sort", "sort!", "min", "max") or (name in _WITH_INDEX and position == 0)
    return "element", own if is_element else NOT_KNOWN
