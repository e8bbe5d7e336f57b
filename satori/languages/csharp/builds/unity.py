"""Reads Unity's assembly definitions. Each compiles its folder, down to the next folder that has one."""

import re

import msgspec

from satori.graph.files import ParsedFile
from satori.graph.resolving.project import upwards
from satori.languages.csharp.builds.assembly import EVERYONE, Assembly, Reference
from satori.languages.csharp.builds.files import BuildFiles, governed_by
from satori.languages.csharp.builds.paths import UNKNOWN

DEFINITION = ".asmdef"
JOINING = ".asmref"  # It adds its folder to an assembly that is defined elsewhere.

_GUID = re.compile(rb"^guid: (\w+)", re.MULTILINE)


class _Written(msgspec.Struct):
    name: str = ""
    references: list[str] = []
    reference: str = ""


class _Folders:
    """The paths that one definition compiles."""

    def __init__(self, files: BuildFiles, source: ParsedFile) -> None:
        self._files = files
        self._source = source
        self.folders = {source.folder.lower(), *(each.folder.lower() for each in files.with_suffix(JOINING))}

    def __contains__(self, path: str) -> bool:
        return definition_above(self._files, path.rpartition("/")[0]) is self._source


def definition_above(files: BuildFiles, folder: str) -> ParsedFile | None:
    by_folder = files.kept(_by_folder, files)
    return next((by_folder[above] for above in upwards(folder) if above in by_folder), None) if by_folder else None


def read_definition(files: BuildFiles, source: ParsedFile) -> Assembly:
    written = files.kept(_written, files, source)
    if written is None:
        return Assembly(source.path, UNKNOWN, _Folders(files, source), friends={EVERYONE}, is_open=True)
    known = files.kept(_by_reference, files)
    references = [Reference(known[each].path) for each in written.references if each in known]
    # An id that is not found is a package's, unless the files that give the repository's ids are not indexed.
    has_ids = any(each.startswith("GUID:") for each in written.references)
    is_open = has_ids and files.files.at(f"{source.path}.meta") is None
    return Assembly(source.path, written.name.lower(), _Folders(files, source), references, is_open=is_open)


def _by_folder(files: BuildFiles) -> dict[str, ParsedFile | None]:
    found: dict[str, ParsedFile | None] = {source.folder: source for source in files.with_suffix(DEFINITION)}
    for source in files.with_suffix(JOINING):
        written = files.kept(_written, files, source)
        found[source.folder] = files.kept(_by_reference, files).get(written.reference) if written else None
    return found


def _by_reference(files: BuildFiles) -> dict[str, ParsedFile]:
    """Index the definitions by their names, and by the ids in the files beside them."""
    found = {}
    for source in files.with_suffix(DEFINITION):
        if written := files.kept(_written, files, source):
            found[written.name] = source
        if (meta := files.files.at(f"{source.path}.meta")) and (guid := _GUID.search(meta.text)):
            found[f"GUID:{guid[1].decode()}"] = source
    return found


def _written(files: BuildFiles, source: ParsedFile) -> _Written | None:
    def decode(text: bytes) -> _Written:
        return msgspec.json.decode(text.decode("utf-8-sig"), type=_Written)

    return files.parse(source, decode, governed_by(source))
