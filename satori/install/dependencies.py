"""Puts installed distributions into a runtime without an installer or a network: by the files in their RECORDs."""

import csv
import errno
import os
import shutil
import sys
from collections.abc import Collection, Iterable
from contextlib import suppress
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

DISTRIBUTION = "satori-codemap"


def wanted(requirements: Iterable[str], extras: Collection[str]) -> list[Requirement]:
    """Those that apply here, without their markers."""
    found = []
    for requirement in map(Requirement, requirements):
        if not requirement.marker or any(requirement.marker.evaluate({"extra": extra}) for extra in ("", *extras)):
            requirement.marker = None
            found.append(requirement)
    return found


def closure(
    requirements: list[Requirement], path: list[str], to_copy: bool = True
) -> tuple[list[metadata.Distribution], list[str]]:
    """The distributions on `path` that the requirements lead to, and what those cannot give."""
    found: dict[str, metadata.Distribution] = {}
    lacking, seen, queue = [], set(), list(requirements)
    while queue:
        requirement = queue.pop()
        if (name := canonicalize_name(requirement.name)) == DISTRIBUTION or str(requirement) in seen:
            continue
        seen.add(str(requirement))
        for there in [found[name]] if name in found else metadata.distributions(name=name, path=path):
            fits = not requirement.specifier or requirement.specifier.contains(there.version or "0", prereleases=True)
            if fits and (name in found or not to_copy or _can_be_copied(there)):
                found[name] = there
                queue += wanted(there.requires or [], requirement.extras)
                break
        else:
            lacking.append(str(requirement))
    return list(found.values()), lacking


def _can_be_copied(distribution: metadata.Distribution) -> bool:
    """A system's package may list no files, and an editable one lists only a pointer to them."""
    editable = '"editable":true' in (distribution.read_text("direct_url.json") or "").replace(" ", "")
    record = distribution.read_text("RECORD")
    # Conda edits files after they are recorded, and keeps its own list.
    by_conda = (distribution.read_text("INSTALLER") or "").strip() == "conda"
    return bool(record) and not editable and (by_conda or not _missing(str(distribution.locate_file("")), record or ""))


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
    for record in site.glob("*.dist-info/RECORD"):
        by_conda = (installer := record.with_name("INSTALLER")).exists() and installer.read_bytes().strip() == b"conda"
        if not by_conda and (name := _missing(str(site), record.read_text("utf-8", "replace"))):
            return name
    return ""


def copy_into(site: Path, distributions: Iterable[metadata.Distribution]) -> None:
    for distribution in distributions:
        origin = str(distribution.locate_file(""))
        names = [name for name, _ in _rows(distribution.read_text("RECORD") or "")]
        compiled = [_bytecode_of(name) for name in names if name.endswith(".py")]
        link_all(origin, str(site), names + compiled)


def _bytecode_of(name: str) -> str:
    folder, file = os.path.split(name)
    return os.path.join(folder, "__pycache__", f"{file[:-3]}.{sys.implementation.cache_tag}.pyc")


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
