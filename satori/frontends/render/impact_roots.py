"""Gives each entry of an impact's JSON its `root`, if the request had `repos`."""

from satori.api.replies import Header
from satori.frontends.render.roots import rooted, rooted_id
from satori.frontends.render.style import Json
from satori.graph.impact.commands import TestCommand

_RECORDS = ("changed", "affected", "tests", "nameOnly", "leftBehind")
# Without `repos` these are lists of strings. Each string then becomes a record, with this key.
_STRINGS = {
    "testFiles": "file",
    "weakTestFiles": "file",
    "testFilesWithoutRunner": "file",
    "unfollowedForTests": "symbolId",
}


def with_roots(header: Header, fields: Json) -> Json:
    if not (header.place and header.place.repos):
        return fields
    for name in _RECORDS:
        fields[name] = [_with_other_ids(header, record) for record in rooted(header, fields[name])]
    for name, key in _STRINGS.items():
        fields[name] = [rooted_id(header, key, "root", str(address)) for address in fields[name]]
    fields["testCommands"] = [_command(header, command) for command in fields["testCommands"]]
    return fields


def _with_other_ids(header: Header, record: Json) -> Json:
    if "oldSymbolId" in record:
        record |= rooted_id(header, "oldSymbolId", "oldRoot", record["oldSymbolId"])
    if "via" in record:
        steps = [header.split(address) for address in record["via"]]
        record |= {"via": [symbol_id for _, symbol_id in steps], "viaRoots": [root for root, _ in steps]}
    return record


def _command(header: Header, command: TestCommand) -> Json:
    root, cwd = header.split(f"{command.cwd}/")
    return {"root": root, "cwd": cwd[:-1] or ".", "argv": command.argv}
