"""Asks the Swift compiler, through the typed syntax tree that it dumps. A module that does not compile is left out.

Code for Apple's platforms does not compile on Linux. `swift_sample` scores that.
"""

import re
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Container, Iterator
from graphlib import TopologicalSorter
from pathlib import Path

from benchmarks.graph.download import private_apt
from benchmarks.graph.truth import Defined, Place, Site, Subject, Truth


def _subject(name: str, held_out: bool = False) -> Subject:
    return Subject(name, "swift", "debsrc", "swiftlang/trixie", "6.0.3-2", name, held_out)


SUBJECTS = [
    _subject("swift-argument-parser"),
    _subject("swift-tools-support-core"),
    _subject("yams"),
    _subject("swift-asn1"),
    _subject("swift-system"),
    _subject("swift-docc-symbolkit", held_out=True),
]

# The compiler needs a newer C library than many systems have, so it is run with the one that Debian built it for.
_PACKAGES = """swiftlang libswiftlang libc6 libedit2 libgcc-s1 libncurses6 libsqlite3-0 libstdc++6 libtinfo6 libuuid1
libxml2 libzstd1 zlib1g libbsd0 libmd0 liblzma5"""
_OPTIONS = ("-DSWIFT_PACKAGE", "-enable-testing", "-package-name", "subject", "-suppress-warnings", "-parse-as-library")
_IMPORT = re.compile(r"^[ \t@\w]*import (?:\w+ (?=\w+\.))?(\w+)", re.MULTILINE)
_NODE = re.compile(r"( *)\((?:\w+=)?(\w+)( implicit)?(.*)")
_LOCATION = re.compile(r" location=([^:\"]+):(\d+):(\d+)")
_DECLARATION = re.compile(r' decl="[^"]*?(?:@([^"@:]+):(\d+):(\d+))?(?: \[with .*?)?"')
_RANGE = re.compile(r" range=\[([^:\"]+):(\d+):(\d+) - line:(\d+):\d+\][^\"]*(?:\"([^\"]*)\")?")
_INHERITS = re.compile(r' inherits="([^"]*)"')
_WORD = re.compile(rb"[`.]?(\w+)")
_GENERIC = re.compile(rb"\w+<[^=]*>\Z")
_FUNCTION = re.compile(r"\bfunc (\w+)|(?<![.\w])(init)\b")
_ATTRIBUTE = re.compile(r"@([A-Z]\w*)")
_BRANCH = re.compile(r"\s*#(if|elseif|else|endif)\b")
_TYPES = frozenset(("struct_decl", "class_decl", "enum_decl", "protocol", "extension_decl"))
_FUNCTIONS = frozenset(("func_decl", "constructor_decl", "enum_element_decl"))
_REFERENCES = frozenset(("declref_expr", "other_constructor_ref_expr", "member_ref_expr"))

Position = tuple[str, int, int]


def truth(root: Path, tools: Path) -> Truth:
    compiler = _compiler(tools / "swift")
    modules = _modules(root)
    tree = _Tree(root, modules)
    imports = {name: {*_IMPORT.findall("\n".join(map(tree.text, files)))} for name, files in modules.items()}
    headers = [f"-I{folder}" for folder in sorted(root.glob("Sources/*/include"))]
    with tempfile.TemporaryDirectory() as built:
        for name in TopologicalSorter({name: own & modules.keys() for name, own in imports.items()}).static_order():
            command = [*compiler, "-module-name", name, "-I", built, *headers, *_OPTIONS]
            dumps = _dumps(command, modules[name], root)
            for file, dump in dumps.items():
                tree.read(file, dump)
            if dumps and any(name in own for own in imports.values()):
                stem = f"{built}/{name}.swift"
                emit = ["-emit-module", "-o", f"{stem}module", "-emit-module-source-info-path", f"{stem}sourceinfo"]
                command += [*modules[name], *emit, "-experimental-skip-all-function-bodies"]
                subprocess.run(command, cwd=root, check=True)
    return tree.truth()


def _dumps(command: list[str], files: list[str], root: Path) -> dict[str, str]:
    """Return the tree of each file, and none if there are errors. The dumper crashes on a few, which are left out."""
    found: dict[str, str] = {}
    waiting = files
    while waiting:
        with tempfile.TemporaryDirectory() as scratch:
            paths = {file: Path(scratch, f"{number}.ast") for number, file in enumerate(waiting)}
            inputs = [file for file in files if file not in paths]
            for file, path in paths.items():
                inputs += "-primary-file", file, "-o", str(path)
            status = subprocess.run([*command, "-dump-ast", *inputs], cwd=root, capture_output=True).returncode
            if status > 0:
                return {}
            found |= {file: path.read_text(errors="replace") for file, path in paths.items() if path.exists()}
            waiting = [file for file in waiting if file not in found][1:]
    return found


