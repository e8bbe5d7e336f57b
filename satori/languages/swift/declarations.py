"""Reads imports, types, extensions and functions."""

from satori.extract.expressions import (
    FUNCTION_TYPE,
    SELF,
    Builtin,
    Defined,
    Either,
    Expression,
    Import,
    InstanceOf,
    TypeNamed,
    last_name,
)
from satori.extract.facts import NO_SYMBOL
from satori.extract.uses import ANY, CALLEE, CLASS, EXTENSION, FINAL, FUNCTION, VALUE, Binding, Use
from satori.languages.swift import properties, terms, types
from satori.languages.swift.cursor import Cursor, Unreadable
from satori.languages.swift.expressions import read_expression
from satori.languages.swift.properties import Head, read_attribute
from satori.languages.swift.terms import CALLABLE, INIT, PRIVATE, PUBLIC, STATIC, SUBSCRIPT
from satori.languages.swift.tokens import ON_NEW_LINE, TOUCHING, is_name

_ACCESS = {
    "private": PRIVATE,
    "fileprivate": PRIVATE,
    "internal": 0,
    "package": PUBLIC,
    "public": PUBLIC,
    "open": PUBLIC,
}
_MODIFIERS = frozenset(
    (*_ACCESS, "static", "class", "final", "override", "required", "convenience", "mutating", "nonmutating", "lazy",
     "weak", "unowned", "optional", "dynamic", "indirect", "nonisolated", "isolated", "distributed", "prefix",
     "postfix", "infix", "async", "consuming", "borrowing", "__consuming", "_const")
)  # fmt: skip
_TYPES = {"class": 0, "actor": FINAL, "struct": FINAL, "enum": FINAL | terms.ENUM, "protocol": terms.PROTOCOL}
_MEMBER_WORDS = frozenset((*_MODIFIERS, "func", "var", "let", SUBSCRIPT))
_CONTEXTUAL = frozenset(("actor", "macro"))


def read_declaration(cursor: Cursor) -> bool:
    """Read a declaration, if one is next, and tell whether it was."""
    words = cursor.words
    start = cursor.at
    if words[start] not in _STARTERS:
        return False
    head = _read_head(cursor)
    word = words[cursor.at]
    is_name_only = word in _CONTEXTUAL and (
        cursor.gaps[cursor.at + 1] == ON_NEW_LINE or not is_name(words[cursor.at + 1])
    )
    if word in _READERS and not is_name_only:
        _READERS[word](cursor, head)
        return True
    if words[start] != "@":  # What looked like a modifier was a name. An attribute may also stand before a macro.
        cursor.at = start
    return False


def _read_head(cursor: Cursor) -> Head:
    words = cursor.words
    head = Head(cursor.access if cursor.scope.kind != FUNCTION else 0, set(), [])
    while True:
        word = words[cursor.at]
        if word == "@":
            head.attributes.append(read_attribute(cursor))
        elif word in _MODIFIERS and (word != "class" or words[cursor.at + 1] in _MEMBER_WORDS):
            cursor.at += 1
            if words[cursor.at] == "(" and words[cursor.at + 2] == ")":  # `private(set)` hides nothing that is read.
                cursor.at += 3
                continue
            head.modifiers.add(word)
            head.marks = _ACCESS.get(word, head.marks)
        else:
            head.marks |= STATIC if "static" in head.modifiers or "class" in head.modifiers else 0
            return head


def _declare(cursor: Cursor, token: int, name: str, value: Expression, spaces: int, symbol: int = NO_SYMBOL) -> None:
    """Bind a name in the whole of the open block. If the outline has missed it, its callers are known to be lost."""
    at = cursor.starts[token]
    cursor.bind(name, Binding(value, at, cursor.block_start, cursor.block_end, False, symbol, spaces))
    if cursor.symbol_at(token) == NO_SYMBOL:
        cursor.unread.append((at, cursor.starts[token + 1]))


def _next_scope(cursor: Cursor) -> Defined:
    return Defined(len(cursor.scopes))


def _import(cursor: Cursor, head: Head) -> None:
    cursor.at += 1
    if cursor.words[cursor.at] in (*_TYPES, "func", "var", "let", "typealias"):
        cursor.at += 1
    token = cursor.at
    module = cursor.name()
    while cursor.take(".") and cursor.gaps[cursor.at] != ON_NEW_LINE:
        cursor.at += 1
    cursor.use(Use.IMPORT, token, Import(module), key=module)
    cursor.scopes[0].wildcards.append(Import(terms.TESTABLE + module if "testable" in head.attributes else module))
    if "_exported" in head.attributes:
        cursor.use(Use.IMPORT, token, Import(module), key=terms.REEXPORT)


