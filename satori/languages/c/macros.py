"""Hides the macros that decorate declarations, knowing only their shape: they are defined in other files.

A declaration has one type and one name. Where it has more words than that, those spelled like macros give way.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator

from msgspec import Struct

from satori.languages.c.directives import Span, blank

MAX_HEAD_TOKENS = 2000

_MACRO = re.compile(rb"_*+[A-Z][A-Z0-9_]++|__\w++|_[A-Z]\w*_")
_RESERVED = re.compile(rb"__(?!attribute|declspec)[a-z]\w*+")
_MAY_BE_MACRO = re.compile(rb"[A-Z]|__")
_UP_TO_BOUNDARY = re.compile(rb"\s*+([^;{}]*+)([;{}]?)")
_SUSPECT = re.compile(
    rb"\b(?:_*+[A-Z][A-Z0-9_]++\b|_[_A-Z]|(?:class|struct|union|namespace|extern|template|slots|signals)\b)"
)
_BLANK_LINE = re.compile(rb"[ \t\r]*+\n[ \t\r]*+\n")
_CONVERSION = re.compile(rb"operator\s++(?!new\b|delete\b)\w")
_TOKEN = re.compile(rb"[\w\x80-\xff]++|::|->|\S")
_CALLING_CONVENTION = re.compile(rb"\(\s*+(\w++)\s*+\*\s*+\w++\s*+\)\s*+\(")
_PARAMETER_NOTE = re.compile(
    rb"(?:[*&]\s*+|\b(?:int|char|long|bool|[A-Z]\w*+|\w+_t)\s++)(?!const\b)[a-z]\w*+\s++([A-Z_]\w++)\s*+[,)]"
)
_POINTER_NOTE = re.compile(rb"[(,]\s*+(?:(?:const|struct|union|unsigned)\s++)*+\w++\s++(__[a-z]\w*+)\s*+\*")
_NAME_THEN_MORE = re.compile(rb"\(\s*+(\w++)\s*+(,)(?!\s*+\w++\s*+\))")
_WRAPPED_FUNCTION = re.compile(rb"\(\s*+(?:\w++[\s*]++)++\w++\s*+\(.*\)\s*+\)", re.DOTALL)
# A macro that is a statement with no `;`, or the head of a block: `TRY {`, `EACH_CASE(X)`.
_STATEMENT = re.compile(
    rb"[;{}]((?:\s*+[A-Z][A-Z0-9_]++(?:[ \t]*+\((?:[^(){};]++|\([^(){};]*+\))*+\))?+"
    rb"(?=[ \t\r]*+(?:\{|\n\s*+[\w{}])))++)"
)
# Among enumerators: `EACH(X)`, a `PRIVATE_KINDS` with no comma, `OLD DEPRECATED(2)`.
_ENUMERATOR_MACRO = re.compile(
    rb"[{,](?:\s*+\w++[ \t]++(?=\w))?((?:\s*+\w++(?:\s*+\((?:[^()]++|\([^()]*+\))*+\)|(?=[ \t\r]*+\n\s*+\w)))++)"
)
_GUARDED_NAME = re.compile(rb"\(\s*+\w++\s*+\)\s*+\(")  # `number_t (parse)(void)`
_MEMBERS = re.compile(rb"\s*+(?:final\s*+)?\{[^;{}]*+;")
# Each starts with a word of its own, which is found many times faster than one of several.
_TYPE_DEFINITIONS = (
    re.compile(rb"typedef\s"),
    re.compile(rb"using\s++\w++\s*+="),
    *(re.compile(tag + rb"\b[^;(){}=]{0,200}+\{") for tag in (b"struct", b"class", b"union", b"enum")),
)

_NAME = b"a name"  # The text of a token that is known to be no macro.
_CLOSERS = {b"(": b")", b"[": b"]", b"<": b">"}
_TAGS = frozenset(b"class struct union enum namespace".split())
_LABELS = frozenset(b"public protected private signals slots".split())
_OPENERS = frozenset(b"template typedef using friend static_assert extern explicit virtual".split())
_PRIMITIVES = frozenset(b"void char short int long float double signed unsigned bool auto __int64 __int128".split())
_QUALIFIERS = frozenset(
    b"const volatile static inline constexpr consteval constinit mutable register restrict thread_local typename "
    b"noexcept override final export * &".split()
)
_BUILT_IN_CALLS = frozenset(b"decltype typeof alignas noexcept throw explicit".split())

# Most declarations have just a type and a name, so that nothing outside their parentheses is hidden.
_SPECIAL_WORDS = b"|".join(
    sorted((_TAGS | _LABELS | _OPENERS | _QUALIFIERS | _BUILT_IN_CALLS | {b"operator"}) - {b"*", b"&"})
)
_PLAIN_DECLARATION = re.compile(
    rb"""(?:(?:static|const|inline|extern)\s++)*+
    (?:(?:(?:unsigned|signed|long|short)\ (?=(?:int|long|short|char)\b))++|(?:struct|union|enum)\ )?+
    (?!(?:%b)\b)[A-Za-z_]\w*+\b[ \t]*+(?:\*[ \t]*+(?:const\b[ \t]*+)?+)*+\n?+  # The type.
    (?:\(\*\w++\)\s*+\([^();{}]*+\)\s*+;  # A pointer to a function,
      |(?!(?:%b)\b)[a-z]\w*+\s*+  # or the name
       (?:\([^();{}]*+\)\s*+[;{]  # of a function
         |(?:\[[^][();{}]*+\]\s*+)*+(?:;|=[^;{}"]*+[;{])))  # or of a variable.
    """
    % (_SPECIAL_WORDS, b"|".join((_SPECIAL_WORDS, *sorted(_PRIMITIVES)))),
    re.VERBOSE,
)


class _Token(Struct):
    text: bytes
    start: int
    end: int  # Past the `<...>` or `(...)` that follows a word.
    arguments: int = 0  # Where that `(` is.

    @property
    def is_word(self) -> bool:
        return self.text[:1].isalpha() or self.text[:1] == b"_" or not self.text.isascii()

    @property
    def is_macro(self) -> bool:
        return self.text not in _PRIMITIVES and _MACRO.fullmatch(self.text) is not None


def hide_macros(code: bytearray) -> None:
    """Blank the macros in code that has no comments or directives. Only statements outside functions are read."""
    text = bytes(code)
    scopes: list[tuple[bytes, bytes]] = []  # The keyword and the name of each open class or namespace.
    type_starts = sorted(found.start() for pattern in _TYPE_DEFINITIONS for found in pattern.finditer(text))
    start = 0
    has_type = False
    while start < len(text) and (statement := _UP_TO_BOUNDARY.match(text, start)):
        start, end = statement.span(1)
        closer = statement[2] or b"}"
        tokens: list[_Token] = []
        if closer == b"{" or _SUSPECT.search(text, start, end):
            spans = _notes(text, start, end)
            if has_type or not _PLAIN_DECLARATION.match(text, start):
                tokens = _tokens(text, start, end)
                spans += _noise(text, tokens, closer, has_type, scopes[-1][1] if scopes else b"")
            for first, last in spans:
                code[first:last] = blank(text[first:last])
            tokens = [token for token in tokens if code[token.start] != ord(" ")]
            if spans and closer == b";" and not (has_type or code[start:end].strip()):
                code[end] = ord(" ")  # C's grammar allows no empty member.
        start = end + 1
        has_type = False
        if closer == b"}" and scopes:
            has_type = scopes.pop()[0] not in (b"namespace", b"extern")
        elif closer == b"{":
            keyword, name = _scope(tokens) if tokens else (b"", b"")
            if keyword == b"enum":
                start = past_block(text, start)
                has_type = True
                for call in _ENUMERATOR_MACRO.finditer(text, end, start):
                    is_whole = text[call.start() + 1 : call.start(1)] == b"" and text.startswith(b",", call.end())
                    stop = call.end() + 1 if is_whole else call.end()  # A whole enumerator takes its comma with it.
                    code[call.start(1) : stop] = blank(text[call.start(1) : stop])
            elif keyword:
                scopes.append((keyword, name))
            else:
                start = past_block(text, start)
                defines_type = bisect_left(type_starts, end) < bisect_left(type_starts, start)
                _hide_statements(code, text, end, start, defines_type)


def _hide_statements(code: bytearray, text: bytes, start: int, end: int, defines_type: bool) -> None:
    """Blank a block unless it defines a type. Most of what the grammar rejects is in such blocks."""
    if text[end - 1] == ord("}") and not defines_type:
        code[start + 1 : end - 1] = blank(text[start + 1 : end - 1])
        return
    for statement in _STATEMENT.finditer(text, start, end):
        code[statement.start(1) : statement.end(1)] = blank(statement[1])


def past_block(text: bytes, start: int) -> int:
    """Return the offset after the `}` that closes the block which is open at `start`."""
    depth = 1
    while (closing := text.find(b"}", start)) >= 0:
        depth += text.count(b"{", start, closing) - 1
        start = closing + 1
        if not depth:
            return start
    return len(text)


def _tokens(text: bytes, start: int, end: int) -> list[_Token]:
    """Split a statement into tokens. A bracketed group is one token, or part of the word before it."""
    tokens: list[_Token] = []
    closers: list[bytes] = []
    for count, match in enumerate(_TOKEN.finditer(text, start, end)):
        word = match[0]
        if count > MAX_HEAD_TOKENS:
            return []
        if closers:
            if word == closers[-1]:
                closers.pop()
            elif word in _CLOSERS and (word != b"<" or closers[-1] == b">"):  # In parentheses, `<` may compare.
                closers.append(_CLOSERS[word])
            tokens[-1].end = match.end()
            continue
        before = tokens[-1] if tokens and tokens[-1].is_word and not tokens[-1].arguments else None
        if before and before.text == b"operator" and word != b"(":
            before.end = match.end()
        elif before and word in (b"(", b"<") and (before.is_macro or not _GUARDED_NAME.match(text, match.start())):
            closers.append(_CLOSERS[word])
            before.arguments = match.start() if word == b"(" else 0
        else:
            tokens.append(_Token(word, *match.span()))
            if word in (b"(", b"["):
                closers.append(_CLOSERS[word])
    if closers[:1] == [b">"]:  # It was a comparison.
        tokens[-1].end = tokens[-1].start + len(tokens[-1].text)
    return tokens


def _scope(tokens: list[_Token]) -> tuple[bytes, bytes]:
    """Return the keyword and name of what a `{` after these tokens opens. A function or an initializer has none."""
    texts = [token.text for token in tokens]
    if texts[-3:] == [b"extern", b'"', b'"'] or texts == [b"export"]:
        return b"extern", b""
    at = next((at for at, text in enumerate(texts) if text in _TAGS), None)
    if at is None or b"=" in texts or b"(" in texts:
        return b"", b""
    head = tokens[at : texts.index(b":", at) if b":" in texts[at:] else None]
    if any(token.arguments and token.text not in _BUILT_IN_CALLS for token in head):
        return b"", b""
    return texts[at], next((token.text for token in reversed(head) if token.text != b"final"), b"")


def _notes(text: bytes, start: int, end: int) -> list[Span]:
    """Find the macros inside parentheses: `(CALLBACK *handler)(...)`, `(void *data UNUSED)`, `(char __user *to)`."""
    if not _MAY_BE_MACRO.search(text, start, end):
        return []
    patterns = (_CALLING_CONVENTION, _PARAMETER_NOTE, _POINTER_NOTE)
    matches = (match for pattern in patterns for match in pattern.finditer(text, start, end))
    return [match.span(1) for match in matches if _MACRO.fullmatch(match[1])]


def _noise(code: bytes, tokens: list[_Token], closer: bytes, has_type: bool, owner: bytes) -> Iterator[Span]:
    """Yield what to hide of one statement. It `has_type` if it follows the body of a struct, as in `} name;`."""
    words: list[_Token] = []  # Candidates for the type and the name.
    tag = b""
    primitive = False
    at = 0
    while at < len(tokens):
        token = tokens[at]
        text = token.text
        following = [after.text for after in tokens[at + 1 : at + 3]]
        at += 1
        if b":" in following and (text in _LABELS or (token.is_macro and not (tag or words or token.arguments))):
            colon = at + following.index(b":")
            if text in _LABELS or colon == at:
                yield from _macros(words)
                standard = text in (b"public", b"protected", b"private")
                yield (token.end, tokens[colon].start) if standard else (token.start, tokens[colon].end)
                words = []
                at = colon + 1
                continue
        if text == b"template" and code[token.end - 1] == ord(">"):
            # Parameters name nothing we keep, and a slip of the grammar in them can end the enclosing class.
            yield code.index(b"<", token.start) + 1, token.end - 1
        if text in _TAGS or text in _OPENERS or (text == b"~" and tokens[at - 2].text != b"::"):
            yield from _macros(words)
            words = []
            tag = text if text in _TAGS else tag
        elif _CONVERSION.match(code, token.start):
            yield from _macros(words)  # It has no type before it.
            words = [token]
            break
        elif text == b"::" and words and words[-1].end == token.start:
            # One name, and no macro whatever its parts look like.
            if following[:1] == [b"~"]:
                at += 1
            if at < len(tokens):
                is_constructor = words[-1].text == tokens[at].text
                owner = _NAME if is_constructor else owner
                words[-1] = _Token(_NAME, words[-1].start, tokens[at].end, tokens[at].arguments)
                at += 1
                if _CONVERSION.match(code, tokens[at - 1].start):
                    yield from ((one.start, one.end) for one in tokens[:at] if one.text in (b"inline", b"constexpr"))
                    yield from _macros(words)
                    return
                if words[-1].arguments:
                    break
        elif text in _QUALIFIERS or text in (b'"', b"::", b"~", b"alignas") or (text == b"[" and not words):
            continue
        elif not token.is_word:
            at -= 1
            break
        elif token.is_macro and not (words or has_type) and text != owner and _BLANK_LINE.match(code, token.end):
            yield token.start, token.end  # It opens a namespace, or expands to whole declarations.
        else:
            if not (primitive and text in _PRIMITIVES):
                words.append(token)
            primitive |= text in _PRIMITIVES
            may_be_name = len(words) == 2 or (len(words) > 2 and closer == b"{")
            if may_be_name and _is_reserved_name(token, words[0], following):
                token.text = _NAME
            if token.arguments and text not in _BUILT_IN_CALLS and (text == owner or not token.is_macro):
                break
    rest = tokens[at:]
    if words and rest and _GUARDED_NAME.match(code, rest[0].start):  # C++'s grammar would see a call.
        yield from ((rest[0].start, rest[0].start + 1), (rest[0].end - 1, rest[0].end))
    is_pointer = any(token.text == b"*" for token in tokens[:at])  # `struct node *AS_NODE(void *data) {`
    if tag and not is_pointer and _names_a_type(tag, words, closer, rest):
        # `struct stat info {}` is a variable, but nobody writes one with `class`, with bases or with members.
        is_sure = tag == b"class" or bool(rest) or (bool(words) and _MEMBERS.match(code, words[-1].end) is not None)
        yield from _around_type_name(words, is_sure)
    elif closer == b"}":
        yield from _macros(words)
    elif closer == b";" and not (has_type or rest or tag) and _is_lone_call(code, words, owner):
        yield tokens[0].start, words[0].end
    elif len(words) == 1 and (call := words[0]).is_macro and call.arguments and call.text != owner and not rest:
        yield from _around_call(code, call, closer)
    elif closer == b";" and not (has_type or rest or tag) and _only_calls(words, owner):
        yield from _macros(words)
    else:
        yield from _around_declarator(words, rest, has_type, owner)


def _is_reserved_name(token: _Token, before: _Token, following: list[bytes]) -> bool:
    """Tell whether a function's name is spelled like a compiler's macro, as in `int __flush(void) LOCKED`."""
    is_last = not following or not following[0][:1].isalpha() or _MACRO.fullmatch(following[0]) is not None
    return bool(token.arguments) and is_last and not before.is_macro and _RESERVED.fullmatch(token.text) is not None


def _macros(tokens: list[_Token]) -> Iterator[Span]:
    return ((token.start, token.end) for token in tokens if token.is_macro)


def _around_call(code: bytes, call: _Token, closer: bytes) -> Iterator[Span]:
    """Yield what to hide of a macro call that is all of a declaration, or all of a function's head."""
    if _WRAPPED_FUNCTION.fullmatch(code, call.arguments, call.end):  # `UNUSED(static int f(void))`
        yield from ((call.start, call.arguments + 1), (call.end - 1, call.end))
    elif closer == b";":
        yield call.start, call.end
    elif b'"' in code[call.arguments : call.end]:  # `TEST_CASE("adds") {` reads as a function without them.
        yield call.arguments + 1, call.end - 1
    elif (first := _NAME_THEN_MORE.match(code, call.arguments)) and first[1] not in _PRIMITIVES:
        yield first.start(2), call.end - 1  # `HANDLER(close, int, fd) {` is known by its first argument.


def _is_lone_call(code: bytes, words: list[_Token], owner: bytes) -> bool:
    """Recognize `static DEFINE_LOCK(x);`, and outside classes, where it is no constructor, `module_init(x);`."""
    if len(words) != 1 or not (call := words[0]).arguments or call.text in (owner, _NAME):
        return False
    is_macro = call.is_macro or not (owner or call.text.startswith(b"operator"))
    return is_macro and not _WRAPPED_FUNCTION.fullmatch(code, call.arguments, call.end)


def _only_calls(words: list[_Token], owner: bytes) -> bool:
    """Recognize `REGISTER(x);`, which declares nothing that can be named, unlike `DWORD SIZE;`."""
    if not all(word.is_macro and word.text != owner for word in words):
        return False
    return len(words) == 1 or (bool(words) and bool(words[-1].arguments))


def _names_a_type(tag: bytes, words: list[_Token], closer: bytes, rest: list[_Token]) -> bool:
    if (words and words[-1].arguments and not words[-1].is_macro) or (rest and rest[0].text != b":"):
        return False
    return closer == b"{" or tag == b"class"


def _around_type_name(words: list[_Token], is_sure: bool) -> Iterator[Span]:
    """Yield what to hide around the name in `class API Name FINAL`."""
    names = [word for word in words if not word.arguments]
    name = next((word for word in reversed(names) if not word.is_macro), names[-1] if names else None)
    yield from ((word.start, word.end) for word in words if word is not name and (word.is_macro or is_sure))


def _around_declarator(words: list[_Token], rest: list[_Token], has_type: bool, owner: bytes) -> Iterator[Span]:
    """Yield what to hide of a declaration so that one type and one name are left."""
    if not words:
        return
    plain = sum(not word.is_macro for word in words)
    needed = 1 if has_type else 2
    # Macros after the name: `int count GUARDED_BY(lock)`.
    while len(words) > needed and words[-1].is_macro and (plain >= needed or words[-1].text == b"__attribute__"):
        yield words[-1].start, words.pop().end
    name = words[-1]
    if name.is_macro and name.arguments and has_type:
        yield name.start, name.end
    stop = next((at for at, token in enumerate(rest) if token.text in (b":", b"=", b"->", b",", b"requires")), None)
    if name.arguments or (rest and rest[0].text in (b"(", b"[")):
        yield from _macros(rest[:stop])
    if name.arguments and (name.text == owner or (stop is not None and rest[stop].text == b":")):
        needed = 1  # A constructor.
    if rest and rest[0].text == b"(" and not name.arguments:
        needed = 1  # The name is in the parentheses: `API char *(*hook)(void)`.
    # One of several macros may be the type. The first without arguments is kept, so that the signature has them all.
    candidates = words if needed == 1 and plain else words[:-1]
    spare = [word for word in reversed(candidates) if word.is_macro and word.text != owner]
    spare.sort(key=lambda word: not word.arguments)
    surplus = max(0, len(words) - needed)
    yield from _macros(spare[:surplus])
    yield from ((word.arguments, word.end) for word in spare[surplus:] if word.arguments)
    if name.arguments and needed == 2 and surplus > len(spare):  # `noinline int f(void)`
        unknown = [word for word in words[:-1] if not (word.is_macro or word.arguments or word.text in _PRIMITIVES)]
        yield from ((word.start, word.end) for word in unknown[: surplus - len(spare)] if word.text.islower())
