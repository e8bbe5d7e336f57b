"""Hard-links packages that this machine already has into a new venv, so that uv downloads only the rest.

uv cannot install from another environment. Without this, `satori install` would need a network, and would store a
second copy of every dependency.
"""

import csv
import errno
import json
import os
import re
import shutil
import sys
from collections.abc import Collection, Iterable
from contextlib import suppress
from importlib import metadata
from importlib.metadata import Distribution
from pathlib import Path
from typing import NamedTuple

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import InvalidVersion, Version

DISTRIBUTION = "satori-codemap"
_ONLY_FOR_AN_EXTRA = re.compile(r"""; *extra *== *['"][\w.-]+['"] *$""")
_CANNOT_LINK = (errno.EPERM, errno.EACCES, errno.EOPNOTSUPP, errno.EXDEV, errno.EMLINK)


class Found(NamedTuple):
    packages: dict[str, Distribution]  # The keys are canonical names.
    lacking: set[str]  # These requirements are not met.


def applicable(requirements: Iterable[str], extras: Collection[str]) -> list[Requirement]:
    """Return the requirements that apply on this machine with these extras, without their markers."""
    found = []
    for text in requirements:
        if not extras and _ONLY_FOR_AN_EXTRA.search(text):  # Most are, and parsing is slow.
            continue
        requirement = Requirement(text)
        if not requirement.marker or any(requirement.marker.evaluate({"extra": extra}) for extra in ("", *extras)):
            requirement.marker = None
            if canonicalize_name(requirement.name) != DISTRIBUTION:  # It must never be looked up in an index.
                found.append(requirement)
    return found


def find(requirements: list[Requirement], path: list[str], linkable_only: bool = True) -> Found:
    """Find the packages on `path` that the requirements lead to, directly or through each other."""
    found = Found({}, set())
    followed = set()
    queue = list(requirements)
    while queue:
        requirement = queue.pop()
        name = canonicalize_name(requirement.name)
        if name not in found.packages:
            for package in metadata.distributions(name=name, path=path):
                if _meets(package, requirement) and (not linkable_only or _can_be_linked(package)):
                    found.packages[name] = package
                    break
        step = (name, frozenset(requirement.extras))
        if name not in found.packages or not _meets(found.packages[name], requirement):
            found.lacking.add(str(requirement))
        elif step not in followed:
            followed.add(step)
            queue += applicable(_field(found.packages[name], "Requires-Dist"), requirement.extras)
    return found


def damaged_file(site: Path) -> str:
    """Name a file of a package in `site` that is gone or has the wrong size, or return "" if there is none."""
    for package in metadata.distributions(path=[str(site)]):
        if not _is_from_conda(package) and (name := _damaged_file_of(package)):
            return name
    return ""


def link_packages(packages: Iterable[Distribution], site: Path) -> None:
    for package in packages:
        names = list(_sizes(package))
        link_files(str(package.locate_file("")), site, names + bytecode_of(names))


def link_conda_python(packages: dict[str, Distribution], folder: Path) -> None:
    """Link the running conda environment's Python, and the conda packages behind `packages`, into `folder`.

    That Python would go with its environment. It and its libraries find each other by relative paths.
    """
    from_conda = {name for name, package in packages.items() if _is_from_conda(package)}
    records = {}
    queue = ["python"]
    for path in Path(sys.base_prefix, "conda-meta").glob("*.json"):
        record = json.loads(path.read_bytes())
        files = record.get("files", [])
        records[record["name"]] = ([*files, f"conda-meta/{path.name}"], record.get("depends", []))
        infos = [Path(name).parent.name for name in files if name.endswith(".dist-info/METADATA")]
        if any(canonicalize_name(info.partition("-")[0]) in from_conda for info in infos):
            queue.append(record["name"])
    records.pop("pip", None)  # Conda's Python depends on pip, but does not need it.
    while queue:
        files, depends = records.pop(queue.pop(), ([], []))
        link_files(sys.base_prefix, folder, files)
        queue += [needed.split()[0] for needed in depends]


def bytecode_of(names: Iterable[str]) -> list[str]:
    parts = (os.path.split(name[:-3]) for name in names if name.endswith(".py"))
    return [os.path.join(folder, "__pycache__", f"{stem}.{sys.implementation.cache_tag}.pyc") for folder, stem in parts]


def link_files(origin: str | Path, target: Path, names: Iterable[str]) -> None:
    """Link those of the files that exist. Installers never rewrite a file, so a link is as good as a copy."""
    names = [name for name in names if os.path.exists(f"{origin}/{name}")]
    for folder in {os.path.dirname(name) for name in names}:
        os.makedirs(f"{target}/{folder}", exist_ok=True)
    for name in names:
        path = f"{origin}/{name}"
        if os.path.islink(path):  # uv can install symlinks to its cache.
            path = os.path.realpath(path)
        with suppress(FileExistsError, IsADirectoryError):
            try:
                os.link(path, f"{target}/{name}")
            except OSError as error:
                if error.errno not in _CANNOT_LINK:
                    raise
                shutil.copy2(path, f"{target}/{name}")  # This keeps its time, which its bytecode is checked against.


def _field(package: Distribution, name: str) -> list[str]:
    """Read the values of a metadata field. The package's own properties would parse its whole README for each."""
    text = package.read_text("METADATA") or package.read_text("PKG-INFO") or ""
    return re.findall(rf"(?m)^{name}: *(.+)", text.partition("\n\n")[0])


def _meets(package: Distribution, requirement: Requirement) -> bool:
    with suppress(InvalidVersion, IndexError):
        return requirement.specifier.contains(Version(_field(package, "Version")[0]), prereleases=True)
    return False


def _is_from_conda(package: Distribution) -> bool:
    """Say whether conda installed it. Conda edits files after they are recorded, and keeps libraries elsewhere."""
    return (package.read_text("INSTALLER") or "").strip() == "conda"


def _can_be_linked(package: Distribution) -> bool:
    # A system's package may list no files, and an editable one lists only a pointer to them.
    is_editable = '"editable":true' in (package.read_text("direct_url.json") or "").replace(" ", "")
    if is_editable or not package.read_text("RECORD"):
        return False
    if _is_from_conda(package):
        return Path(str(package.locate_file(""))).is_relative_to(sys.base_prefix)
    return not _damaged_file_of(package)


def _sizes(package: Distribution) -> dict[str, str]:
    """Map its files to their sizes. Scripts are left out: they name the environment that they came from."""
    rows = (row for row in csv.reader((package.read_text("RECORD") or "").splitlines()) if len(row) == 3)
    return {name: size for name, _, size in rows if not name.startswith(("..", "/")) and "__pycache__/" not in name}


def _damaged_file_of(package: Distribution) -> str:
    site = str(package.locate_file(""))
    for name, size in _sizes(package).items():
        try:
            actual = os.stat(f"{site}/{name}").st_size
        except OSError:
            return name
        if size and size != str(actual):
            return name
    return ""
