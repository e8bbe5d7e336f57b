"""Names the pairs of releases to compare, and fetches their wheels."""

import subprocess
import sys
import zipfile
from pathlib import Path
from typing import NamedTuple

# Every machine gets the same wheel. Nothing in it is run.
_WHEEL = ("--no-deps", "--only-binary=:all:", "--python-version=3.11", "--platform=manylinux2014_x86_64")


class Pair(NamedTuple):
    package: str
    old: str
    new: str

    def __str__(self) -> str:
        return f"{self.package} {self.old} to {self.new}"


# Chosen before any was measured.
PAIRS = (
    Pair("django", "4.0.2", "4.1"),  # Reformatted with black.
    Pair("werkzeug", "1.0.1", "2.0.0"),  # Annotated, and its mixins merged.
    Pair("flask", "1.1.4", "3.0.0"),  # Methods moved to new base classes in new files.
    Pair("pydantic", "1.10.13", "2.5.0"),  # Rewritten, with the old package kept as a subfolder.
    Pair("sqlalchemy", "1.4.54", "2.0.36"),  # Annotated, with many overloads, and modules split.
)


def download(package: str, version: str, cache: Path) -> Path:
    folder = cache / f"{package}-{version}"
    if not any(folder.glob("*.whl")):
        pip = [sys.executable, "-m", "pip", "download", "--quiet", "--disable-pip-version-check"]
        subprocess.run([*pip, *_WHEEL, "--dest", str(folder), f"{package}=={version}"], check=True)
    return next(folder.glob("*.whl"))


def unpack(wheel: Path, root: Path) -> None:
    """Extract a wheel, leaving out the metadata and compiled modules that a repository would not hold."""
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(root, [name for name in archive.namelist() if not _is_built(name)])


def python_sources(wheel: Path) -> dict[str, bytes]:
    with zipfile.ZipFile(wheel) as archive:
        return {name: archive.read(name) for name in archive.namelist() if name.endswith(".py")}


def _is_built(name: str) -> bool:
    return ".dist-info/" in name or name.endswith(".so")
