"""Tells which declaration comes next, and binds its name."""

from satori.extract.expressions import Builtin, Defined, Expression, InstanceOf, last_name
from satori.extract.facts import NO_SYMBOL
from satori.extract.uses import CLASS, FUNCTION, MODULE, VALUE, Binding, Use
from satori.languages.kotlin.reading import classes, functions, types, variables
from satori.languages.kotlin.reading.cursor import Cursor, Name
from satori.languages.kotlin.terms import EXTENDS, EXTENSION_KEY, INVOKE

_KEYWORDS = frozenset(("class", "interface", "object", "fun", "val", "var", "typealias", "constructor"))
STARTS = _KEYWORDS | types.MODIFIERS | {"@", "context"}
_WITHOUT_INVOKE_WORDS = "String Int Long Float Double Boolean List MutableList Set Map Array Any"
_WITHOUT_INVOKE = frozenset(_WITHOUT_INVOKE_WORDS.split())


def declaration(cursor: Cursor) -> bool:
    """Read a declaration if one comes next, and tell whether it did. Annotations are read in any case."""
    modifiers = types.modifiers(cursor)
    contexts = cursor.position + 1 if _has_contexts(cursor) else 0
    if contexts:
        start = cursor.at
        cursor.go(cursor.closers[contexts] + 1)
        cursor.hide(start)
        more = types.modifiers(cursor)
        modifiers = types.Modifiers(modifiers.words + more.words, modifiers.flags | more.flags, more.jvm_name)
    word, following = cursor.word, cursor.peek()
    if (
        word in ("class", "interface")
        or (word, following) == ("fun", "interface")
        or (word == "object" and (following not in (":", "{") or "companion" in modifiers.words))
    ):
        classes.class_declaration(cursor, modifiers)
    elif word == "typealias":
        classes.type_alias(cursor, modifiers)
    elif word in ("val", "var") and (cursor.scope.kind == FUNCTION or _is_scripts_own(cursor)):
        variables.local(cursor)
    elif word in ("val", "var"):
        variables.property_declaration(cursor, modifiers, _function_scope(cursor, contexts))
    elif word == "fun" and not _is_anonymous(cursor):
        functions.function(cursor, modifiers, _function_scope(cursor, contexts))
    elif word == "constructor" and cursor.scope.kind == CLASS:
        functions.secondary_constructor(cursor, modifiers, _function_scope(cursor, contexts))
    else:
        return False
    return True


def _is_scripts_own(cursor: Cursor) -> bool:
    """Tell whether a variable of a script is in a block, or takes a value apart."""
    is_pattern = cursor.peek() == "(" and cursor.word_at(cursor.closers[cursor.position + 1] + 1) == "="
    return cursor.scope.kind == MODULE and (is_pattern or cursor.block_start > 0)


def _is_anonymous(cursor: Cursor) -> bool:
    return cursor.peek() == "(" and cursor.word_at(cursor.closers[cursor.position + 1] + 1) not in (".", "?")


def _has_contexts(cursor: Cursor) -> bool:
    if cursor.word != "context" or cursor.peek() != "(":
        return False
    return cursor.word_at(types.past_modifiers(cursor, cursor.closers[cursor.position + 1] + 1)) in _KEYWORDS


def _function_scope(cursor: Cursor, contexts: int) -> int:
    """Make a scope, with the context parameters or context receivers whose list opens at this token."""
    number = cursor.new_scope(FUNCTION, cursor.at)
    if not contexts:
        return number
    resumed = cursor.position
    cursor.go(contexts)
    with cursor.inside(number) as scope:
        for _ in cursor.listed("(", ")"):
            if cursor.peek() == ":":
                name = cursor.name()
                cursor.add_binding(name.text, Binding(types.declared(cursor), scope.start, 0, spaces=VALUE))
            else:
                functions.header(scope).contexts.append(types.instance(cursor))
    cursor.go(resumed)
    return number


def bind(cursor: Cursor, name: Name, binding: Binding) -> None:
    """Bind a declared name. One at the top level also gets a row, by which the rest of its package finds it."""
    cursor.add_binding(name.text, binding)
    if cursor.scope.kind == FUNCTION:
        binding.start, binding.end = name.at, cursor.block_end
        return
    if cursor.scope.kind == MODULE:
        cursor.add_reference(Use.EXTENDED, name.at, name.text)
    if type(binding.value) is Defined and cursor.scopes[binding.value.scope].flags & EXTENDS:
        cursor.add_reference(Use.EXTENDED, name.at, None, key=EXTENSION_KEY.format(name.text))
    if cursor.layout.named.get(name.at, NO_SYMBOL) == NO_SYMBOL and _is_outlined(cursor):
        cursor.rows.append((name.text, Use.UNREAD, name.at + 1, (0, name.at, name.text, [])))


def _is_outlined(cursor: Cursor) -> bool:
    """Tell whether the outline should have the members of the open scope, which it has not within a function."""
    scope = cursor.scope
    while scope.kind == CLASS and scope.name:
        scope = cursor.scopes[scope.parent]
    return scope.kind == MODULE


def note_callable(cursor: Cursor, name: Name, value: Expression) -> None:
    """Record that calling a name may call an `invoke` of the repository's, unless its type plainly has none."""
    written = value.type if type(value) is InstanceOf else value
    if type(written) is not Builtin and last_name(written) not in _WITHOUT_INVOKE:
        cursor.alias(INVOKE, name.text, name.at, cursor.number)