def _type(cursor: Cursor, head: Head) -> None:
    flags = _TYPES[cursor.words[cursor.at]] | (FINAL if "final" in head.modifiers else 0)
    token = cursor.at = cursor.at + 1
    name = cursor.name()
    _declare(cursor, token, name, _next_scope(cursor), ANY | STATIC | head.marks)
    with cursor.opened(CLASS, name, cursor.symbol_at(token)) as scope:
        scope.flags = flags
        # A member that does not say is internal. Those of a protocol are as open as it is.
        cursor.access = head.marks & PUBLIC if flags & terms.PROTOCOL else 0
        types.read_type_parameters(cursor)
        _read_body(cursor)


def _extension(cursor: Cursor, head: Head) -> None:
    token = cursor.at = cursor.at + 1
    subject = types.named_type(types.read_type(cursor))
    key = "Optional" if cursor.words[cursor.at - 1] == "?" else _key_of(subject)
    with cursor.opened(EXTENSION, key) as scope:
        scope.subject = subject
        if key == "Optional":
            scope.generics["Wrapped"] = None if subject == key else InstanceOf(subject)
            scope.subject = key
        cursor.use(Use.EXTENDED, token, scope.subject, key=key)
        cursor.access = head.marks
        _read_body(cursor)


def _key_of(written: Expression) -> str:
    return written.name if type(written) is Builtin else last_name(written)


def _read_body(cursor: Cursor) -> None:
    """Read the bases, the constraints and the members of the open type or extension."""
    scope = cursor.scope
    has_more = cursor.take(":")
    while has_more and cursor.words[cursor.at] != "{":
        is_suppressed = cursor.words[cursor.at] == "~"
        token = cursor.at
        written = types.named_type(types.read_type(cursor))
        for base in () if is_suppressed else written.options if type(written) is Either else (written,):
            scope.bases.append(base)
            cursor.use(Use.BASE, token, base)
        has_more = cursor.take(",")
    types.read_constraints(cursor)
    if scope.flags & terms.PROTOCOL and "Self" in scope.generics:  # `where Self: A` is another spelling of `: A`.
        bound = types.named_type(scope.generics.pop("Self"))
        scope.bases += bound.options if type(bound) is Either else (bound,)
    scope.start = cursor.starts[cursor.at]
    cursor.block()
    for name, bound in scope.generics.items():  # Another file may call a bound's initialiser by this name.
        written = types.named_type(bound)
        for part in written.options if type(written) is Either else (written,):
            if known := last_name(part):
                cursor.alias(known, name, scope.start, cursor.number)


def _alias(cursor: Cursor, head: Head) -> None:
    token = cursor.at = cursor.at + 1
    name = cursor.name()
    outer = cursor.number
    with cursor.opened(FUNCTION) as scope:
        inner = cursor.number
        scope.flags = terms.ALIAS
        types.read_type_parameters(cursor)
        cursor.need("=")
        written = types.named_type(types.read_type(cursor))
        types.read_constraints(cursor)
    _declare(cursor, token, name, TypeNamed(written), ANY | STATIC | head.marks, cursor.symbol_at(token))
    binding = cursor.scope.names[name][-1]
    binding.scope = inner
    for part in written.options if type(written) is Either else (written,):
        if part is not written or type(part) is Builtin:  # A plain name has been noted with the binding.
            cursor.alias(_key_of(part), name, binding.at, outer)


def _associated_type(cursor: Cursor, head: Head) -> None:
    cursor.at += 1
    name = cursor.name()
    bound = types.read_type(cursor) if cursor.take(":") else None
    while cursor.take(","):
        bound = types.both(bound, types.read_type(cursor))
    if cursor.take("="):
        types.read_type(cursor)
    cursor.scope.generics[name] = bound
    types.read_constraints(cursor)


def _cases(cursor: Cursor, head: Head) -> None:
    if not cursor.scope.flags & terms.ENUM:
        raise Unreadable
    own = InstanceOf(Defined(cursor.number))
    spaces = VALUE | CALLEE | STATIC | PUBLIC
    while cursor.take("case") or cursor.take(","):
        token = cursor.at
        name = cursor.name()
        if cursor.words[cursor.at] == "(":
            _declare(cursor, token, name, _next_scope(cursor), spaces | CALLABLE)
            with cursor.opened(FUNCTION, name, cursor.symbol_at(token)) as scope:
                scope.flags = FINAL | terms.ON_TYPE | terms.ENUM
                scope.returns = SELF
                _read_parameters(cursor)
        else:
            _declare(cursor, token, name, own, spaces, cursor.symbol_at(token))
        if cursor.take("="):
            read_expression(cursor)
        if cursor.words[cursor.at] != ",":
            return


