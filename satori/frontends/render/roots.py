"""Splits the addresses in a reply from several repositories into a `root` and the paths from that root, for JSON."""

from collections.abc import Iterable
from typing import Any

import msgspec

from satori.api.replies import Header
from satori.frontends.render.style import Json

_OWN_KEYS = ("file", "symbolId", "from")  # They are all in the record's `root`.


def rooted(header: Header, records: Iterable[Any]) -> list[Any]:
    """Give each record its `root`, and an edge its `toRoot`, if the request had `repos`."""
    if not (header.place and header.place.repos):
        return list(records)
    return [_rooted(header, msgspec.to_builtins(record, enc_hook=str)) for record in records]


def rooted_id(header: Header, key: str, root_key: str, address: str) -> Json:
    """Return the field for one id, and that for its root if the request had `repos`."""
    if not (header.place and header.place.repos):
        return {key: address}
    root, relative = header.split(address)
    return {key: relative, root_key: root}


def _rooted(header: Header, fields: Json) -> Json:
    for key in _OWN_KEYS:
        if key in fields:
            fields |= rooted_id(header, key, "root", fields[key])
    if "to" in fields:
        fields |= rooted_id(header, "to", "toRoot", fields["to"])
    return fields
