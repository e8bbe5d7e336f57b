"""Names the manifests that cannot be read. The finders take those for empty, which a reply must not hide."""

import ast
import configparser
import os
import re
import tomllib
import warnings
from collections.abc import Callable

from satori.graph.resolving.xml_files import parse_xml
from satori.languages.go.modules import directives
from satori.packages.manifests import MAX_MANIFEST_BYTES, MAX_SLOWLY_PARSED, Reads, json_in, remembered
from satori.packages.paths import below
from satori.packages.records import Project
from satori.source.encoding import decode
from satori.source.reading import read_bytes

_MAX_NAMED = 5
_LINE = re.compile(r"\bline:? +(\d+)")


def unread_manifests(project: Project) -> str:
    """Return a sentence about them, or nothing if all can be read."""
    flaws = [
        f"{os.path.relpath(folder + '/' + name, project.root)} ({flaw})"
        for folder in project.folders
        for name, flaw in _flaws_in(folder).items()
    ]
    if not flaws:
        return ""
    more = f" and {len(flaws) - _MAX_NAMED} more" if len(flaws) > _MAX_NAMED else ""
    return f"Not read, so packages may be missing: {', '.join(flaws[:_MAX_NAMED])}{more}. Mend that, and ask again."


@remembered
def _flaws_in(reads: Reads, folder: str) -> dict[str, str]:
    flaws = {}
    for name, parse in _PARSERS.items():
        path = os.path.join(folder, name)
        is_here = reads.exists(path) and ("/" not in name or below(folder, os.path.dirname(name)))
        if is_here:
            reads.record(path)
            flaws[name] = _flaw_of(path, parse)
    return {name: flaw for name, flaw in flaws.items() if flaw}


def _flaw_of(path: str, parse: Callable[[str], object]) -> str:
    if os.path.islink(path):
        return "a link, which is not followed"
    try:
        if os.path.getsize(path) > MAX_MANIFEST_BYTES:
            return f"over {MAX_MANIFEST_BYTES:,} bytes"
        text = decode(read_bytes(path, MAX_MANIFEST_BYTES))
        if text is None:
            return "not text"
        parse(text.decode())
    except OSError as error:
        return error.strerror or str(error)
    except (ValueError, SyntaxError, RecursionError, MemoryError, configparser.Error) as error:
        line = _LINE.search(str(error))  # The parser's own words may quote the file.
        return f"broken syntax at line {line[1]}" if line else "broken syntax"
    return ""


def _go(text: str) -> None:
    for directive in directives(text):
        is_unknown = not directive[0].isalpha()  # As the marks of a merge conflict are.
        if is_unknown or (directive[0] == "require" and len(directive) != 3):
            raise ValueError


def _python(text: str) -> None:
    with warnings.catch_warnings(action="ignore"):
        ast.parse(text[:MAX_SLOWLY_PARSED])


def _xml(text: str) -> None:
    parse_xml(text.encode())


def _yaml(text: str) -> None:
    import yaml  # It is slow to import, and few projects need it.

    try:
        yaml.load(text[:MAX_SLOWLY_PARSED], yaml.BaseLoader)
    except yaml.YAMLError as error:
        raise ValueError(error) from None


def _ini(text: str) -> None:
    configparser.ConfigParser(interpolation=None, strict=False).read_string(text)


_PARSERS: dict[str, Callable[[str], object]] = {
    **dict.fromkeys(("pyproject.toml", "Pipfile", "pixi.toml", "Cargo.toml", "Cargo.lock"), tomllib.loads),
    **dict.fromkeys(("package.json", "Pipfile.lock", "composer.json", "composer.lock"), json_in),
    **dict.fromkeys(("environment.yml", "environment.yaml"), _yaml),
    **dict.fromkeys(("go.mod", "go.work"), _go),
    **dict.fromkeys(("build.gradle", "build.gradle.kts"), str),  # Any text can be searched.
    "gradle/libs.versions.toml": tomllib.loads,
    "vendor/composer/installed.json": json_in,
    "pom.xml": _xml,
    "setup.cfg": _ini,
    "setup.py": _python,
}
