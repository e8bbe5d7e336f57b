"""Traces the calls that a PHP project's own tests make. `php_trace/` has the tracer, and a reader of the syntax.

It needs the Debian packages in `PACKAGES`. The tests run in a copy, without a network. Calls of one name on one line
share their targets. A call that went to `__call` is not judged.
"""

import os
import shutil
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from msgspec import Struct, json

from benchmarks.graph.truth import Defined, Place, Site, Subject, Truth

SUBJECTS = [
    Subject("commonmark", "php", "debsrc", "php-league-commonmark/bookworm", "2.3.9-1+deb12u1"),
    Subject("twig", "php", "debsrc", "php-twig/bookworm", "3.5.1-1+deb12u3"),
    Subject("composer", "php", "debsrc", "composer/bookworm", "2.5.5-1+deb12u5"),
    Subject("laravel", "php", "debsrc", "php-laravel-framework/bookworm", "8.83.26+dfsg-2"),
    Subject("monolog", "php", "debsrc", "php-monolog/bookworm", "2.9.1-1"),
    Subject("doctrine", "php", "debsrc", "doctrine/bookworm", "2.14.1+dfsg-1", held_out=True),
    Subject(
        "symfony-console",
        "php",
        "debsrc",
        "symfony/bookworm",
        "5.4.53+dfsg-0+deb12u1",
        "src/Symfony/Component/Console",
        held_out=True,
    ),
]
PACKAGES = (
    "php-dev php-parser phpunit composer php-mockery php-sqlite3 php-intl php-zip php-curl php-bcmath "
    "php-symfony-yaml php-symfony-cache php-symfony-phpunit-bridge php-psr-event-dispatcher php-doctrine-annotations "
    "php-doctrine-common php-doctrine-collections php-doctrine-dbal php-league-config "
    "php-laravel-framework php-guzzlehttp-guzzle"
)

_HERE = Path(__file__).with_name("php_trace")
_SECONDS_PER_FILE = "120"
_OWN_TYPE = ("self", "static", "parent")

_Key = tuple[str, int, str, str]  # A site's file, line, kind and name in lower case.


class _Named(Struct):
    name: str
    line: int
    start: int  # With its attributes and modifiers.


class _Type(Struct):
    qualified: str
    own: _Named | None  # An anonymous class has no name.
    bases: list[str]  # Traits, then the parent, then interfaces.
    methods: list[_Named]


class _File(Struct):
    file: str
    types: list[_Type]
    functions: list[_Named]
    sites: list[tuple[str, str, int, int]]

    def callables(self) -> list[_Named]:
        return [*self.functions, *(method for each in self.types for method in each.methods)]


def truth(root: Path, tools: Path) -> Truth:
    if not all(map(shutil.which, ("php-config", "phpunit", "composer"))):
        raise LookupError(f"the PHP oracle needs: apt-get install {PACKAGES}")
    paths = sorted(str(path.relative_to(root)) for path in root.rglob("*.php") if path.is_file())
    listed = _run(["php", str(_HERE / "syntax.php")], root, "\n".join(paths))
    files = [json.decode(line, type=_File) for line in listed.splitlines()]
    program = _Program(files)
    ran = program.targets_by_site(_trace(root, _tracer(tools), [path for path in paths if path.endswith("Test.php")]))
    found = Truth(f"a trace of PHP {_run(['php-config', '--version'], root).strip()}", [], [], [], program.overrides())
    for each in files:
        sites = [_site(each.file, *site, ran) for site in each.sites]
        judged = sorted({site.line for site in sites if site.bound})
        found.files.append(each.file)
        found.sites += sites
        gaps = zip([0, *judged], [*judged, 10**9], strict=True)
        found.unseen += [(each.file, above + 1, below - 1) for above, below in gaps if below - above > 1]
        found.defined += [Defined(each.file, own.line, own.name, "function") for own in each.callables()]
        found.defined += [Defined(each.file, of.own.line, of.own.name, "type") for of in each.types if of.own]
    return found


def _site(file: str, kind: str, name: str, line: int, runs_at: int, ran: dict[_Key, set[Place]]) -> Site:
    is_own_type = kind == "new" and name.lower() in _OWN_TYPE
    targets = ran.get((file, runs_at, kind, "" if is_own_type else name.lower()))
    if targets is None or (not targets and (file, runs_at, "magic", name.lower()) in ran):
        return Site(file, line, name, bound=False)
    if kind == "new" and targets:
        targets = targets | ran.get((file, runs_at, "call", "__construct"), set())
    return Site(file, line, name, sorted(targets), call=not is_own_type)


