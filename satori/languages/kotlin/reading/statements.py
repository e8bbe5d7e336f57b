"""Reads statements, and the expressions that steer: `if`, `when`, `try` and jumps."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from satori.extract.expressions import NOTHING, Builtin, Defined, Either, Element, Expression
from satori.languages.kotlin.reading import calls, casts, declarations, expressions, types, variables
from satori.languages.kotlin.reading.cursor import Cast, Cursor
from satori.languages.kotlin.terms import LAMBDA, Placed

JUMPS = ("return", "return@", "throw", "break", "break@", "continue", "continue@")
UNIT = Builtin("void")

_ASSIGNMENTS = frozenset(("=", "+=", "-=", "*=", "/=", "%="))
_AFTER_A_JUMP = frozenset((";", "}", ")", "]", ",", "else"))
_MAX_BRANCHES = 6  # Those that say what type a `when` has.


def statement(cursor: Cursor) -> Expression:
    """Read a statement or a declaration, and return its value."""
    if cursor.word in declarations.STARTS and declarations.declaration(cursor):
        return UNIT
    if variables.starts_full_pattern(cursor):
        variables.local(cursor)
        return UNIT
    if cursor.word in _LOOPS:
        _LOOPS[cursor.word](cursor)
        return UNIT
    value = expressions.expression(cursor)
    if cursor.word not in _ASSIGNMENTS:
        return value
    cursor.advance()
    calls.expect(cursor, expressions.expression(cursor), value)
    if type(value) is str:
        casts.forget(cursor, value)
    return UNIT


@contextmanager
def braces(cursor: Cursor) -> Iterator[int]:
    """Open the block that starts here, and give the position of its closing brace."""
    closer = cursor.closers.get(cursor.position, 0)
    outer = cursor.block_start, cursor.block_end, cursor.brace_ends_call
    start = cursor.at
    cursor.expect("{")
    cursor.block_start, cursor.block_end, cursor.brace_ends_call = start, cursor.starts[closer] + 1, False
    yield closer
    cursor.go(closer + 1)
    cursor.block_start, cursor.block_end, cursor.brace_ends_call = outer


def block(cursor: Cursor) -> Expression:
    with braces(cursor) as closer:
        return _placed(cursor, cursor.each_until(closer, statement))


@contextmanager
def _own_names(cursor: Cursor) -> Iterator[None]:
    """End the variables and casts that what is read next has bound, though no braces are around it."""
    first = len(cursor.ranged)
    yield
    for binding in cursor.ranged[first:]:
        binding.end = min(binding.end, cursor.end + 1)
    del cursor.ranged[first:]


def _branch(cursor: Cursor, holding: Sequence[Cast] = ()) -> Expression:
    with _own_names(cursor):
        casts.from_here(cursor, holding)
        if cursor.word in (";", "else"):
            return UNIT
        if cursor.word == "{" and not calls.lists_parameters(cursor, cursor.position + 1):
            return block(cursor)
        return _placed(cursor, statement(cursor))


def _placed(cursor: Cursor, value: Expression) -> Expression:
    if type(value) is int:
        return NOTHING if value in cursor.never_return else value
    if value is None or value is NOTHING or type(value) in (Builtin, Defined, Placed):
        return value
    return Placed(value, cursor.end - 1)


def _either(branches: list[Expression]) -> Expression:
    options = [each for each in branches if each is not NOTHING]
    if UNIT in options:
        return UNIT
    return Either(tuple(options[: _MAX_BRANCHES - 1] + options[_MAX_BRANCHES - 1 :][-1:])) if options else NOTHING


def _parenthesized(cursor: Cursor) -> Expression:
    cursor.expect("(")
    value = expressions.expression(cursor)
    cursor.expect(")")
    return value


def _if(cursor: Cursor) -> Expression:
    """Read `if` with all its `else if`, which may be more than the stack has room for."""
    branches = []
    afterwards: list[Cast] = []
    with _own_names(cursor):
        while cursor.take("if"):
            test = casts.implied(cursor, _parenthesized(cursor))
            branches.append(_branch(cursor, test.if_true))
            if all(each is NOTHING for each in branches):
                afterwards += test.if_false
            if not _take_else(cursor):
                branches.append(UNIT)
                break
            casts.from_here(cursor, test.if_false)
        else:
            branches.append(_branch(cursor))
            if len(branches) == 2 and branches[1] is NOTHING:
                afterwards += test.if_true
    casts.from_here(cursor, afterwards)
    return _either(branches)


def _take_else(cursor: Cursor) -> bool:
    ahead = 1 if cursor.word == ";" else 0
    is_entry = cursor.peek(ahead + 1) == "->" or (cursor.peek(ahead + 1) == "if" and cursor.peek(ahead + 2) != "(")
    if cursor.peek(ahead) != "else" or is_entry:
        return False
    cursor.go(cursor.position + ahead + 1)
    return True


def _when(cursor: Cursor) -> Expression:
    cursor.advance()
    branches: list[Expression] = []
    with _own_names(cursor):
        subject: Expression = None
        if cursor.take("("):
            types.modifiers(cursor)
            subject = variables.local(cursor) if cursor.word == "val" else expressions.expression(cursor)
            cursor.expect(")")
        with braces(cursor) as closer:
            cursor.each_until(closer, lambda _: branches.append(_entry(cursor, subject)))
    return _either(branches)


def _entry(cursor: Cursor, subject: Expression) -> Expression:
    if cursor.word == "(":  # The grammar would take it for a call of the entry before.
        cursor.show_semicolon()
    tests = []
    while cursor.word not in ("->", "if"):
        word, at = cursor.word, cursor.at
        if word in ("is", "!is", "in", "!in", "else"):
            cursor.advance()
        if word in ("is", "!is"):
            tests.append(casts.implied(cursor, expressions.type_test(cursor, subject, word, at)))
        elif word != "else":
            tests.append(casts.implied(cursor, expressions.expression(cursor)))
        cursor.take(",")
    guard_start = cursor.at
    is_guarded = cursor.take("if")
    with _own_names(cursor):
        casts.from_here(cursor, tests[0].if_true if len(tests) == 1 else ())
        guarded = casts.implied(cursor, expressions.expression(cursor)).if_true if is_guarded else ()
        cursor.respellings += [(guard_start, cursor.at, b"")] * is_guarded
        cursor.expect("->")
        value = _branch(cursor, guarded)
    for test in () if is_guarded else tests:
        casts.from_here(cursor, test.if_false)
    return value


def _try(cursor: Cursor) -> Expression:
    cursor.advance()
    branches = [block(cursor)]
    while cursor.take("catch"):
        with _own_names(cursor):
            for _ in cursor.listed("(", ")"):
                variables.declare(cursor, variables.pattern(cursor), None)
            branches.append(block(cursor))
    if cursor.take("finally"):
        block(cursor)
    return _either(branches)


def _jump(cursor: Cursor) -> Expression:
    word = cursor.word
    cursor.advance()
    if word.endswith("@"):
        cursor.name()
    has_value = word == "throw" or (word.startswith("return") and not cursor.is_new_line)
    if has_value and cursor.word not in _AFTER_A_JUMP:
        value = expressions.expression(cursor)
        if word == "return":
            calls.expect(cursor, value, cursor.scope.returns)
        elif word == "return@" and cursor.scope.flags & LAMBDA:
            cursor.scope.results.append((cursor.end, value))
    return NOTHING


def _for(cursor: Cursor) -> None:
    cursor.advance()
    cursor.expect("(")
    pattern = variables.pattern(cursor)
    cursor.expect("in")
    iterated = expressions.expression(cursor)
    cursor.expect(")")
    with _own_names(cursor):
        variables.declare(cursor, pattern, Element(iterated))
        _branch(cursor)


def _while(cursor: Cursor) -> None:
    cursor.advance()
    _branch(cursor, casts.implied(cursor, _parenthesized(cursor)).if_true)


def _do(cursor: Cursor) -> None:
    """Read `do` and its test, which sees the variables of the body."""
    cursor.advance()
    with _own_names(cursor):
        if cursor.word == "{":
            closer = cursor.closers[cursor.position]
            cursor.advance()
            cursor.each_until(closer, statement)
            cursor.go(closer + 1)
        else:
            statement(cursor)
        cursor.expect("while")
        _parenthesized(cursor)


CONTROL: dict[str, Callable[[Cursor], Expression]] = {"if": _if, "when": _when, "try": _try}
CONTROL |= dict.fromkeys(JUMPS, _jump)
_LOOPS = {"for": _for, "while": _while, "do": _do}
