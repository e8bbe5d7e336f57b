"""What is known of Swift's standard library and of Apple's frameworks: by name, and for collections."""

import re

from satori.extract.expressions import FUNCTION_TYPE, TUPLE, Defined, NamedArgument
from satori.graph.resolving import calls, overloads
from satori.graph.resolving.library import (
    LibraryCall,
    Rule,
    builtin,
    element_of,
    external,
    first_argument,
    item_of,
    receiver,
    table,
)
from satori.graph.resolving.values import (
    EXTERNAL,
    NOT_KNOWN,
    Foreign,
    Function,
    Type,
    Values,
    first_value,
    is_known,
    union,
)
from satori.languages.swift.terms import SLICE, tuple_labels, tuple_name


def _names(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


_BASES = {
    "Hashable Comparable": "Equatable",
    "Codable": "Decodable Encodable",
    "LocalizedError CustomNSError NSError": "Error",
    "Collection": "Sequence",
    "BidirectionalCollection MutableCollection RangeReplaceableCollection": "Collection",
    "RandomAccessCollection": "BidirectionalCollection",
    "Array ArraySlice ContiguousArray Data": "RandomAccessCollection MutableCollection RangeReplaceableCollection",
    "Range ClosedRange": "RandomAccessCollection RangeExpression",
    "Dictionary": "Collection",
    "Set": "Collection SetAlgebra",
    "OptionSet": "SetAlgebra RawRepresentable",
    "StringProtocol": "BidirectionalCollection Comparable Hashable",
    "String Substring": "StringProtocol RangeReplaceableCollection Codable CustomStringConvertible",
    "Int Int8 Int16 Int32 Int64": "SignedInteger FixedWidthInteger Codable",
    "UInt UInt8 UInt16 UInt32 UInt64": "UnsignedInteger FixedWidthInteger Codable",
    "SignedInteger UnsignedInteger FixedWidthInteger": "BinaryInteger",
    "BinaryInteger FloatingPoint": "Numeric Comparable Hashable Strideable CustomStringConvertible",
    "Double Float CGFloat": "BinaryFloatingPoint Codable",
    "BinaryFloatingPoint": "FloatingPoint",
    "Bool URL UUID": "Hashable Codable CustomStringConvertible",
    "Date Character": "Hashable Comparable CustomStringConvertible",
    "Text Image Color Button VStack HStack ZStack List Group ScrollView Spacer AnyView Shape": "View",
    "UIButton UITextField UISwitch UISlider": "UIControl",
    "UITableView UICollectionView UITextView": "UIScrollView",
    "UIControl UILabel UIImageView UIScrollView UIStackView UIWindow UITableViewCell UICollectionViewCell WKWebView": (
        "UIView"
    ),
    "UINavigationController UITabBarController UITableViewController UIHostingController": "UIViewController",
    "UIView UIViewController": "UIResponder",
    "XCTestCase": "XCTest",
    "UIResponder XCTest CALayer": "NSObject",
}
BASES = {name: tuple(bases.split()) for names, bases in _BASES.items() for name in names.split()}

NUMBERS = _names("""Int Int8 Int16 Int32 Int64 UInt UInt8 UInt16 UInt32 UInt64 Double Float CGFloat""")
# No other library type is one of these, nor does one of these inherit from a class.
VALUE_TYPES = NUMBERS | _names(
    """String Substring Character Bool Array ArraySlice ContiguousArray InlineArray Dictionary Set Range
    ClosedRange Data URL UUID Date Result CGPoint CGSize CGRect"""
)
TOP_TYPES = frozenset(("Any", "AnyObject", "Sendable", "AnyHashable"))
# These protocols give a type few members, all of which are among the `SYNTHESISED`.
MARKERS = TOP_TYPES | _names(
    """Equatable Hashable Comparable Codable Decodable Encodable Error LocalizedError Identifiable CaseIterable
    RawRepresentable CustomStringConvertible CustomDebugStringConvertible ObservableObject"""
)
SYNTHESISED = frozenset(("encode", "hash", "hashValue", "rawValue", "localizedDescription", "objectWillChange"))
MODULES = frozenset(("Swift", "Foundation", "UIKit", "AppKit", "SwiftUI", "Combine", "Darwin", "Glibc"))
# Where one of these is not called, it is the library's property, and not a method of the same name.
COMMON_PROPERTIES = _names(
    """first last min max count description value data string path url name title view frame size text font
    background opacity offset hash range components next"""
)
# Where the library is known to have a name, an extension's namesake needs more evidence than that name.
COMMON_NAMES = COMMON_PROPERTIES | _names(
    """init append insert remove removeAll contains map flatMap compactMap filter reduce forEach sorted sort joined
    split prefix suffix dropFirst dropLast hasPrefix hasSuffix index firstIndex encode decode decodeIfPresent
    encodeIfPresent write read get set add padding overlay foregroundColor foregroundStyle tint async sync resume
    cancel merge merging union formUnion appending replacing start stop run send receive update appendInterpolation
    success failure withUnsafeBytes withUnsafeMutableBytes"""
)
GLOBAL_NAMES = _names("min max abs zip stride swap XCTAssertEqual XCTAssertNotEqual XCTAssertThrowsError XCTUnwrap")
# Labels that the library has with many types of argument.
COMMON_LABELS = frozenset(("", "{}", "forKey", "from", "to", "of", "contentsOf", "where", "by", "at", "rawValue"))

_PARAMETERS = {
    "Dictionary": ("Key", "Value"),
    "Result": ("Success", "Failure"),
    "Optional": ("Wrapped",),
    "Set": ("Element",),
    "Range": ("Bound",),
    "ClosedRange": ("Bound",),
}
_SLICES = {"Array": "ArraySlice", "String": "Substring"}
_SUPERTYPES = _names("NSObject Error View Publisher AsyncSequence Sequence Collection Equatable Encodable Decodable")
_LAST_WORD = re.compile(r"[A-Z][a-z]*$")
_PROTOCOL_ENDINGS = ("able", "ible", "Protocol", "Literal", "Sequence", "Collection", "Arithmetic", "Numeric", "Error")
_SEQUENCES = ("Array", "ArraySlice", "Collection", "Sequence")
STRING = Foreign("String")
_INT: Values = (Foreign("Int"),)
_BOOL: Values = (Foreign("Bool"),)
LIKELY_EXTERNAL = EXTERNAL + NOT_KNOWN  # What comes out of a library's object of unknown type.
_PLAIN_PROPERTIES: dict[str, Values] = {
    **dict.fromkeys(("count", "hashValue"), _INT),
    **dict.fromkeys(("isEmpty",), _BOOL),
    **dict.fromkeys(("description", "localizedDescription", "absoluteString", "uuidString"), (STRING,)),
}


def parameters(name: str) -> tuple[str, ...]:
    """Return the names of a library type's parameters."""
    return _PARAMETERS.get(name) or (("Element",) if name.endswith(_SEQUENCES) else ())


def may_inherit(heir: str, base: str) -> bool:
    """Tell whether one library type may well be a subtype of another, as `MKMapView` is of `UIView`."""
    return base in _SUPERTYPES or _LAST_WORD.findall(heir) == _LAST_WORD.findall(base)


def is_named_like_protocol(name: str) -> bool:
    """Tell whether a library's type may be a protocol, which is all that a struct can inherit from."""
    return name.endswith(_PROTOCOL_ENDINGS) or name in MARKERS


def is_tuple(value: Foreign) -> bool:
    return value.name.startswith("(")


def is_typed(value: Foreign) -> bool:
    """Tell whether the name is that of the value's type, and not that of the member which gave it."""
    return bool(value.name) and value.owner is None and not value.name[0].islower()


def element(value: Foreign) -> Values:
    if value.name in ("String", "Substring"):
        return (Foreign("Character"),)
    if not value.arguments:
        return EXTERNAL if value.name == "Data" else NOT_KNOWN if is_typed(value) else LIKELY_EXTERNAL
    if value.name == "Dictionary":
        return (Foreign(tuple_name(["key", "value"]), value.arguments),)
    return value.arguments[-1 if value.name == "InlineArray" else 0] or NOT_KNOWN


def property_of(owner: Foreign, name: str) -> Values | None:
    """Return a property's value, if it is one of those that are known."""
    if is_tuple(owner) and name in (labels := tuple_labels(owner.name)):
        return union(owner.arguments[labels.index(name) :][:1]) or NOT_KNOWN
    if name in _PLAIN_PROPERTIES:
        return _PLAIN_PROPERTIES[name]
    if name in ("shared", "default", "main", "current", "standard", "zero") and is_typed(owner):
        return (owner,)
    if name == SLICE:
        return (Foreign(_SLICES.get(owner.name, owner.name), owner.arguments, owner.owner),)
    if not owner.arguments:  # A wrapper such as `@Environment(\.store)` may hold one of the repository's types.
        return NOT_KNOWN if name in ("wrappedValue", "projectedValue") else None
    if name in ("first", "last", "value", "pointee", "wrappedValue", "lowerBound", "upperBound"):
        return element(owner)
    if name in ("keys", "values"):
        return (Foreign("Collection", (owner.arguments[0 if name == "keys" else -1],)),)
    return (owner,) if name == "lazy" else _INT if name.endswith("Index") else NOT_KNOWN


def _closure_result(call: LibraryCall) -> Values:
    """Give what the last argument returns."""
    last = overloads.argument(call.engine, call.site, max(0, len(call.site.arguments or ()) - 1))
    if Foreign("KeyPath") in last:
        return NOT_KNOWN
    found = union(call.engine.policy.call(each, call.site) for each in last if not isinstance(each, Function))
    return calls.returned_by_any(call.engine, last) or (found if is_known(found) else NOT_KNOWN)


def _flattened(call: LibraryCall) -> Values:
    results = _closure_result(call)
    inner = first_value(results)
    return results if isinstance(inner, Foreign) and inner.name == "Array" else (Foreign("Array", (NOT_KNOWN,)),)


def _second_argument(call: LibraryCall) -> Values:
    return overloads.argument(call.engine, call.site, 1)


def _decoded(call: LibraryCall) -> Values:
    return union(map(call.engine.policy.instance, first_argument(call)))


def _keyed_container(call: LibraryCall) -> Values:
    coder = call.callee.owner.name if call.callee.owner else ""
    if coder in ("Decoder", "KeyedDecodingContainer"):
        return (Foreign("KeyedDecodingContainer"),)
    return (Foreign("KeyedEncodingContainer"),) if coder in ("Encoder", "KeyedEncodingContainer") else NOT_KNOWN


def _key(call: LibraryCall) -> Values:
    return union(call.callee.owner.arguments[:1]) if call.callee.owner else NOT_KNOWN


def _function(*parameters: Rule) -> Rule:
    return builtin(FUNCTION_TYPE, lambda _: NOT_KNOWN, *parameters)


_ELEMENT = element_of(receiver)
# The results of the methods of a sequence. `map` on anything else is an optional's.
SEQUENCE_RESULTS = table(
    {
        "first last min max randomElement removeFirst removeLast popLast popFirst remove get next": _ELEMENT,
        "filter union intersection subtracting merging makeIterator success failure": receiver,
        "sorted reversed shuffled": builtin("Array", _ELEMENT),
        "dropFirst dropLast prefix suffix drop": builtin("Collection", _ELEMENT),
        "map compactMap": builtin("Array", _closure_result),
        "flatMap": _flattened,
        "mapValues compactMapValues": builtin("Dictionary", _key, _closure_result),
        "removeValue updateValue": item_of(receiver),
        "reduce": first_argument,
        "enumerated": builtin("Sequence", builtin(tuple_name(["offset", "element"]), builtin("Int"), _ELEMENT)),
        "contains allSatisfy": builtin("Bool"),
        "firstIndex lastIndex index": external,
    }
)
RESULTS = table(
    {
        "map flatMap sync run withLock assumeIsolated autoreleasepool withExtendedLifetime": _closure_result,
        "compactMap": builtin("Array", _closure_result),
        "decode decodeIfPresent": _decoded,
        "container nestedContainer": _keyed_container,
        "XCTUnwrap require min max abs": first_argument,
        "zip": builtin("Sequence", builtin(TUPLE, element_of(first_argument), element_of(_second_argument))),
        "Array": builtin("Array", element_of(first_argument)),
        "Set": builtin("Set", element_of(first_argument)),
        "Task": builtin("Task", _closure_result),
        "joined lowercased uppercased trimmingCharacters replacingOccurrences NSLocalizedString": builtin("String"),
        "components": builtin("Array", builtin("String")),
        "split": builtin("Array", builtin("Substring")),
        "appendingPathComponent deletingLastPathComponent appendingPathExtension": builtin("URL"),
    }
)
# What the methods of a sequence expect of their last argument.
SEQUENCE_ARGUMENTS = table(
    {
        "map compactMap flatMap filter forEach first last firstIndex lastIndex allSatisfy drop prefix removeAll count "
        "partition split sink contains": _function(_ELEMENT),
        "sorted sort min max": _function(_ELEMENT, _ELEMENT),
        "mapValues compactMapValues": _function(item_of(receiver)),
        "reduce": _function(first_argument, _ELEMENT),
    }
)
TAKES_ELEMENT = frozenset(("append", "insert", "contains", "remove", "firstIndex", "resume", "send", "yield"))
ARGUMENTS = table(
    {
        "ForEach List": _function(element_of(first_argument)),
        "XCTAssertEqual XCTAssertNotEqual min max": first_argument,
    }
)


def result(call: LibraryCall) -> Values:
    """Return what a function of the library gives. It may be the repository's if that was given to it."""
    callee = call.callee
    is_sequence = callee.owner is not None and bool(callee.owner.arguments or callee.owner.name in VALUE_TYPES)
    rule = SEQUENCE_RESULTS.get(callee.name) if is_sequence and _is_no_optional(callee) else None
    if is_typed(callee) and (callee.arguments or callee.name not in RESULTS):
        return (callee,)
    if rule := rule or RESULTS.get(callee.name):
        return rule(call)
    if callee.owner and callee.owner.arguments:
        return NOT_KNOWN
    if callee.owner and callee.owner.name == "View":
        return (callee.owner,)
    last = overloads.argument(call.engine, call.site, max(0, len(call.site.arguments or ()) - 1))
    is_scoped = callee.name.startswith("with") and any(isinstance(each, Function) for each in last)
    is_given_type = any(isinstance(each, Type) for each in (*first_argument(call), *last))
    return NOT_KNOWN if is_scoped or is_given_type else EXTERNAL


def _is_no_optional(callee: Foreign) -> bool:
    """Tell whether a method is a sequence's. `map` on a string or a number is nearly always an optional's."""
    owner = callee.owner
    return owner is not None and owner.name != "Optional" and (bool(owner.arguments) or "ap" not in callee.name)


def expected_argument(call: LibraryCall, position: int, label: str) -> Values:
    """Return a value of the type that a function of the library wants for an argument."""
    callee = call.callee
    written = (call.site.arguments or ())[position]
    is_closure = type(written.value if type(written) is NamedArgument else written) is Defined
    is_sequence = callee.owner is not None and bool(callee.owner.arguments) and callee.owner.name != "Optional"
    if callee.owner and not is_typed(callee.owner) and callee.name in ("forEach", "filter", "compactMap", "first"):
        return (Foreign(FUNCTION_TYPE, (NOT_KNOWN, LIKELY_EXTERNAL)),) if is_closure else NOT_KNOWN
    if callee.owner and callee.owner.name == "Result" and callee.name in ("success", "failure"):
        return union(callee.owner.arguments[callee.name == "failure" :][:1]) or NOT_KNOWN
    if is_sequence and not is_closure and callee.name in TAKES_ELEMENT and not position:
        return receiver(call) if label == "contentsOf" else _ELEMENT(call)
    if callee.owner and callee.name in ("map", "flatMap") and not is_sequence:
        wrapped = callee.owner.arguments[0] if callee.owner.arguments else (callee.owner,)
        if not callee.owner.arguments and callee.owner.name not in VALUE_TYPES:  # It may be a publisher, as `Just` is.
            wrapped += NOT_KNOWN
        is_known_type = callee.owner.arguments or is_typed(callee.owner)
        return (Foreign(FUNCTION_TYPE, (NOT_KNOWN, wrapped if is_known_type else LIKELY_EXTERNAL)),)
    rule = SEQUENCE_ARGUMENTS.get(callee.name) if is_sequence and is_closure else ARGUMENTS.get(callee.name)
    if rule and (is_sequence or position):
        return rule(call)
    may_be_own = is_closure or callee.arguments or (callee.owner and callee.owner.arguments)
    return NOT_KNOWN if may_be_own else EXTERNAL
