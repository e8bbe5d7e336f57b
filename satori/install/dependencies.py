"""Puts installed distributions into a runtime without an installer or a network: by the files in their RECORDs."""

import csv
import errno
import os
import re
import shutil
import sys
from collections.abc import Collection, Iterable
from contextlib import suppress
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import InvalidVersion, Version

DISTRIBUTION = "satori-codemap"
_ONLY_FOR_AN_EXTRA = re.compile(r"""; *extra *== *['"][\w.-]+['"] *$""")


def wanted(requirements: Iterable[str], extras: Collection[str]) -> list[Requirement]:
    """Those that apply here, without their markers."""
    found = []
    for text in requirements:
        if not extras and _ONLY_FOR_AN_EXTRA.search(text):  # Most are, and parsing is slow.
            continue
        requirement = Requirement(text)
        if not requirement.marker or any(requirement.marker.evaluate({"extra": extra}) for extra in ("", *extras)):
            requirement.marker = None
            found.append(requirement)
    return found


def closure(
    requirements: list[Requirement], path: list[str], to_copy: bool = True
) -> tuple[list[metadata.Distribution], list[str]]:
    """The distributions on `path` that the requirements lead to, and the requirements that those do not meet."""
    found: dict[str, tuple[metadata.Distribution, str, list[str]]] = {}
    lacking, followed, queue = set(), set(), list(requirements)
    while queue:
        requirement = queue.pop()
        if (name := canonicalize_name(requirement.name)) == DISTRIBUTION:
            continue
        if name not in found:
            for there in metadata.distributions(name=name, path=path):
                version, needs = _about(there)
                if _meets(version, requirement) and (not to_copy or _can_be_copied(there)):
                    found[name] = there, version, needs
                    break
        if name not in found or not _meets(found[name][1], requirement):
            lacking.add(str(requirement))
        elif (step := (name, frozenset(requirement.extras))) not in followed:
            followed.add(step)
            queue += wanted(found[name][2], requirement.extras)
    return [there for there, _, _ in found.values()], sorted(lacking)


def _about(distribution: metadata.Distribution) -> tuple[str, list[str]]:
    """Its version and requirements. Its own properties would parse its whole README for each."""
    head = (distribution.read_text("METADATA") or distribution.read_text("PKG-INFO") or "").partition("\n\n")[0]
    versions, needs = (re.findall(rf"(?m)^{field}: *(.+)", head) for field in ("Version", "Requires-Dist"))
    return "".join(versions[:1]), needs


def _meets(version: str, requirement: Requirement) -> bool:
    with suppress(InvalidVersion):
        return requirement.specifier.contains(Version(version), prereleases=True)
    return False


def is_condas(distribution: metadata.Distribution) -> bool:
    """Conda edits files after they are recorded, and keeps their libraries outside the site."""
    return (distribution.read_text("INSTALLER") or "").strip() == "conda"


def _can_be_copied(distribution: metadata.Distribution) -> bool:
    """A system's package may list no files, and an editable one lists only a pointer to them."""
    site, record = str(distribution.locate_file("")), distribution.read_text("RECORD")
    if not record or '"editable":true' in (distribution.read_text("direct_url.json") or "").replace(" ", ""):
        return False
    return Path(site).is_relative_to(sys.base_prefix) if is_condas(distribution) else not _missing(site, record)


def _rows(record: str) -> list[tuple[str, str]]:
    """Each file's name and size. Scripts lie outside the site, and name the environment that they came from."""
    rows = (row for row in csv.reader(record.splitlines()) if len(row) == 3)
    return [(name, size) for name, _, size in rows if not name.startswith(("..", "/")) and "__pycache__/" not in name]


def _missing(site: str, record: str) -> str:
    for name, size in _rows(record):
        try:
            if str(os.stat(f"{site}/{name}").st_size) != size and size:
                return name
        except OSError:
            return name
    return ""


def missing_file(site: Path) -> str:
    """The first that is gone or has the wrong size."""
    for each in metadata.distributions(path=[str(site)]):
        if not is_condas(each) and (name := _missing(str(site), each.read_text("RECORD") or "")):
            return name
    return ""


def copy_into(site: Path, distributions: Iterable[metadata.Distribution]) -> None:
    for distribution in distributions:
        origin = str(distribution.locate_file(""))
        names = [name for name, _ in _rows(distribution.read_text("RECORD") or "")]
        link_all(origin, str(site), names + bytecode_of(names))


def bytecode_of(names: list[str]) -> list[str]:
    parts = (os.path.split(name[:-3]) for name in names if name.endswith(".py"))
    return [os.path.join(folder, "__pycache__", f"{stem}.{sys.implementation.cache_tag}.pyc") for folder, stem in parts]


def link_all(origin: str, target: str, names: Iterable[str]) -> None:
    """Those that exist. Installers replace a file and never rewrite it, so a hard link is as good as a copy."""
    names = [name for name in names if os.path.exists(f"{origin}/{name}")]
    for folder in {os.path.dirname(name) for name in names}:
        os.makedirs(f"{target}/{folder}", exist_ok=True)
    for name in names:
        real = os.path.realpath(path) if os.path.islink(path := f"{origin}/{name}") else path  # uv can link to a cache.
        with suppress(FileExistsError, IsADirectoryError):
            try:
                os.link(real, f"{target}/{name}")
            except OSError as error:
                if error.errno not in (errno.EPERM, errno.EACCES, errno.EOPNOTSUPP, errno.EXDEV, errno.EMLINK):
                    raise
                shutil.copy2(real, f"{target}/{name}")  # With its time, which its bytecode is checked against.
