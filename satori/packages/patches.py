"""Looks for signs that an npm package was patched. People patch the build that Node runs, and read its source."""

import os
from collections.abc import Iterable, Mapping

from satori.packages.records import Dependency

_INSTALL_PAUSE_SECONDS = 10  # An installer writes one package's files with shorter pauses than this.
_SCRIPTS = (".js", ".cjs", ".mjs")


def written_later(times: Mapping[str, float]) -> set[str]:
    """Return the scripts that were written after the install, given each file's modification time.

    The install is the run of writes that includes the manifest. pnpm's store may have had other files for longer.
    """
    manifests = (path for path in times if path.endswith("/package.json"))
    manifest = min(manifests, key=lambda path: (path.startswith("@types/"), len(path)), default=None)
    if manifest is None:
        return set()
    end = times[manifest]
    for time in sorted(times.values()):
        if end < time <= end + _INSTALL_PAUSE_SECONDS:
            end = time
    return {path for path in times if times[path] > end and path.endswith(_SCRIPTS)}


def patch_file(folders: Iterable[str], dependency: Dependency) -> str | None:
    """Return the patch that patch-package, pnpm or Bun applies as it installs, if one of the folders has it."""
    name, version = dependency.name, dependency.version
    stems = (
        f"{name.replace('/', '+')}+{version}",
        f"{name.replace('/', '__')}@{version}",
        name.replace("/", "__"),
        f"{name.replace('/', '%2F')}@{version}",
    )
    paths = (f"{folder}/patches/{stem}.patch" for folder in folders for stem in stems if "/" not in stem)
    return next(filter(os.path.lexists, paths), None)