def _function(cursor: Cursor, head: Head) -> None:
    """Read a function, an initialiser, a deinitialiser, a subscript or a macro."""
    keyword = cursor.words[cursor.at]
    if keyword in ("func", "macro"):
        cursor.at += 1
    token = cursor.at
    name = _function_name(cursor)
    is_final = "final" in head.modifiers or "static" in head.modifiers or head.marks & PRIVATE
    marks = head.marks | (STATIC if keyword == INIT else 0)
    _declare(cursor, token, name, _next_scope(cursor), VALUE | CALLEE | CALLABLE | marks)
    with cursor.opened(FUNCTION, name, cursor.symbol_at(token)) as scope:
        scope.flags = (FINAL if is_final else 0) | (terms.ON_TYPE if head.marks & STATIC else 0)
        scope.flags |= terms.DISFAVOURED if "_disfavoredOverload" in head.attributes else 0
        types.read_type_parameters(cursor)
        if keyword != "deinit":
            _read_parameters(cursor)
        scope.flags |= terms.ASYNC if types.read_effects(cursor) else 0
        scope.returns = types.read_type(cursor) if cursor.take("->") else SELF if keyword == INIT else Builtin("()")
        if keyword == "macro" and cursor.take("="):
            read_expression(cursor)
        types.read_constraints(cursor)
        if cursor.words[cursor.at] == "{" and keyword == SUBSCRIPT:
            properties.read_accessors(cursor, scope.returns)
        elif cursor.words[cursor.at] == "{":
            cursor.block(scope.returns)


def _function_name(cursor: Cursor) -> str:
    words = cursor.words
    start = cursor.at
    if is_name(words[start]):
        name = cursor.name()
        if name == INIT and words[cursor.at] in "?!":
            cursor.at += 1
        return name
    cursor.at += 1
    while cursor.gaps[cursor.at] == TOUCHING and words[cursor.at] != "(":
        if words[cursor.at] == "<" and is_name(words[cursor.at + 1]):
            break
        cursor.at += 1
    return "".join(words[start : cursor.at])


def _read_parameters(cursor: Cursor) -> None:
    scope = cursor.scope
    scope.extra = []
    for _ in cursor.listed():
        while cursor.words[cursor.at] == "@" and not scope.flags & terms.ENUM:
            read_attribute(cursor)
        label, token = _parameter_names(cursor)
        start = cursor.at
        declared = types.read_type(cursor)
        written = cursor.words[start : cursor.at]
        is_function = type(declared) is Builtin and declared.name == FUNCTION_TYPE
        traits = terms.TAKES_CLOSURE if is_function else 0
        traits |= terms.IS_OPTIONAL if written[-1] in "?!" else 0
        passed = inside = declared
        if "autoclosure" in written and type(declared) is Builtin:
            passed = declared.arguments[0]
            traits &= ~terms.TAKES_CLOSURE
        if cursor.take("...") or written[0] == "repeat":
            traits |= terms.COLLECTS
            inside = Builtin("Array", (declared,))
        if cursor.take("="):
            traits |= terms.HAS_DEFAULT
            read_expression(cursor, passed)
        scope.labels.append(label)
        scope.parameters.append(passed)
        scope.extra.append(traits)
        if token >= 0:
            cursor.bind_local(token, inside, marks=terms.DECLARED_OPTIONAL if written[-1] == "?" else 0)


def _parameter_names(cursor: Cursor) -> tuple[str, int]:
    """Read a parameter's label and its name. Return the label and the name's token, which a case's may lack."""
    words = cursor.words
    first = cursor.at
    count = 1 if words[first + 1] == ":" else 2 if words[first + 2] == ":" else 0
    if not count or not is_name(words[first]):
        return "", -1
    cursor.at += count + 1
    has_label = words[first] != "_" and (count == 2 or cursor.scope.name != SUBSCRIPT)
    return words[first].removeprefix("`") if has_label else "", first + count - 1


def _operator(cursor: Cursor, head: Head) -> None:
    """Step over the declaration of an operator or of a group of precedence."""
    cursor.at += 1
    while cursor.gaps[cursor.at] != ON_NEW_LINE or cursor.words[cursor.at] == "{":
        cursor.at = cursor.partners.get(cursor.at, cursor.at) + 1


_READERS = {
    "import": _import,
    "extension": _extension,
    "typealias": _alias,
    "associatedtype": _associated_type,
    "case": _cases,
    **dict.fromkeys(_TYPES, _type),
    **dict.fromkeys(("func", "macro", INIT, "deinit", SUBSCRIPT), _function),
    **dict.fromkeys(("let", "var"), properties.read_variables),
    **dict.fromkeys(("operator", "precedencegroup"), _operator),
}
_STARTERS = frozenset(("@", *_MODIFIERS, *_READERS))
