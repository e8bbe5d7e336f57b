"""Makes tracebacks through the repository's functions, as each runtime would print them on another machine."""

import re
from collections.abc import Iterator
from random import Random
from typing import NamedTuple

from benchmarks.exact.case import FOREIGN_ROOTS, Case, Repository
from benchmarks.exact.tags import Tag, indentation


class Format(NamedTuple):
    head: str
    frame: str
    library: str  # A frame of installed code, whose file has the name of one of the repository's.
    tail: str = ""
    outermost_first: bool = False


_NODE = Format(
    "TypeError: Cannot read properties of undefined (reading 'length')",
    "    at {dotted} ({root}/{file}:{line}:17)",
    "    at Layer.dispatch ({root}/node_modules/other/lib/{base}:95:5)",
    "    at process.processTicksAndRejections (node:internal/process/task_queues:95:5)",
)
_JVM = Format(
    'Exception in thread "main" java.lang.IllegalStateException: bad state',
    "\tat {package}{type}.{name}({base}:{line})",
    "\tat org.other.{stem}.dispatch({base}:95)",
    "\tat java.base/java.lang.Thread.run(Thread.java:833)",
)
_NATIVE = [
    Format(
        "Program received signal SIGSEGV, Segmentation fault.",
        "#{at}  0x000055555555a1b2 in {scoped} (p=0x0, n=12) at {root}/{file}:{line}",
        "#{at}  0x00007ffff7e4a9fc in dispatch (x=6) at ../sysdeps/posix/{base}:95",
    ),
    Format(
        "==4242==ERROR: AddressSanitizer: heap-use-after-free on address 0x602000000010\nREAD of size 4 thread T0",
        "    #{at} 0x55d0c2a4b1c8 in {scoped} ../{file}:{line}:9",
        "    #{at} 0x7f3a1c4b4887 in dispatch ../../src/libsanitizer/asan/{base}:95",
    ),
    Format("", "{root}/{file}:{line}:9: error: expected expression before ')' token", "", "make: *** [all] Error 1"),
]
_FORMATS = {
    "Python": [
        Format(
            "Traceback (most recent call last):",
            '  File "{root}/{file}", line {line}, in {name}\n    {code}',
            '  File "{root}/.venv/lib/python3.12/site-packages/other/{base}", line 95, in dispatch\n    return go()',
            "KeyError: 'widget'",
            outermost_first=True,
        ),
        Format(
            "",
            "{file}:{line}: in {name}\n    {code}",
            "/usr/lib/python3.12/other/{base}:95: in dispatch\n    return go()",
            "E   KeyError: 'widget'",
            outermost_first=True,
        ),
    ],
    "JavaScript": [_NODE],
    "Java": [_JVM],
    "Kotlin": [_JVM],
    "C": _NATIVE,
    "C++": _NATIVE,
    "Go": [
        Format(
            "panic: runtime error: index out of range [3] with length 3\n\ngoroutine 1 [running]:",
            "example.com/project.{receiver}{name}(0xc000012345, {{0x4b2f60, 0x3}})\n\t{root}/{file}:{line} +0x1d",
            "net/http.dispatch(...)\n\t/usr/local/go/src/net/http/{base}:95",
            "exit status 2",
        )
    ],
    "Rust": [
        Format(
            "stack backtrace:",
            "   {at}: project::{scoped}\n             at {root}/{file}:{line}:9",
            "   {at}: core::dispatch\n             at /rustc/90b35a6239c3d8bd/library/core/src/{base}:95:5",
        )
    ],
    "Ruby": [
        Format(
            "NoMethodError: undefined method 'size' for nil",
            "\tfrom {root}/{file}:{line}:in `{name}'",
            "\tfrom /usr/local/bundle/gems/other-1.2.3/lib/{base}:95:in `dispatch'",
        )
    ],
    "PHP": [
        Format(
            "PHP Fatal error:  Uncaught TypeError: bad operand\nStack trace:",
            "#{at} {root}/{file}({line}): Other\\Thing->run(Array)",
            "#{at} {root}/vendor/other/other/src/{base}(95): Other\\Thing->dispatch()",
        )
    ],
    "C#": [
        Format(
            "Unhandled exception. System.NullReferenceException: Object reference not set to an instance of an object.",
            "   at Project.{dotted}(Int32 index, String name) in C:\\agent\\_work\\1\\s\\{backslashed}:line {line}",
            "   at System.Linq.Enumerable.First[TSource](IEnumerable`1 source)",
        )
    ],
}


def tracebacks(repository: Repository, tags: list[Tag], random: Random) -> Iterator[Case]:
    """Yield tracebacks with three frames of the repository between two frames of a library."""
    routines = [tag for tag in tags if tag.is_routine and tag.is_asked and tag.language in _FORMATS]
    waiting: dict[str, list[tuple[Tag, int]]] = {}
    for tag in random.sample(routines, len(routines)):
        if repository.is_indexed(tag.file) and (body := _body(repository.text(tag.file).split("\n"), tag.line)):
            waiting.setdefault(tag.language, []).append((tag, random.choice(body)))
            if len(waiting[tag.language]) == 3:
                frames = waiting.pop(tag.language)
                inner, *outer = ((tag.file, line, line) for tag, line in frames)
                yield Case(_printed(repository, frames, random), [inner], tuple(outer))


def _body(lines: list[str], first: int) -> list[int]:
    """Return the lines of a function's body that have a call. The body is what is indented below its first line."""
    depth = indentation(lines[first - 1])
    body = []
    for number, line in enumerate(lines[first:], first + 1):
        if line.strip() not in ("", "{") and indentation(line) <= depth:
            break
        if re.search(r"\w\(", line) and not re.match(
            r"\s*(?:[#*@]|/[/*]|(?:async )?(?:def|class|fn|fun|function) )", line
        ):
            body.append(number)
    return body


def _printed(repository: Repository, frames: list[tuple[Tag, int]], random: Random) -> str:
    form = random.choice(_FORMATS[frames[0][0].language])
    root = random.choice(FOREIGN_ROOTS)
    lines = []
    for at, (tag, line) in enumerate((frames[-1], *frames, frames[0])):
        text = repository.text(tag.file)
        base = tag.file.rpartition("/")[2]
        package = re.search(r"^package ([\w.]+)", text, re.MULTILINE)
        stem = base.partition(".")[0]
        names = [name for name in (tag.holder, tag.name) if name]
        values = {"dotted": ".".join(names), "scoped": "::".join(names), "type": tag.holder or f"{stem}Kt"}
        values |= {"package": f"{package[1]}." if package else "", "receiver": tag.holder and f"(*{tag.holder})."}
        values |= {"file": tag.file, "backslashed": tag.file.replace("/", "\\"), "base": base, "stem": stem}
        values |= {"code": text.split("\n")[line - 1].strip(), "name": tag.name, "root": root}
        lines.append((form.frame if 0 < at <= len(frames) else form.library).format(at=at, line=line, **values))
    return "\n".join(filter(None, (form.head, *(lines[::-1] if form.outermost_first else lines), form.tail)))
