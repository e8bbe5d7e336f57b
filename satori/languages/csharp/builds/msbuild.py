"""Evaluates a project as MSBuild does: first properties and imports, in order, and then items. No target is run."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote
from xml.etree.ElementTree import Element, SubElement

from satori.languages.csharp.builds.conditions import both, holds, negated
from satori.languages.csharp.builds.inputs import Inputs
from satori.languages.csharp.builds.paths import UNKNOWN, absolute, full_path, in_repository
from satori.languages.csharp.builds.properties import Properties

_ITEM_LIST = re.compile(r"@\(\s*+(\w++)\s*+\)")
_OF_TOOLS = re.compile(r"\$\((?:MSBuild(?:Extensions|Tools|Bin|SDKs)|VSTools|NuGet|Pkg)|\bpackages[/\\]", re.IGNORECASE)
_MAX_LISTED = 100_000  # Of one item. A list may double itself on every line.
_NOT_METADATA = ("include", "exclude", "remove", "update", "condition")

_USINGS = (
    "System System.Collections.Generic System.IO System.Linq System.Net.Http System.Threading System.Threading.Tasks"
)
_HOSTING = " ".join(
    f"Microsoft.Extensions.{name}" for name in ("Configuration", "DependencyInjection", "Hosting", "Logging")
)
_WEB = " ".join(f"Microsoft.AspNetCore.{name}" for name in ("Builder", "Hosting", "Http", "Routing"))
_USINGS_BY_SDK = {
    "microsoft.net.sdk.web": f"{_HOSTING} {_WEB} System.Net.Http.Json",
    "microsoft.net.sdk.worker": _HOSTING,
    "microsoft.net.sdk.blazorwebassembly": _HOSTING,
}


class Item(NamedTuple):
    """One element of an item group."""

    action: str  # `include`, `remove` or `update`.
    listed: list[str]
    excluded: list[str]
    metadata: dict[str, str]  # By name, in lower case.
    is_certain: bool  # Else it rests on a condition that is not known, such as one on the target framework.


class _Group(NamedTuple):
    element: Element
    path: str  # Of the file that holds it.
    holds: bool | None


class Evaluation:
    def __init__(self, files: Inputs, path: str, root: Element) -> None:
        self.files = files
        self.properties = Properties(absolute(path.rpartition("/")[0]), files.exists)
        self.sdks = _sdks_of(root)
        self.is_incomplete = False  # It imports a file of the repository that could not be read.
        self.target_items: set[str] = set()  # The kinds of item that only running a target would add.
        self._groups: list[_Group] = []
        self._read = {path}
        self._items: dict[str, list[Item]] = {}
        self._defaults: dict[str, dict[str, str]] = {}

        properties = self.properties
        properties.enter("Project", path)
        properties["TargetFramework"] = properties["TargetFrameworks"] = ""
        self._import_above("Directory.Build.props", path)
        self._import_above("Directory.Packages.props", path)
        if self.sdks:
            self._start_sdk(path)
        self._take(root, path, True)
        properties["AssemblyName"] = properties["AssemblyName"] or properties["MSBuildProjectName"]
        self._import_above("Directory.Build.targets", path)
        for group in sorted(self._groups, key=lambda group: group.element.tag == "ItemGroup"):
            self._take_items(group)

    def items(self, kind: str) -> list[Item]:
        return self._items.get(kind.lower(), [])

    def path_of(self, written: str) -> str | None:
        """Return the repository's path for an item's. That is relative to the project, whichever file has it."""
        return in_repository(full_path(self.properties.folder, written))

    def _start_sdk(self, path: str) -> None:
        """Set the SDK's defaults, and add its items at the place where it does."""
        properties = self.properties
        name = properties["MSBuildProjectName"]
        defaults = {"Configuration": "Debug", "Platform": "AnyCPU", "AssemblyName": name, "RootNamespace": name}
        for key, value in defaults.items():
            properties[key] = properties[key] or value
        group = Element("ItemGroup")
        SubElement(
            group,
            "Compile",
            Include="**/*.cs",
            Exclude="bin/**;obj/**;**/.*/**;$(DefaultItemExcludes);$(DefaultExcludesInProjectFolder)",
            Condition="'$(EnableDefaultItems)' != 'false' and '$(EnableDefaultCompileItems)' != 'false'",
        )
        usings = " ".join((_USINGS, *(_USINGS_BY_SDK.get(sdk, "") for sdk in self.sdks))).split()
        is_enabled = "'$(ImplicitUsings)' == 'true' or '$(ImplicitUsings)' == 'enable'"
        SubElement(group, "Using", Include=";".join(usings), Condition=is_enabled)
        self._groups.append(_Group(group, path, True))

    # Properties and imports

    def _take(self, parent: Element, path: str, outer: bool | None) -> None:
        """Take the children of a file's root, or of an element that only groups others."""
        properties = self.properties
        for element in parent:
            if properties["MSBuildThisFileFullPath"] != absolute(path):
                properties.enter("ThisFile", path)
            if element.tag in ("ItemGroup", "ItemDefinitionGroup"):
                self._groups.append(_Group(element, path, outer))
            elif element.tag == "Target":
                self.target_items.update(item.tag.lower() for item in element.iterfind("ItemGroup/*[@Include]"))
            elif element.tag == "Choose":
                self._choose(element, path, outer)
            elif (own := both(outer, self._holds(element, path))) is False:
                continue
            elif element.tag == "PropertyGroup":
                self._set_properties(element, own)
            elif element.tag == "ImportGroup":
                self._take(element, path, own)
            elif element.tag == "Import" and "Sdk" not in element.attrib:
                self._import(element.get("Project", ""), path, own)

    def _choose(self, choice: Element, path: str, outer: bool | None) -> None:
        for branch in choice:
            own = self._holds(branch, path)
            if both(outer, own) is not False:
                self._take(branch, path, both(outer, own))
            outer = both(outer, negated(own))

    def _holds(self, element: Element, path: str) -> bool | None:
        """Evaluate a condition. Only in an import's does a relative path start at the file that has it."""
        properties = self.properties
        folder = properties.folder
        if element.tag in ("Import", "ImportGroup"):
            properties.folder = absolute(path.rpartition("/")[0])
        found = holds(element.get("Condition", ""), properties)
        properties.folder = folder
        return found

    def _set_properties(self, group: Element, outer: bool | None) -> None:
        properties = self.properties
        for element in group:
            own = both(outer, holds(element.get("Condition", ""), properties))
            if own is False:
                continue
            value, earlier = properties.expand((element.text or "").strip()), properties[element.tag]
            if own is None and value != earlier:  # What a list had before is there either way.
                value = f"{earlier};{UNKNOWN}" if earlier and value.startswith(f"{earlier};") else UNKNOWN
            properties[element.tag] = value
            if element.tag == "TargetFrameworks" and value:  # It is built once for each.
                properties["TargetFramework"] = UNKNOWN if ";" in value.strip(";") else value.strip(";")

    def _import_above(self, name: str, project: str) -> None:
        key = name.title().replace(".", "")
        if self.properties[f"Import{key}"].lower() == "false":
            return
        folder = self.properties.folder_above(self.properties.folder, name)
        if path := self.properties[f"{key}Path"] or (folder and f"{folder}/{name}"):
            self._import(path, project, True)

    def _import(self, written: str, importer: str, outer: bool | None) -> None:
        for each in filter(None, map(str.strip, self.properties.expand(written).split(";"))):
            path = in_repository(full_path(absolute(importer.rpartition("/")[0]), each))
            found = [] if path is None else self.files.matching(path)
            if not found and "*" not in each and not _OF_TOOLS.search(written):
                self.is_incomplete = True
            for imported in found:
                if imported in self._read:
                    continue
                self._read.add(imported)
                if (root := self.files.root_of(imported)) is None:
                    self.is_incomplete = True
                else:
                    self._take(root, imported, outer)

    # Items

    def _take_items(self, group: _Group) -> None:
        self.properties.enter("ThisFile", group.path)
        outer = both(group.holds, self._holds(group.element, group.path))
        for element in group.element if outer is not False else ():
            if element.tag == "PackageVersion":  # It adds no reference, and each project may import hundreds.
                continue
            own = both(outer, self._holds(element, group.path))
            if own is False:
                continue
            kind = element.tag.lower()
            metadata = dict(self._metadata(element, group.path))
            if group.element.tag == "ItemDefinitionGroup":
                self._defaults[kind] = self._defaults.get(kind, {}) | metadata
                continue
            action = next((name for name in ("Include", "Remove") if name in element.attrib), "Update")
            if action == "Include":
                metadata = self._defaults.get(kind, {}) | metadata
            listed, excluded = self._listed(element.get(action, "")), self._listed(element.get("Exclude", ""))
            self._items.setdefault(kind, []).append(Item(action.lower(), listed, excluded, metadata, own is True))

    def _metadata(self, item: Element, path: str) -> Iterator[tuple[str, str]]:
        children = ((each.tag, each.text or "") for each in item if self._holds(each, path))
        for name, value in (*item.attrib.items(), *children):
            if name.lower() not in _NOT_METADATA:
                yield name.lower(), self.properties.expand(value).strip()

    def _listed(self, written: str) -> list[str]:
        found: list[str] = []
        for each in filter(None, map(str.strip, self.properties.expand(written).split(";"))):
            if other := _ITEM_LIST.fullmatch(each):
                found += (name for item in self.items(other[1]) if item.action == "include" for name in item.listed)
            else:
                found.append(UNKNOWN if "@(" in each or "%(" in each else unquote(each))
            if len(found) > _MAX_LISTED:
                return [UNKNOWN]
        return list(dict.fromkeys(found))


def _sdks_of(root: Element) -> list[str]:
    """Return the SDKs that a project names, without their versions. One in the old style has none."""
    named = [root.get("Sdk", ""), *(each.get("Name", "") for each in root.iterfind("Sdk"))]
    named += (each.get("Sdk", "") for each in root.iterfind("Import"))
    return [sdk.partition("/")[0].strip().lower() for sdk in ";".join(named).split(";") if sdk]
