"""Gives a runtime a Python that outlasts the environment that it is installed from."""

import json
import os
import sys
import sysconfig
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path

from packaging.utils import canonicalize_name

from satori.install.dependencies import is_condas, link_all

_NAME = f"python{sysconfig.get_config_var('LDVERSION')}"  # With its version: `python3` may become another.


def create(folder: Path, distributions: list[metadata.Distribution], lasting: bool) -> Path:
    """Returns its site-packages. `distributions` are those that will be put there."""
    site = Path(sysconfig.get_path("purelib", "venv", {"base": str(folder), "platbase": str(folder)}))
    site.mkdir(parents=True)
    (folder / "bin").mkdir()
    (folder / "lib64").symlink_to("lib")
    if lasting and Path(sys.base_prefix, "conda-meta").is_dir():
        _copy_from_conda(folder, distributions)
    if not (folder / "bin/python").exists():
        named = Path(sys.base_prefix, "bin", _NAME)
        base = named if named.exists() else Path(os.path.realpath(sys.executable))
        (folder / "bin/python").symlink_to(base)
        settings = f"home = {base.parent}\ninclude-system-site-packages = false\nversion = {sys.version.split()[0]}\n"
        (folder / "pyvenv.cfg").write_bytes(os.fsencode(settings))
    return site


def _copy_from_conda(folder: Path, distributions: Iterable[metadata.Distribution]) -> None:
    """A conda environment holds its own Python. That and its libraries find each other by relative paths."""
    records = {path: json.loads(path.read_bytes()) for path in Path(sys.base_prefix, "conda-meta").glob("*.json")}
    packages = {record["name"]: (path, record) for path, record in records.items()}
    ours = {canonicalize_name(each.name) for each in distributions if is_condas(each)}
    queue = ["python", *(name for name, (_, record) in packages.items() if ours & _provided(record.get("files", [])))]
    while queue:
        if (name := queue.pop()) in packages and name != "pip":  # Python only asks for pip out of habit.
            path, record = packages.pop(name)
            link_all(sys.base_prefix, str(folder), [*record.get("files", []), f"conda-meta/{path.name}"])
            queue += [needed.split()[0] for needed in record.get("depends", [])]


def _provided(files: list[str]) -> set[str]:
    folders = (Path(name).parent.name for name in files if name.endswith(".dist-info/METADATA"))
    return {canonicalize_name(folder.partition("-")[0]) for folder in folders}