def _compiler(folder: Path) -> list[str]:
    """Unpack Debian's compiler into a folder of its own, and return the command that runs it."""
    if not folder.exists():
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            apt = private_apt(Path(scratch, "apt"), "deb", "trixie")
            subprocess.run([*apt, "download", *_PACKAGES.split()], cwd=scratch, check=True)
            for package in Path(scratch).glob("*.deb"):
                subprocess.run(["dpkg-deb", "--extract", package, "root"], cwd=scratch, check=True)
            Path(scratch, "root").rename(folder)
    loader = next(folder.glob("usr/lib/*-linux-gnu/ld-linux*"))
    home = folder / "usr/libexec/swift"
    program = [str(loader), "--library-path", str(loader.parent), str(home / "bin/swift-frontend"), "-frontend"]
    return [*program, "-resource-dir", str(home / "lib/swift"), "-module-cache-path", str(folder / "cache")]


def _modules(root: Path) -> dict[str, list[str]]:
    found = defaultdict(list)
    folders = ("Sources", "Tests", "Examples", "Tools")
    for path in sorted(path for folder in folders for path in root.glob(f"{folder}/*/**/*.swift")):
        relative = path.relative_to(root)
        if not re.search(r"\.docc/|/Inputs/", str(relative)):
            found[re.sub(r"\W", "_", relative.parts[1])].append(str(relative))
    return found


