"""Says what the standard library does with the repository's values. It goes by names, which other crates share."""

from collections.abc import Callable
from typing import TypeGuard

from satori.extract.expressions import TUPLE
from satori.graph.resolving.values import EXTERNAL, NOT_KNOWN, Foreign, Value, Values, union
from satori.languages.rust.terms import ARRAY, CONST_POINTER, MUT_POINTER, SLICE

# Gives the argument of a call. It is evaluated only if the result depends on it.
LazyArgument = Callable[[], Values]


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


# A bound by one of these traits says nothing of where a method comes from.
MARKERS = _names("Send Sync Sized Unpin Copy Clone Debug Display Default Eq PartialEq Ord PartialOrd Hash")
DERIVED = _names("default clone from")  # As `T::default()`, each gives a `T`.
GIVES_SELF = _names("clone to_owned as_ref as_mut project project_ref")  # If a derive or a macro has written them.
OF_MOST_TYPES = _names("to_string into try_into eq ne cmp partial_cmp hash fmt")
OF_THREAD_LOCALS = _names("with try_with")  # `thread_local!` hides the key that wraps the declared type.

# Types
_RAW_POINTERS = (CONST_POINTER, MUT_POINTER)
_POINTERS = _names(
    """Box Rc Arc Pin Cow Ref RefMut MutexGuard RwLockReadGuard RwLockWriteGuard ManuallyDrop AssertUnwindSafe Lazy
    LazyLock LazyCell Deref DerefMut Guard"""
).union(_RAW_POINTERS)
_UNSIZED = {ARRAY: SLICE, "Vec": SLICE, "String": "str", "PathBuf": "Path"}
_CELLS = _names("Cell RefCell UnsafeCell Mutex RwLock NonNull MaybeUninit AsRef AsMut Borrow Into")
_HOLDS_ONE = _POINTERS | _CELLS | _names("Weak Reverse")
_CONTAINER_ENDINGS = ("Vec", "Deque", "Map", "Set", "Heap", "List", "Option", "Iterator", SLICE, ARRAY)

# Functions
_VARIANTS = {"Some": "Option", "Ok": "Result", "Ready": "Poll", "Owned": "Cow", "Borrowed": "Cow"}
_CONSTRUCTORS = _names("new new_unchecked pin from default with_capacity from_iter")
_GIVES_ARGUMENT = _names("clone take replace leak from_raw into_raw into_inner read min max downgrade make_mut")

# Methods
_OF_POINTERS = {"Pin": _names("as_mut as_ref get_mut get_ref get_unchecked_mut"), "Cow": _names("into_owned to_mut")}
_OF_ANY_POINTER = _names("clone as_ref as_mut deref deref_mut")
_UNWRAPS = _names(
    """unwrap expect unwrap_or unwrap_or_else unwrap_or_default unwrap_unchecked get_or_insert get_or_insert_with
    get_or_init or_insert or_insert_with or_default into_inner swap_remove get_unchecked get_unchecked_mut"""
)
_OPENS_CELL = _names("get get_mut take replace borrow borrow_mut as_ref as_mut assume_init into")
_LOCKS = _names("lock try_lock read write try_read try_write try_borrow try_borrow_mut")
_KEEPS_TYPE = _names(
    """clone to_owned to_vec as_ref as_mut as_slice as_mut_slice as_deref as_deref_mut as_pin_mut borrow borrow_mut
    cloned copied filter rev skip skip_while take take_while step_by peekable fuse by_ref chain inspect inspect_err
    map_err or or_else ok ok_or ok_or_else context with_context replace split_off into_boxed_slice sorted cycle"""
)
_PICKS_ELEMENT = _names(
    """next next_back peek peek_mut first first_mut last last_mut nth find pop pop_front pop_back front front_mut back
    back_mut min max min_by max_by min_by_key max_by_key upgrade recv try_recv join"""
)
_LOOKS_UP = _names("get get_mut remove insert entry")
_ITERATES = _names("iter iter_mut into_iter drain par_iter par_iter_mut into_par_iter")
_GIVES_CALLBACK_RESULT = _names("and_then find_map map_or map_or_else with")
_GIVES_TYPE_ARGUMENT = _names(
    "into try_into parse sum product downcast downcast_ref downcast_mut cast extract transmute"
)
ITERATING = (
    _PICKS_ELEMENT
    | _ITERATES
    | _names(
        """map filter filter_map flat_map flatten find_map for_each any all collect enumerate zip rev skip take
        peekable fold"""
    )
)


def is_pointer(value: Value) -> TypeGuard[Foreign]:
    return isinstance(value, Foreign) and value.name in _POINTERS


def is_raw_pointer(value: Value) -> TypeGuard[Foreign]:
    return isinstance(value, Foreign) and value.name in _RAW_POINTERS


def is_array(value: Value) -> TypeGuard[Foreign]:
    return isinstance(value, Foreign) and value.name == ARRAY


def is_method_of_pointer(pointer: Foreign, method: str) -> bool:
    """Tell whether a method belongs to a pointer itself, and not to what it points to."""
    if pointer.name == "Guard":  # What `lock` gives: a `Result` in the standard library, a plain guard elsewhere.
        return method in _UNWRAPS or method in ("map_err", "ok")
    return method in _OF_POINTERS.get(pointer.name, ()) or method in _OF_ANY_POINTER


def pointee(value: Foreign) -> Values:
    """Return what a value dereferences to, and nothing if it has no `Deref`."""
    if value.name in _UNSIZED:
        return (Foreign(_UNSIZED[value.name], value.arguments[:1]),)
    return _first(value) if value.name in _POINTERS else ()


def _first(value: Foreign) -> Values:
    """Return a value's first type argument. What comes out of a nameless value is from outside too."""
    if value.arguments:
        return value.arguments[0]
    return NOT_KNOWN if value.name else EXTERNAL