class _Program:
    """Knows where each definition is, and what each type inherits."""

    def __init__(self, files: list[_File]) -> None:
        self._all = [(each.file, of) for each in files for of in each.types]
        self._types: dict[str, list[tuple[str, _Type]]] = defaultdict(list)
        for file, of in self._all:
            self._types[of.qualified.lower()].append((file, of))
        self._places = {
            (each.file, line): (each.file, own.line)
            for each in files
            for own in each.callables()
            for line in range(own.start, own.line + 1)
        }

    def overrides(self) -> list[tuple[Place, Place]]:
        pairs: set[tuple[Place, Place]] = set()
        for heir in self._all:
            nearest: dict[str, Place] = {}
            for file, of in self._lineage([heir]):
                for method in of.methods:
                    place = file, method.line
                    pairs.add((nearest.setdefault(method.name.lower(), place), place))
        return sorted(pair for pair in pairs if pair[0] != pair[1])

    def targets_by_site(self, rows: Iterable[list[str]]) -> dict[_Key, set[Place]]:
        ran: dict[_Key, set[Place]] = {}
        for kind, file, line, name, *rest in rows:
            targets = ran.setdefault((file, int(line), kind, name.rpartition("\\")[2].lower()), set())
            if kind == "new":
                made = {(at, of.own.line) for at, of in self._named([name, *rest]) if of.own}
                targets |= made
                ran.setdefault((file, int(line), kind, ""), set()).update(made)
            elif kind == "call":
                defining_file, defining_line, *types = rest
                if place := self._places.get((defining_file, int(defining_line))):
                    targets.add(place)
                for at, of in self._lineage(self._named(types)):
                    targets.update((at, each.line) for each in of.methods if each.name.lower() == name.lower())
        return ran

    def _named(self, names: list[str]) -> list[tuple[str, _Type]]:
        return [found for name in names for found in self._types.get(name.lower(), ())]

    def _lineage(self, types: list[tuple[str, _Type]]) -> Iterator[tuple[str, _Type]]:
        """Yield some types and their ancestors, in the order in which PHP looks for a method."""
        waiting = types[::-1]
        seen = set()
        while waiting:
            file, of = waiting.pop()
            if id(of) not in seen:
                seen.add(id(of))
                yield file, of
                waiting += self._named(of.bases)[::-1]


def _tracer(tools: Path) -> Path:
    built = tools / "php-calls.so"
    includes = _run(["php-config", "--includes"], tools).split()
    _run(["cc", "-O2", "-shared", "-fPIC", "-D_GNU_SOURCE", *includes, "-o", str(built), str(_HERE / "calls.c")], tools)
    return built


def _trace(root: Path, tracer: Path, tests: list[str]) -> list[list[str]]:
    """Run each file of tests by itself, so that a fatal error costs only that file. A test may fail."""
    with tempfile.TemporaryDirectory() as scratch:
        copy = shutil.copytree(root, Path(scratch, "project"), symlinks=True)
        calls = Path(scratch, "calls")
        env = {"PATH": os.environ["PATH"], "HOME": scratch, "TMPDIR": scratch, "CALLS_FILE": str(calls)}
        offline = ["unshare", "--map-root-user", "--net"]
        autoload = [
            "composer",
            "dump-autoload",
            "--dev",
            "--no-scripts",
            "--no-plugins",
            "--ignore-platform-reqs",
            "-qn",
        ]
        subprocess.run([*offline, *autoload], cwd=copy, env=env, check=True)
        php = ["php", "-d", f"extension={tracer}", "-d", f"auto_prepend_file={_HERE / 'libraries.php'}"]
        phpunit = [*offline, "timeout", _SECONDS_PER_FILE, *php, str(shutil.which("phpunit")), "--no-coverage"]
        for test in tests:
            subprocess.run([*phpunit, test], cwd=copy, env=env, input=b"", capture_output=True)
        with calls.open(errors="replace") as lines:
            rows = {line.replace(f"{copy}/", "") for line in lines if line.partition("\t")[2].startswith(f"{copy}/")}
    if not rows:
        raise RuntimeError(f"no test ran; the PHP oracle needs: apt-get install {PACKAGES}")
    return [row.rstrip("\n").split("\t") for row in rows if row.endswith("\n")]


def _run(command: list[str], root: Path, given: str = "") -> str:
    return subprocess.run(command, cwd=root, input=given, stdout=subprocess.PIPE, check=True, encoding="utf-8").stdout