class _Tree:
    """Collects the declarations and the references in the dumps."""

    def __init__(self, root: Path, modules: Container[str]) -> None:
        self._modules = modules
        self._implicit: set[Position] = set()
        self._root = root
        self._lines: dict[str, list[bytes]] = {}
        self._files: list[str] = []
        self._references: dict[Position, tuple[Position | None, bool]] = {}  # What each means, and if it is called.
        self._functions: dict[Place, tuple[str, str]] = {}  # The full name of each, and its type's.
        self._bases: defaultdict[str, set[str]] = defaultdict(set)
        self._types: defaultdict[str, list[Place]] = defaultdict(list)
        self._made: dict[Position, str] = {}  # The type that each construction makes.

    def text(self, file: str) -> str:
        return (self._root / file).read_text(errors="replace")

    def _word(self, file: str, line: int, column: int) -> str:
        if file not in self._lines:
            self._lines[file] = (self._root / file).read_bytes().split(b"\n")
        found = _WORD.match(self._lines[file][line - 1], column - 1)
        return found[1].decode() if found else ""

    def read(self, file: str, dump: str) -> None:
        self._files.append(file)
        around: list[tuple[int, str]] = []
        is_coerced = False
        coercion = ""
        for node in filter(None, map(_NODE.match, dump.splitlines())):
            indent, kind, rest = len(node[1]), node[2], node[4]
            while around and around[-1][0] >= indent:
                around.pop()
            if kind in _REFERENCES:
                self._read_reference(kind, bool(node[3]), rest)
            elif is_coerced and ' initializer="' in rest:  # `A("text")` calls the initialiser for literals.
                self._read_reference("", True, coercion + ' decl="' + rest.partition(' initializer="')[2])
            is_coerced = kind == "coerce_expr" and bool(node[3])
            coercion = rest.replace('type="', 'type="-> ', 1)
            if (span := _RANGE.search(rest)) and not node[3] and kind != "if_config_decl":
                place = span[1], int(span[2])
                name = span[5] or ""
                if kind in _TYPES:
                    name = name.partition("<")[0].rpartition(".")[2]
                    around.append((indent, name))
                    self._bases[name].update(re.findall(r"\w+", "".join(_INHERITS.findall(rest))))
                    self._types[name] += [place] if kind != "extension_decl" else []
                elif kind in _FUNCTIONS:
                    self._functions[place] = name, around[-1][1] if around else ""

    def _read_reference(self, kind: str, is_implicit: bool, rest: str) -> None:
        location, declaration = _LOCATION.search(rest), _DECLARATION.search(rest)
        if not location or not declaration or location[1] != self._files[-1]:
            return
        at = location[1], int(location[2]), int(location[3])
        word = self._word(*at)
        if not word and (generic := _GENERIC.search(self._lines[at[0]][at[1] - 1], 0, at[2])):  # It is at the `>`.
            at = at[0], at[1], generic.start() + 1
            word = self._word(*at)
        full_name = declaration[0].partition("@")[0].partition(" [with")[0].rstrip('"')
        name = full_name.rpartition("(")[0] if full_name.endswith(")") else full_name
        name = name.rpartition(".")[2]
        if not word or (word != name and not (name == "init" and is_implicit and not word[0].islower())):
            return
        meant = None
        if declaration[1]:
            file = str((self._root / declaration[1]).relative_to(self._root))
            meant = file, int(declaration[2]), int(declaration[3])
        if name == "init":
            self._made[at] = (
                re.sub(r"<.*>", "", rest.partition('" ')[0].rpartition("-> ")[2]).rstrip("?").split(".")[-1]
            )
            if not meant and full_name.split('"')[1].partition(".")[0] in self._modules:
                self._implicit.add(at)
        is_called = kind != "member_ref_expr" and "function_ref=unapplied" not in rest
        if meant or is_called:
            self._references.setdefault(at, (meant, is_called and self._is_followed_by_arguments(at, word)))

    def _is_followed_by_arguments(self, at: Position, word: str) -> bool:
        rest = self._lines[at[0]][at[1] - 1][at[2] - 1 :].decode(errors="replace").partition(word)[2]
        return bool(re.match(r"`?[?!]?(?:<.*>)?\s*[({]", rest)) and not re.match(r"\((?:\w+:)+\)", rest)

    def truth(self) -> Truth:
        sites = [self._site(at, *meaning) for at, meaning in self._references.items()]
        for file in self._files:  # The dump has no attributes.
            lines = enumerate(self.text(file).split("\n"), 1)
            sites += [Site(file, at, name, bound=False) for at, line in lines for name in _ATTRIBUTE.findall(line)]
        names = ((place, name.partition("(")[0]) for place, (name, _) in self._functions.items())
        defined = [Defined(*place, name, "function") for place, name in names]
        defined += [Defined(*place, name, "type") for name, places in self._types.items() for place in places]
        unseen = [span for file in self._files for span in self._inactive(file)]
        overrides = self._overrides()
        # Nothing is known of a function that was not compiled, so an edge to it is judged by its name alone.
        for place, name in self._uncompiled(unseen):
            overrides += [(place, (each.file, each.line)) for each in defined if each.name == name]
        return Truth("swiftc 6.0.3", self._files, sites, defined, overrides, unseen)

    def _uncompiled(self, unseen: list[tuple[str, int, int]]) -> Iterator[tuple[Place, str]]:
        """Yield the functions in the other branches of `#if`, and in the files that were left out."""
        every = (str(path.relative_to(self._root)) for path in sorted(self._root.rglob("*.swift")) if path.is_file())
        for file, first, last in (*unseen, *((file, 1, None) for file in every if file not in self._files)):
            for number, line in enumerate(self.text(file).split("\n")[first - 1 : last], first):
                if found := _FUNCTION.search(line):
                    yield (file, number), found[1] or found[2]

    def _site(self, at: Position, meant: Position | None, is_called: bool) -> Site:
        site = Site(at[0], at[1], self._word(*at), call=is_called)
        if meant is None:  # The implicit initialiser of another module's type has no place of its own.
            site.targets = self._types.get(self._made[at], []) if at in self._implicit else []
            return site
        site.targets = [meant[:2]]
        if at in self._made:  # A tool may name the type in place of its initialiser.
            site.targets += self._types.get(self._made[at], ())
        else:
            site.bound = self._functions.get(meant[:2], ("",))[0].partition("(")[0] == site.name
        return site

    def _overrides(self) -> list[tuple[Place, Place]]:
        """Pair the methods of one full name whose types are related. The dump does not list witnesses."""
        by_name = defaultdict(list)
        for place, (name, holder) in self._functions.items():
            by_name[name].append((place, holder))
        return [
            (own, other)
            for methods in by_name.values()
            for own, heir in methods
            for other, base in methods
            if own != other and base and (base in self._ancestors(heir) or (heir == base and self._is_bodiless(other)))
        ]

    def _is_bodiless(self, place: Place) -> bool:
        lines = self.text(place[0]).split("\n")[place[1] - 1 :]
        return (
            "{"
            not in re.split(
                r"\}|\b(?:func|init|var)\b", re.split(r"\b(?:func|init)\b", " ".join(lines), maxsplit=1)[-1]
            )[0]
        )

    def _ancestors(self, name: str) -> list[str]:
        found = list(self._bases.get(name, ()))
        for base in found:
            found += self._bases.get(base, set()).difference(found)
        return found

    def _inactive(self, file: str) -> list[tuple[str, int, int]]:
        """Return the branches of `#if` in which no reference was bound."""
        bound = {line for own, line, _ in self._references if own == file}
        found = []
        starts: list[int] = []
        for number, line in enumerate(self.text(file).split("\n"), 1):
            if directive := _BRANCH.match(line):
                if directive[1] != "if" and starts and bound.isdisjoint(range(start := starts.pop(), number)):
                    found.append((file, start, number))
                starts += [number] if directive[1] != "endif" else []
        return found
