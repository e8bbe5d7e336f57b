"""Reads the modules of an sbt or a Mill build from its text. A build is a program, and is never run."""

import re
from typing import NamedTuple

from satori.graph.resolving.project import join


class Module(NamedTuple):
    folder: str  # From the build's own.
    needs: list[str]  # The names of the modules on which it depends.
    has_its_name: bool = False  # On sbt's command line it goes by the name of its `val`.


_NOISE = re.compile(r'""".*?"""|("(?:[^"\\\n]|\\.)*")|//[^\n]*|/\*.*?\*/', re.DOTALL)
_SBT_VALUE = re.compile(r"^[ \t]*(?:lazy )?val (\w+|`[^`]+`)\s*(?::\s*\w+\s*)?=\s*", re.MULTILINE)
_SBT_PROJECT = re.compile(r"[(\s]*(project|Project|crossProject|CrossProject|projectMatrix)\b")
_SBT_FOLDER = re.compile(r'\bfile\(\s*(?:"([^"]*)"|(\w+))\s*\)((?:\s*/\s*"[^"]*")*)')
_SBT_NEEDS = re.compile(r"\bdependsOn\s*\(([^()]*)\)")
_MILL_OBJECT = re.compile(r"^([ \t]*)(?:object|trait) (\w+|`[^`]+`)[^\n]*", re.MULTILINE)
_MILL_NEEDS = re.compile(r"\b(?:moduleDeps|compileModuleDeps)\b[^=\n]*=[^(\n]*\(((?:[^()]|\([^()]*\))*)\)")
_STRING = re.compile(r'"([^"]*)"')
_PATH = re.compile(r"[\w.]+|`[^`]+`")


def _code(text: bytes) -> str:
    """Return a build without its comments. Raise ValueError if its brackets do not match."""
    code = _NOISE.sub(lambda found: found[1] or " ", text.decode(errors="replace"))
    bare = re.sub(r"'.'", "", _NOISE.sub("", code))
    if any(bare.count(opening) != bare.count(closing) for opening, closing in ("()", "{}")):
        raise ValueError("its brackets do not match")
    return code


def sbt_modules(text: bytes) -> dict[str, Module]:
    parts = _SBT_VALUE.split(_code(text))
    values = {name.strip("`"): value for name, value in zip(parts[1::2], parts[2::2], strict=True)}
    modules = {}
    for name, value in values.items():
        kind = _SBT_PROJECT.match(value)
        if kind is None:
            continue
        folder = name
        if written := _SBT_FOLDER.search(value.partition("settings")[0]):
            variable = _STRING.match(values.get(written[2], ""))
            folder = join(variable[1] if variable else written[1] or ".", *_STRING.findall(written[3]))
        needs = _PATH.findall(_STRING.sub("", " ".join(_SBT_NEEDS.findall(value))))
        modules[name] = Module(folder, [each.strip("`").partition(".")[0] for each in needs], kind[1] == "project")
    return modules


def mill_modules(text: bytes) -> dict[str, Module]:
    """Return the objects, which nest as their folders do. The one that is called `package` is the build's folder."""
    code = _code(text)
    heads = list(_MILL_OBJECT.finditer(code))
    modules = {}
    around: list[tuple[int, str]] = []  # The indentation and the name of each open object.
    for head, end in zip(heads, [*(each.start() for each in heads[1:]), len(code)], strict=False):
        around = [*(each for each in around if each[0] < len(head[1])), (len(head[1]), head[2].strip("`"))]
        path = [name for _, name in around if name != "package"]
        written = _PATH.findall(" ".join(_MILL_NEEDS.findall(code, head.start(), end)))
        needs = [each.strip("`").removeprefix("build.") for each in written]
        siblings = [".".join((*path[:depth], need)) for need in needs for depth in range(len(path) + 1)]
        modules[".".join(path)] = Module("/".join(path), siblings)
    return modules
