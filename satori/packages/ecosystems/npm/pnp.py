"""Reads the table in which Yarn's Plug'n'Play says where each package is. `.pnp.cjs` is searched, never run."""

import json
import os
import re
from typing import NamedTuple

from satori.core.paths import is_inside
from satori.languages.javascript.specifiers.formats import table
from satori.packages.manifests import listed, parsed, string

_STATE = re.compile(r"""(?:RAW_RUNTIME_STATE =\s*+|JSON\.parse\()'((?:[^'\\]++|\\.)*+)'""", re.DOTALL)
_VIRTUAL = re.compile(r"/__virtual__/[^/]+/(\d{1,2})/")  # It stands for so many steps up.
_VERSION = re.compile(r"[:&]version=([\w.+-]+)|(?:^|#)npm:([\w.+-]+)")

_Locator = tuple[str, str]  # A name, and a reference such as `npm:4.1.0`.


class Located(NamedTuple):
    path: str  # It may lead into a zip file.
    version: str


class _Table(NamedTuple):
    places: dict[_Locator, str]
    workspaces: dict[str, dict[str, _Locator]]  # By folder: what each name means there.


def seen_from(owner: str, folder: str, name: str) -> Located | None:
    """Return what a name means in a folder, if `owner` is a project that uses Plug'n'Play."""
    known = _table_of(owner)
    around = [place for place in known.workspaces if is_inside(folder, os.path.normpath(os.path.join(owner, place)))]
    meant = (known.workspaces[place].get(name) for place in sorted(around, key=len, reverse=True))
    return next((_located(owner, known, each) for each in meant if each and each in known.places), None)


def copies(owner: str, name: str) -> list[Located]:
    known = _table_of(owner)
    return [_located(owner, known, locator) for locator in known.places if locator[0] == name]


def _located(owner: str, known: _Table, locator: _Locator) -> Located:
    place = _VIRTUAL.sub(lambda match: "/" + "../" * int(match[1]), known.places[locator])
    version = _VERSION.search(locator[1])
    return Located(os.path.normpath(os.path.join(owner, place)), version[1] or version[2] if version else "")


def _table_of(owner: str) -> _Table:
    if not os.path.isfile(f"{owner}/.pnp.cjs"):
        return _Table({}, {})
    inlined = parsed(f"{owner}/.pnp.cjs", _from_script)
    return inlined if inlined.places else parsed(f"{owner}/.pnp.data.json", _from_json)


def _from_script(text: str) -> _Table:
    state = _STATE.search(text.replace("\r\n", "\n"))
    return _from_json(re.sub(r"\\(?:\n|(.))", r"\1", state[1]) if state else "")


def _from_json(text: str) -> _Table:
    known = _Table({}, {})
    for name, references in _pairs(table(json.loads(text or "{}")).get("packageRegistryData")):
        for reference, details in _pairs(references):
            place = string(table(details).get("packageLocation"))
            known.places[name, reference] = place
            if reference.startswith("workspace:"):
                meant = _pairs(table(details).get("packageDependencies"))
                # An alias is given as a pair of the real name and its reference.
                known.workspaces[place] = {each: _locator(each, target) for each, target in meant}
    return known


def _locator(name: str, target: object) -> _Locator:
    aliased = _pairs([target])
    return (aliased[0][0], string(aliased[0][1])) if aliased else (name, string(target))


def _pairs(value: object) -> list[tuple[str, object]]:
    return [(string(each[0]), each[1]) for each in listed(value) if len(listed(each)) == 2]
