"""Reads an LSIF export: for each name in each file, where it is defined."""

import json
from pathlib import Path
from urllib.parse import unquote, urlparse

Position = tuple[int, int]  # A line from 1 and a column from 0, in UTF-16 units.
Bindings = dict[str, dict[Position, tuple[str, Position]]]  # The file of a definition is empty if outside the root.


def read_bindings(export: Path, root: Path) -> Bindings:
    files: dict[int, str] = {}
    positions: dict[int, Position] = {}
    contents: dict[int, list[int]] = {}
    following: dict[int, int] = {}  # A range leads to its result set, and that to its definition result.
    definitions: dict[int, tuple[str, Position]] = {}
    with export.open() as lines:
        for entry in map(json.loads, lines):
            match entry["label"]:
                case "document":
                    path = Path(unquote(urlparse(entry["uri"]).path))
                    files[entry["id"]] = path.relative_to(root).as_posix() if path.is_relative_to(root) else ""
                case "range":
                    positions[entry["id"]] = entry["start"]["line"] + 1, entry["start"]["character"]
                case "contains":
                    contents.setdefault(entry["outV"], []).extend(entry["inVs"])
                case "next" | "textDocument/definition":
                    following[entry["outV"]] = entry["inV"]
                case "item" if "property" not in entry:
                    definitions[entry["outV"]] = files[entry["document"]], positions[entry["inVs"][0]]
    return {
        files[document]: {
            positions[name]: definitions[result]
            for name in names
            if (result := following.get(following.get(name, -1), -1)) in definitions
        }
        for document, names in contents.items()
        if files.get(document)
    }