def _error(result: Foreign) -> Values:
    return result.arguments[1] if len(result.arguments) > 1 else NOT_KNOWN


def element(value: Foreign) -> Values:
    """Return what iterating over a value gives."""
    return of(TUPLE, *value.arguments[:2]) if _is_map(value) else _first(value)


def item(value: Foreign) -> Values:
    """Return what indexing or awaiting a value gives."""
    return value.arguments[1] if _is_map(value) else _first(value)


def tried(value: Foreign) -> Values:
    """Return what `?` gives. It leaves a `Poll` in place."""
    if value.name == "Poll":
        return of("Poll", _elements(_first(value)))
    return _first(value)


def payload(value: Foreign, variant: str) -> Values:
    """Return what a pattern such as `Some(x)` or `Err(x)` binds."""
    if variant == "Err":
        return _error(value)
    return _first(value) if variant in _VARIANTS else NOT_KNOWN


def of(name: str, *arguments: Values) -> Values:
    """Return a value of the library's type of this name, with these type arguments."""
    return (Foreign(name, arguments),)


def _is_map(value: Foreign) -> bool:
    return value.name.endswith("Map") and len(value.arguments) > 1


def function_result(callee: Foreign, argument: LazyArgument) -> Values:
    """Return the result of a call such as `Some(x)`, `Box::new(x)` or `mem::take(x)`."""
    name = callee.name
    owner = callee.owner or Foreign()
    if name in DERIVED and callee.arguments:
        return callee.arguments[0]
    if name in _VARIANTS:
        return of(_VARIANTS[name], argument())
    if name in _CONSTRUCTORS and owner.name in _HOLDS_ONE and not owner.arguments:
        return of(owner.name, argument())
    if name in _GIVES_ARGUMENT and (owner.name in _HOLDS_ONE or owner.name in ("mem", "ptr", "cmp")):
        return argument()
    if name == "try_unwrap":
        return of("Result", _elements(argument()))
    if (name in _CONSTRUCTORS or name[:1].isupper()) and owner.name[:1].isupper():
        return NOT_KNOWN if owner.name in ("Default", "From") else (owner,)
    return NOT_KNOWN


def method_result(callee: Foreign, owner: Foreign, argument: LazyArgument) -> Values:
    """Return the result of a method. `argument` gives the last argument, or its result if that is a function."""
    name = callee.name
    if is_pointer(owner) and owner.name != "Guard":
        return (owner,) if name == "clone" and owner.name != "Box" else _first(owner)
    if name in ("into_inner", "get_mut") and owner.name in ("Mutex", "RwLock"):
        return of("Guard", _first(owner))
    if name in _UNWRAPS or (name in _OPENS_CELL and owner.name in _CELLS):
        return _first(owner)
    if name in _LOCKS and owner.name in _CELLS:
        return of("Guard", _first(owner))
    if name in _KEEPS_TYPE:
        return (owner,)
    if name in _GIVES_TYPE_ARGUMENT:
        written = callee.arguments[0] if callee.arguments else NOT_KNOWN
        return written if name in ("sum", "product", "cast") or written == NOT_KNOWN else of("Option", written)
    if name == "try_with":
        return of("Result", argument())
    if name in _GIVES_CALLBACK_RESULT:
        return argument()
    if name in ("map", "then", "then_some"):
        return of(owner.name if name == "map" else "Option", argument(), *owner.arguments[1:])
    if name in ("filter_map", "flat_map", "map_while"):
        return of("Iterator", _elements(argument()))
    is_container = owner.arguments or callee.arguments or owner.name.endswith(_CONTAINER_ENDINGS)
    return _container_result(name, owner, argument) if is_container else EXTERNAL


def _container_result(name: str, owner: Foreign, argument: LazyArgument) -> Values:
    """Return the result of a method of a collection or an iterator."""
    if name in _PICKS_ELEMENT or name in _LOOKS_UP:
        return item(owner) if name == "remove" and owner.name == "Vec" else of("Option", item(owner))
    if name in _ITERATES:
        return of("Iterator", element(owner))
    match name:
        case "values" | "values_mut" | "into_values":
            return of("Iterator", item(owner))
        case "keys" | "into_keys":
            return of("Iterator", _first(owner))
        case "enumerate":
            return of("Iterator", of(TUPLE, of("usize"), _first(owner)))
        case "zip":
            return of(owner.name, of(TUPLE, _first(owner), _elements(argument())))
        case "flatten":
            return of(owner.name, _elements(_first(owner)))
        case "windows" | "chunks" | "chunks_exact" | "chunks_mut":
            return of("Iterator", (owner,))
        case "collect":
            return of("Vec", _first(owner))
        case "transpose":
            return (owner,)
        case "unwrap_err" | "expect_err":
            return _error(owner)
    return NOT_KNOWN


def _elements(values: Values) -> Values:
    return union(element(value) if isinstance(value, Foreign) else NOT_KNOWN for value in values)


def callback_parameter(method: str, owner: Foreign, position: int) -> Values:
    """Return a parameter of the closure that is passed to a method."""
    if method in ("map_err", "or_else", "unwrap_or_else", "inspect_err"):
        return _error(owner)
    if method in ("fold", "try_fold") and position == 0:
        return NOT_KNOWN
    if _is_map(owner):
        return union(owner.arguments[position : position + 1])
    return _first(owner) if owner.arguments else NOT_KNOWN


def macro_result(name: str, argument: LazyArgument) -> Values:
    if name == "vec":
        return of("Vec", argument())
    if name in ("ready", "try"):
        return _elements(argument())
    if name in ("pin", "dbg"):
        return argument()
    return of("String") if name == "format" else NOT_KNOWN
