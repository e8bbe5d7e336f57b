"""Finds the aliases in the config of a bundler, a framework or a test runner."""

import posixpath
import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from satori.languages.javascript.specifiers.constants import ROOT, UNKNOWN_KEY, Constants
from satori.languages.javascript.specifiers.formats import is_relative, strings, table
from satori.languages.javascript.specifiers.node_paths import Pattern

_TABLES = frozenset(("alias", "resolveAlias"))
_SEARCHED = frozenset(("modules", "modulePaths", "moduleDirectories"))
_BABEL_GROUP = re.compile(r"\\(\d)")


class Match(Enum):
    WHOLE = auto()
    START = auto()  # The whole specifier, or its first folders.
    PART = auto()  # A regular expression. The target replaces what it matches.
    ANY = auto()  # A regular expression. The target replaces the whole specifier.
    SEARCH = auto()  # Every specifier is looked for in the target, which is a folder.
    UNKNOWN = auto()  # It stands for aliases whose keys are computed.


class Alias(NamedTuple):
    key: str
    match: Match
    targets: tuple[str, ...] | None  # Paths that start with ROOT, or other specifiers. None if they are computed.
    for_tests: bool = False


class BundlerConfig:
    """Reads every setting of a known name, wherever the file has it, since configs are merged and wrapped at will."""

    def __init__(self, constants: Constants, tool: str, folder: str) -> None:
        self._constants = constants
        self._tokens = constants.tokens
        self._tool = tool
        self._folder = posixpath.join(ROOT, folder)

    def aliases(self) -> list[Alias]:
        found: list[Alias] = []
        for at in range(len(self._tokens)):
            name = self._tokens[at].text
            if name in _TABLES and self._tool != "jest":
                for_tests = self._tool == "vitest" or self._key_around(at) == "test"
                found += [alias._replace(for_tests=for_tests) for alias in self._of_alias(at)]
            elif name == "moduleNameMapper":
                mapped = [pair for pair in table(self._setting(at)).items() if pair[0] != UNKNOWN_KEY]
                found += [Alias(key, Match.ANY, self._targets(value), for_tests=True) for key, value in mapped]
            elif name in _SEARCHED or (name == "root" and self._tool == "babel"):
                found += self._searched(at)
        # A bundler takes the first that fits. These take the longest.
        if self._tool in ("nuxt", "svelte"):
            found = sorted([*found, *self._implied()], key=lambda alias: -len(alias.key))
        elif self._tool == "vite":
            if "laravel-vite-plugin" in self._tokens.positions:
                found.append(Alias("@", Match.START, (posixpath.join(self._folder, "resources/js"),)))
            found.append(Alias("/", Match.START, (self._place("root", ".") + "/",)))
        return found

    def _of_alias(self, at: int) -> Iterator[Alias]:
        """Yield the aliases that are set by a property, an assignment or a call."""
        tokens, value = self._tokens, self._constants.value
        following = tokens.kind(at + 1)
        if following == "[" and tokens.kind(tokens.after(at + 1)) == "=":
            yield from self._entries([{"find": value(at + 2), "replacement": value(tokens.after(at + 1) + 1)}])
        elif following == "." and tokens.kind(at + 3) == "=":
            yield from self._entries({tokens.word(at + 2): value(at + 4)})
        elif following == "(":  # Rollup's plugin.
            options = value(at + 2)
            yield from self._entries(table(options).get("entries", options))
        elif following == "," and tokens.kind(at - 1) == "." and tokens.word(tokens.around[at] - 1) == "assign":
            yield from self._entries(value(at + 2))
        elif following == ".":
            while tokens.kind(at + 1) == "." and tokens.kind(at + 3) == "(":
                arguments = [value(item) for item in tokens.items(at + 3)]
                if tokens.word(at + 2) == "set" and len(arguments) == 2:
                    arguments = [{"find": arguments[0], "replacement": arguments[1]}]
                yield from self._entries(arguments) if tokens.word(at + 2) in ("set", "push", "unshift") else ()
                at = tokens.closing[at + 3]
        elif self._value_of_setting(at) is not None:
            yield from self._entries(self._setting(at))

    def _entries(self, written: object) -> Iterator[Alias]:
        if isinstance(written, dict):
            written = [{"find": key, "replacement": target} for key, target in written.items()]
        for entry in map(table, written if isinstance(written, list) else [written]):
            key = entry.get("find", entry.get("name"))
            targets = self._targets(entry.get("replacement", entry.get("alias")))
            if isinstance(key, Pattern):
                yield Alias(key.text, Match.PART, targets)
            elif not isinstance(key, str) or key == UNKNOWN_KEY:
                yield Alias("", Match.UNKNOWN, None)
            elif key:
                yield self._alias(key if entry.get("onlyModule", False) is False else f"{key}$", targets)

    def _alias(self, key: str, targets: tuple[str, ...] | None) -> Alias:
        if self._tool == "babel" and (key.startswith("^") or key.endswith("$")):
            return Alias(key, Match.ANY, targets and tuple(_BABEL_GROUP.sub(r"$\1", each) for each in targets))
        if "*" in key:
            start, _, end = key.partition("*")
            pattern = f"^{re.escape(start)}(.*){re.escape(end)}$"
            return Alias(pattern, Match.ANY, targets and tuple(each.replace("*", "$1") for each in targets))
        return Alias(key[:-1], Match.WHOLE, targets) if key[1:].endswith("$") else Alias(key, Match.START, targets)

    def _targets(self, written: object) -> tuple[str, ...] | None:
        if written is False:  # The module is left out.
            return ()
        return tuple(self._target(each) for target in strings(written) for each in self._without_own(target)) or None

    def _without_own(self, target: str) -> list[str]:
        """Spell out a target that starts with one of Nuxt's own aliases."""
        first, slash, rest = target.partition("/")
        implied = {alias.key: alias.targets for alias in self._implied()} if self._tool == "nuxt" else {}
        return [folder + slash + rest for folder in implied.get(first) or (first,)]

    def _target(self, written: str) -> str:
        if written.startswith("<rootDir>"):
            return self._place("rootDir", ".") + "/" + written.removeprefix("<rootDir>").lstrip("/")
        if written.startswith(ROOT):
            return written
        if written.startswith("/"):  # Vite takes it to be from the project's root.
            return self._place("root", ".") + written
        return posixpath.join(self._folder, written) if is_relative(written) or self._tool == "svelte" else written

    def _searched(self, at: int) -> Iterator[Alias]:
        """Yield the folders in which any specifier is looked for, as in `node_modules`."""
        tokens = self._tokens
        name = tokens[at].text
        if name == "modules" and "resolve" not in (self._key_around(at), tokens.word(at - 2)):
            return
        written = self._setting(at)
        if tokens.word(at + 2) in ("push", "unshift", "add", "prepend") and tokens.kind(at + 3) == "(":
            written = [self._constants.value(item) for item in tokens.items(at + 3)]
        for folder in strings(written):
            if "node_modules" not in folder:
                target = posixpath.join(self._folder, self._target(folder))
                yield Alias("", Match.SEARCH, (target,), for_tests=name in _SEARCHED - {"modules"})

    def _implied(self) -> list[Alias]:
        """Return the aliases that Nuxt or SvelteKit sets by itself."""
        if self._tool == "svelte":
            return [Alias("$lib", Match.START, (self._place("lib", "src/lib"),))]
        source = tuple(dict.fromkeys((self._place("srcDir", "app"), self._place("srcDir", "."))))
        places = dict.fromkeys(("~", "@"), source) | dict.fromkeys(("~~", "@@"), (self._folder,))
        places |= {f"#{name}": (posixpath.join(self._folder, name),) for name in ("shared", "server")}
        return [Alias(key, Match.START, targets) for key, targets in places.items()]

    def _place(self, name: str, default: str) -> str:
        """Return the folder that the first setting of a name gives."""
        written = (self._setting(at) for at in self._tokens.positions.get(name, ()) if self._tokens.kind(at + 1) != "=")
        return posixpath.join(self._folder, next((each for each in written if isinstance(each, str)), default))

    def _setting(self, at: int) -> object:
        """Return the value of the property whose name is at a position, and None if that is some other name."""
        start = self._value_of_setting(at)
        return None if start is None else self._constants.value(start)

    def _value_of_setting(self, at: int) -> int | None:
        tokens = self._tokens
        before, following = tokens.kind(at - 1), tokens.kind(at + 1)
        if (following == "=" and before == ".") or (following == ":" and before in ("{", ",")):
            return at + 2
        is_shorthand = before in ("{", ",") and following in ("}", ",") and tokens.kind(tokens.around[at]) == "{"
        return at if is_shorthand and tokens.word(at) else None

    def _key_around(self, at: int) -> str:
        """Return the name of the property whose value is the table that holds a position."""
        return self._tokens[self._tokens.around[at] - 2].text
