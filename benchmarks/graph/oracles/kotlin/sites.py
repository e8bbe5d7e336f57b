"""Turns the calls in bytecode into the call sites of the source.

A call counts where the source spells it. The others, such as those of accessors and operators, only show that an edge
to their target is not wrong. An inline function leaves no call, but the source map says where its code was put.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from benchmarks.graph.bytecode import BRIDGE, INTERFACE, PRIVATE, STATIC, SYNTHETIC, Call, Class, Method, ancestors
from benchmarks.graph.oracles.kotlin.declarations import CONSTRUCTOR, Declaration, declarations
from benchmarks.graph.truth import Defined, Place, Site, Truth

_PACKAGE = re.compile(r"^package\s+([\w.]+)", re.MULTILINE)
_NOT_CODE = re.compile(r'/\*.*?\*/|//[^\n]*|"(?:[^"\\\n$]|\\.|\$(?!\{))*"', re.DOTALL)
_CALLED = re.compile(
    r"(?<![\w$])(?<!extends )(?<!\w@)(\w+)(?=\s*(?:<[^=]*?>)?\s*(?:\w+@\s*)?[({])|(?<!\w)@(?:\w+:)?(\w+)"
)
_DECLARING = re.compile(r"\b(?:fun|class|interface|object)\s+(?:<.*>\s*)?(?:[\w.<>?*, ]+\.)?$")
_STUB = re.compile(r"^access\$|\$s\d+$|\$(?:default|suspendImpl|main)\b|-[\w-]+$")
_TRACELESS = re.compile("InlineOnly|tailrec")
_MAX_STUBS = 4  # In a row.
_MAX_NESTED = 6  # Inline functions whose code starts at once.
_NEAR = (0, 1, -1, 2, -2, -3, -4, -5, -6)  # The compiler may give a call the line of one of its arguments.

Found = tuple[str, Declaration]  # With its file.


class Program:
    def __init__(self, root: Path, files: list[str], classes: dict[str, Class]) -> None:
        self._files = files
        self._classes = classes
        self._declared: dict[str, list[Declaration]] = {}
        self._code: dict[str, list[str]] = {}
        self._packages: dict[str, str] = {}
        self._by_name: dict[tuple[str, str], list[Found]] = defaultdict(list)  # By package and name.
        for path in sorted((*root.rglob("*.kt"), *root.rglob("*.java"))):
            file = str(path.relative_to(root))
            code = _NOT_CODE.sub(lambda match: "\n" * match[0].count("\n") or '""', path.read_text())
            self._code[file] = ["", *code.split("\n")]
            self._packages[file] = "".join(_PACKAGE.findall(code)[:1]).replace(".", "/")
            self._declared[file] = declarations(file, path.read_bytes())
            for each in self._declared[file]:
                self._by_name[self._packages[file], each.name].append((file, each))
        self._sources = {name: self._source_of(each) for name, each in classes.items()}

    def truth(self, compilers: str) -> Truth:
        sites: dict[tuple[object, ...], Site] = {}
        for each in self._classes.values():
            for site in self._sites_in(each):
                sites[site.file, site.line, site.name, site.call, *site.targets] = site
        defined = [
            Defined(file, each.line, each.name, "type" if each.kind == "type" else "function")
            for file in self._files
            for each in self._declared[file]
            if each.kind in ("type", "function") and not each.is_local and each.name != "Companion"
        ]
        found = [*sites.values(), *self._without_bytecode(list(sites.values()))]
        return Truth(
            compilers, self._files, found, defined, sorted({*self._overrides(), *self._actuals(), *self._uncompiled()})
        )

    # Definitions

    def _source_of(self, compiled: Class) -> str:
        package, _, name = compiled.name.rpartition("/")
        files = [file for file in self._files if file.endswith(f"/{compiled.source}")]
        files = [file for file in files if self._packages[file] == package]
        outer = name.partition("$")[0]
        return max(files, key=lambda file: any(each.name == outer for each in self._declared[file]), default="")

    def _declaration_of(self, holder: Class, method: Method) -> Found | None:
        """Find a method by its first line, or without code by its rank among its overloads."""
        file = self._sources[holder.name]
        name = _STUB.sub("", method.name)
        if not file or (method.flags & BRIDGE and "$" not in method.name):
            return None
        named = [each for each in self._declared[file] if each.jvm_name == name and each.kind != "property"]
        own_lines = [line for line in method.lines if line < len(self._code[file])]
        if own_lines:
            around = [each for each in named if own_lines[0] in each.lines and each.kind != "type"]
            return (file, around[-1]) if around else self._property(holder, name)
        named = [each for each in named if each.holder == _simple_name(holder) and not each.is_local]
        named = [each for each in named if "Level.HIDDEN" not in each.modifiers]
        overloads = [each for each in holder.methods if each.name == method.name and not each.flags & SYNTHETIC]
        if holder.flags & INTERFACE:  # Its private functions are elsewhere.
            named = [each for each in named if "private" not in each.modifiers]
        if len(named) == len(overloads) and method in overloads and not method.calls:
            return file, named[overloads.index(method)]
        return self._property(holder, name)

    def _property(self, holder: Class, accessor: str) -> Found | None:
        file = self._sources[holder.name]
        names = {accessor.lower(), re.sub("^[gs]et", "", accessor).lower(), re.sub("^set", "is", accessor).lower()}
        for each in self._declared[file] if accessor.startswith(("get", "set", "is")) else ():
            is_held = each.holder == _simple_name(holder) or (not each.holder and holder.name.endswith("Kt"))
            if each.kind == "property" and each.name.lower() in names and is_held and not each.is_local:
                return file, each
        return None

    def _type(self, name: str) -> Found | None:
        file = self._sources.get(name)
        simple = _simple_name(self._classes[name]) if file else ""
        outer = name.rpartition("/")[2].split("$")[-2:-1]
        named = [each for each in self._declared[file] if each.kind == "type" and each.name == simple] if file else []
        named = [each for each in named if [each.holder] == outer] or named
        return (file, named[0]) if file and named else None

    def _target(self, call: Call, depth: int = 0) -> Found | None:
        """Find what a call is bound to, through the stubs that the compiler puts in between."""
        for holder in ancestors(self._classes, call.owner):
            for method in holder.methods:
                if (method.name, method.descriptor) != (call.name, call.descriptor):
                    continue
                name = _STUB.sub("", call.name)
                is_stub = name != call.name or (name == CONSTRUCTOR and method.flags & SYNTHETIC)
                own = self._declaration_of(holder, method)
                forwards = depth < _MAX_STUBS and (is_stub or (own is None and name != CONSTRUCTOR))
                forwarded = [each for each in method.calls if forwards and _STUB.sub("", each.name) == name]
                if found := (self._target(forwarded[-1], depth + 1) if forwarded else None) or own:
                    return found
                if name == CONSTRUCTOR:
                    return self._type(holder.name)
        return None

    def _places(self, file: str, target: Declaration) -> list[Place]:
        """Return the place of a target, that of a constructor's class, and those of what `expect`s it."""
        found = [target]
        if target.kind == "constructor":
            types = (each for each in self._declared[file] if each.kind == "type" and target.line in each.lines)
            found += list(types)[-1:]
        return [place for each in found for place in ((file, each.line), *self._expected(file, each))]

    def _expected(self, file: str, actual: Declaration) -> list[Place]:
        if "actual" not in actual.modifiers.split():
            return []
        named = [
            found for found in self._by_name[self._packages[file], actual.name] if found[1].holder == actual.holder
        ]
        return [(other, each.line) for other, each in named if other != file and self._is_expected(other, each)]

    def _is_expected(self, file: str, declared: Declaration) -> bool:
        return any("expect" in each.modifiers.split() and declared.line in each.lines for each in self._declared[file])

    def _actuals(self) -> Iterator[tuple[Place, Place]]:
        """Count the `actual` declaration of every platform as an implementation of what is expected."""
        for file, declared in self._declared.items():
            for each in declared:
                yield from (((file, each.line), place) for place in self._expected(file, each))

    def _uncompiled(self) -> Iterator[tuple[Place, Place]]:
        """Let an override in a file that was not compiled stand for any method of its name. It cannot be judged."""
        compiled: dict[str, list[Place]] = defaultdict(list)
        for file in self._files:
            for each in self._declared[file]:
                compiled[each.name] += [(file, each.line)] if each.kind == "function" and each.holder else []
        for file in self._declared.keys() - self._files:
            for each in self._declared[file]:
                if "override" in each.modifiers.lower():
                    yield from (((file, each.line), place) for place in compiled[each.name])

    def _overrides(self) -> Iterator[tuple[Place, Place]]:
        for heir in self._classes.values():
            line = ancestors(self._classes, heir.name)
            for base in line[1:]:
                for method in base.methods:
                    if method.flags & (STATIC | PRIVATE) or method.name == CONSTRUCTOR:
                        continue
                    # An interface that narrows a result has no bridge, so only the parameters are compared.
                    parameters = method.descriptor.rpartition(")")[0]
                    alike = (each for each in heir.methods if each.name == method.name and not each.flags & BRIDGE)
                    narrowed = next((each for each in alike if each.descriptor.startswith(f"{parameters})")), method)
                    own = self._target(Call(heir.name, method.name, narrowed.descriptor, 0))
                    above = self._declaration_of(base, method)
                    if own and above and own != above:
                        yield from (((own[0], own[1].line), place) for place in self._places(*above))

    # Sites

    def _sites_in(self, holder: Class) -> Iterator[Site]:
        for method in holder.methods:
            is_accessor = method.name.startswith("access$") or method.descriptor.endswith("ConstructorMarker;)V")
            if (method.flags & BRIDGE and "$" not in method.name) or (is_accessor and len(method.calls) == 1):
                continue
            before: list[Place] = []
            for number in method.lines:
                file, line = self._origin(holder, number)
                if number in holder.strata.get("KotlinDebug", {}) or file != self._sources[holder.name]:
                    yield from self._inlined(before[-_MAX_NESTED:], file, line)
                before += [(file, line)] if file in self._code else []
            for call in method.calls:
                file, line = self._origin(holder, call.line)
                if file in self._code and 0 < line < len(self._code[file]):
                    yield self._site(file, line, call, is_reference=call.is_handle or _is_reference(holder))

    def _origin(self, holder: Class, number: int) -> Place:
        """Return where a line of a class's code was written. For a library's, the file is the empty string."""
        owner, line = holder.strata.get("Kotlin", {}).get(number, (holder.name, number))
        return self._sources.get(owner) or self._sources.get(owner.partition("$")[0], ""), line

    def _inlined(self, before: list[Place], file: str, line: int) -> Iterator[Site]:
        """Yield the call that put a line of an inline function here. It is on a line whose code came before."""
        around = [each for each in self._declared.get(file, ()) if line in each.lines]
        for inline in [each for each in around if each.kind == "function" and "inline" in each.modifiers][:1]:
            for caller, call_line in reversed(before):
                if caller == file and call_line in inline.lines:
                    return
                if spelled := self._spelled(caller, call_line, inline.name):
                    yield Site(caller, spelled, inline.name, self._places(file, inline))
                    return

    def _site(self, file: str, line: int, call: Call, is_reference: bool) -> Site:
        target = self._target(call)
        names = [_STUB.sub("", call.name)]
        if call.name == CONSTRUCTOR:
            names = [re.split("[/$]", call.owner)[-1], "super", "this"]
        elif target and file.endswith(".kt"):
            names = [target[1].name if target[1].kind == "function" else names[0]]
        # What a file that did not compile declares was taken from a library's copy.
        is_lost = not target and call.owner not in self._classes and self._is_declared(call.owner)
        places = self._places(*target) if target else []
        for name in () if is_reference else sorted(names, key=lambda name: name not in self._called_on(file, line)):
            if spelled := self._spelled(file, line, name):
                return Site(file, spelled, name, places, bound=not is_lost)
        return Site(file, line, names[0], places, bound=not is_lost, call=False)

    def _is_declared(self, owner: str) -> bool:
        package, _, name = owner.partition("$")[0].rpartition("/")
        stem = f"/{name[:-2].lower()}.kt"
        is_facade = any(file.lower().endswith(stem) and own == package for file, own in self._packages.items())
        return is_facade or bool(self._by_name[package, name])

    def _spelled(self, file: str, line: int, name: str) -> int:
        """Return the line at or near this one that spells a call of a name, or 0."""
        code = self._code[file]
        is_infix = file.endswith(".kt") and re.search(
            rf"[\w)\]\"] {re.escape(name)} [\w(\"]", "".join(code[line : line + 1])
        )
        for near in (line + offset for offset in _NEAR):
            if 0 < near < len(code) and name in code[near] and name in self._called_on(file, near):
                is_open = near >= line or _depth("".join(code[near:line])) > 0
                if is_open and (near <= line or code[near].lstrip().startswith((".", "?."))):
                    return near
        return line if is_infix and f"fun {name}" not in code[line] else 0

    def _called_on(self, file: str, line: int) -> list[str]:
        code = self._code[file][line]
        declared = {each.name for each in self._declared[file] if each.line == line and file.endswith(".java")}
        matches = (each for each in _CALLED.finditer(code) if not _DECLARING.search(code, 0, each.start()))
        found = [each[1] or each[2] for each in matches]
        return [name for name in found if name not in declared or found.count(name) > 1]

    def _without_bytecode(self, sites: list[Site]) -> Iterator[Site]:
        """Yield what is spelled as a call and leaves none of its name: annotations, lambdas' interfaces, variables."""
        named = {(site.file, site.line, site.name) for site in sites}
        invoking = {(site.file, site.line) for site in sites if site.name == "invoke"}
        interfaces = {_simple_name(each) for each in self._classes.values() if each.flags & INTERFACE}
        # The code of these is inlined without its lines, or is a loop.
        traceless = {each.name for own in self._declared.values() for each in own if _TRACELESS.search(each.modifiers)}
        for file in self._files:
            for line in range(1, len(self._code[file])):
                for name in self._called_on(file, line):
                    is_value = (file, line) in invoking or name in interfaces or name in traceless
                    if (file, line, name) not in named and (is_value or f"@{name}" in self._code[file][line]):
                        yield Site(file, line, name, bound=False)


def _simple_name(compiled: Class) -> str:
    return re.split("[/$]", compiled.name.removesuffix("$DefaultImpls"))[-1]


def _is_reference(compiled: Class) -> bool:
    return compiled.bases[0].startswith(("kotlin/jvm/internal/FunctionReference", "kotlin/jvm/internal/Property"))


def _depth(code: str) -> int:
    return code.count("(") + code.count("{") - code.count(")") - code.count("}")
