"""Works out the constants in a config that is code, without running it: strings, paths, lists and tables.

A value is a `str`, a `list`, a `dict`, a `Pattern`, False, or None where it is not known.
"""

import posixpath
from collections.abc import Callable
from typing import NamedTuple

from satori.languages.javascript.specifiers.node_paths import MAX_SIZE, Pattern, joined, library_result
from satori.languages.javascript.specifiers.tokens import Tokens

ROOT = "/\0"  # Starts an absolute path within the repository. No text can pose as it.
UNKNOWN_KEY = "\0"  # Stands in a table for the entries that are computed.

_MAX_STEPS = 200_000  # Constants may double each other.
_MAX_DEPTH = 60
_DECLARES = frozenset(("const", "let", "var", "function"))

Arguments = dict[str, object]  # Of the function that is being read, by the names of its parameters.


class _Function(NamedTuple):
    file: "Constants"
    parameters: int  # The position of their bracket, or of the only one.
    body: int


class Constants:
    def __init__(self, tokens: Tokens, path: str, cwd: str, imported: Callable[[str, str], object]) -> None:
        """`imported` takes a specifier and a name, and gives what that module exports under it."""
        self.tokens = tokens
        self._cwd = posixpath.join(ROOT, cwd).rstrip("/")
        self._imported = imported
        file = posixpath.join(ROOT, path)
        folder = posixpath.dirname(file)
        meta = {"url": file, "filename": file, "dirname": folder, "dir": folder}
        self._built_in = {"__dirname": folder, "__filename": file, "import": {"meta": meta}, "false": False}
        self._declared: dict[str, list[int]] = {}
        self._later: set[int] = set()  # The positions of names such as the `b` of `const a = 1, b = 2`.
        for at in range(len(tokens)):
            if tokens.word(at) in _DECLARES or tokens.word(at) == "import":
                later = self._later_names(at + 1)
                self._later.update(later)
                for name in (*self._names_bound(at + 1), *later):
                    self._declared.setdefault(tokens.word(name), []).append(name)
        self._steps = 0
        self._depth = 0

    def _names_bound(self, at: int) -> list[int]:
        tokens = self.tokens
        if tokens.kind(at) != "{":
            return [at] if tokens.word(at) else []
        return [item + 2 if tokens[item + 1] in ((":", ""), ("name", "as")) else item for item in tokens.items(at)]

    def _later_names(self, at: int) -> list[int]:
        """Return the positions of the names that a declaration gives values after its first."""
        tokens = self.tokens
        found = []
        while tokens.kind(at) not in (";", ")", "]", "}") and tokens.word(at) not in (*_DECLARES, "import"):
            if tokens.kind(at - 1) == "," and tokens.word(at) and tokens.kind(at + 1) == "=":
                found.append(at)
            at = tokens.after(at)
        return found

    def value(self, at: int, given: Arguments | None = None) -> object:
        """Return the value of the expression that starts at a position. Raise ValueError if that takes too long."""
        self._steps += 1
        if self._steps > _MAX_STEPS:
            raise ValueError("too much to work out")
        if self._depth > _MAX_DEPTH:
            return None
        self._depth += 1
        try:
            return self._expression(at, given or {})
        finally:
            self._depth -= 1

    def exported(self, name: str) -> object:
        """Return what the file exports under a name, in either module system."""
        tokens = self.tokens
        for at in range(len(tokens)):
            is_default = tokens.word(at) == "default" and tokens.word(at - 1) == "export"
            if is_default and name == "default":
                return self.value(at + 1)
            if tokens.word(at) == "exports" and tokens.kind(at + 1) == "=":
                return _member(self.value(at + 2), name) if name != "default" else self.value(at + 2)
            if tokens.word(at) == "exports" and tokens.word(at + 2) == name and tokens.kind(at + 3) == "=":
                return self.value(at + 4)
        return self._named(name, len(tokens), {})

    def _expression(self, at: int, given: Arguments) -> object:
        tokens = self.tokens
        value, at = self._operand(at, given)
        while tokens.kind(at) == "+":
            more, at = self._operand(at + 1, given)
            value = joined([value, more])
        if tokens.kind(at) in ("||", "??"):
            return value or self.value(at + 1, given)
        if tokens.kind(at) == "&&":
            return self.value(at + 1, given)
        return None if tokens.kind(at) in ("?", "==", "===", "!=", "!==") else value

    def _operand(self, at: int, given: Arguments) -> tuple[object, int]:
        """Return a value with the members and calls that follow it, and the position after those."""
        tokens = self.tokens
        while tokens.word(at) in ("new", "await", "async"):
            at += 1
        if function := self._function(at):
            return function, at
        value, name = self._primary(at, given), tokens.word(at)
        owner: object = None
        at = tokens.after(at)
        while tokens.kind(at) in (".", "?.", "[", "("):
            if tokens.kind(at) == "(":
                value, name = self._result(value, owner, name, self._list(at, given)), ""
            elif tokens.kind(at) == "[":
                value = _member(value, self.value(at + 1, given))
            else:
                at += 1
                is_resolver = name in ("require", "meta") and tokens.word(at) == "resolve"
                owner, name = value, "require.resolve" if is_resolver else tokens.word(at)
                value = _member(value, name)
            at = tokens.after(at)
        return value, at

    def _primary(self, at: int, given: Arguments) -> object:
        tokens = self.tokens
        match tokens[at]:
            case "string", text:
                return text
            case "pattern", text:
                return Pattern(text)
            case "name", name:
                return self._named(name, at, given)
            case "(", _:
                return self.value(at + 1, given)
            case "[", _:
                return self._list(at, given)
            case "{", _:
                return self._table(at, given)
            case "`", _:
                return self._template(at + 1, given)
        return None

    def _template(self, at: int, given: Arguments) -> str | None:
        tokens = self.tokens
        parts: list[object] = []
        while tokens.kind(at) != "``":
            parts.append(self.value(at + 1, given) if tokens.kind(at) == "${" else tokens[at].text)
            at = tokens.after(at)
        return joined(parts)

    def _list(self, bracket: int, given: Arguments) -> list[object]:
        found: list[object] = []
        for at in self.tokens.items(bracket):
            is_spread = self.tokens.kind(at) == "..."
            value = self.value(at + is_spread, given)
            found += value if is_spread and isinstance(value, list) else [value]
        return found[:MAX_SIZE]

    def _table(self, bracket: int, given: Arguments) -> dict[str, object]:
        tokens = self.tokens
        found: dict[str, object] = {}
        for at in tokens.items(bracket):
            key = self.value(at + 1, given) if tokens.kind(at) in ("[", "...") else tokens[at].text
            if tokens.kind(at) == "...":
                is_inherited = tokens.word(at + 1) and tokens.kind(at + 2) in (".", "?.")  # From the tool's own config.
                found |= key if isinstance(key, dict) else {} if is_inherited else {UNKNOWN_KEY: None}
            elif not isinstance(key, str):
                found[UNKNOWN_KEY] = None
            else:
                has_value = tokens.kind(tokens.after(at)) == ":"
                found[key] = self.value(tokens.after(at) + 1, given) if has_value else self._named(key, at, given)
        return found

    def _named(self, name: str, at: int, given: Arguments) -> object:
        """Return what the nearest declaration of a name gives it, among those in sight at a position."""
        tokens = self.tokens
        if name in given or name in self._built_in:
            return given[name] if name in given else self._built_in[name]
        for place in reversed(self._declared.get(name, ())):
            is_listed = tokens.word(place - 1) not in (*_DECLARES, "import") and place not in self._later
            start = tokens.around[place] if is_listed else place  # Of the name, or of the braces that list it.
            block = tokens.around[start]
            if block < 0 or block < at < tokens.closing[block]:
                key = tokens.word(place if tokens.kind(place - 1) in ("{", ",") else place - 2) if is_listed else ""
                return self._declared_value(start, key, given)
        return None

    def _declared_value(self, start: int, key: str, given: Arguments) -> object:
        tokens = self.tokens
        if tokens.word(start - 1) == "function":
            return self._function(start - 1)
        at = tokens.after(start)
        if tokens.word(at) == "from":
            return self._imported(tokens[at + 1].text, key or "default")
        if tokens.kind(at) == ":":  # Its type.
            while tokens.kind(at) not in ("=", ";"):
                at = tokens.after(at)
        if key and tokens.word(at + 1) == "require":
            return self._imported(tokens[at + 3].text, key)
        value = self.value(at + 1, given) if tokens.kind(at) == "=" else None
        return _member(value, key) if key else value

    def _function(self, at: int) -> _Function | None:
        tokens = self.tokens
        is_arrow = tokens.word(at) != "function"
        parameters = at if is_arrow else at + 1 + bool(tokens.word(at + 1))
        end = tokens.after(parameters)
        if tokens.kind(parameters) == "(" and tokens.kind(end) == ":" and tokens.word(end + 1):
            end += 2  # The type of its result.
        if is_arrow:
            return _Function(self, parameters, end + 1) if tokens.kind(end) == "=>" else None
        return _Function(self, parameters, end) if tokens.kind(parameters) == "(" else None

    def _result(self, callee: object, owner: object, name: str, arguments: list[object]) -> object:
        if isinstance(callee, _Function):
            return callee.file.returned(callee, arguments)
        if name == "map" and isinstance(owner, list) and arguments and isinstance(each := arguments[0], _Function):
            return [each.file.returned(each, [item]) for item in owner]
        if name in ("filter", "toString"):
            return owner
        if name == "require" and arguments and isinstance(arguments[0], str):
            return self._imported(arguments[0], "default")
        return library_result(name, arguments, self._cwd, str(self._built_in["__dirname"]))

    def returned(self, function: _Function, arguments: list[object]) -> object:
        tokens = self.tokens
        places = tokens.items(function.parameters) if tokens.kind(function.parameters) == "(" else [function.parameters]
        given: Arguments = {}
        for position, at in enumerate(places):
            if tokens.kind(at) == "...":
                given[tokens.word(at + 1)] = arguments[position:]
            elif position < len(arguments):
                given[tokens.word(at)] = arguments[position]
            else:
                given[tokens.word(at)] = self.value(at + 2) if tokens.kind(at + 1) == "=" else None
        if tokens.kind(function.body) != "{":
            return self.value(function.body, given)
        returns = [at for at in range(function.body, tokens.closing[function.body]) if tokens.word(at) == "return"]
        return self.value(returns[0] + 1, given) if len(returns) == 1 else None


def _member(value: object, key: object) -> object:
    if isinstance(value, str) and key in ("pathname", "href"):
        return value
    return value.get(key) if isinstance(value, dict) and isinstance(key, str) else None
