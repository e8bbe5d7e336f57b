"""Sets, lists and removes groups of repositories. Only a person's command reaches these."""

import os

from satori.core.errors import Invalid, NotFound
from satori.index import catalog, groups
from satori.index.roots import check_root, root_of
from satori.source.config import nearest


def set_group(name: str, paths: list[str]) -> list[str]:
    """Store a group, and return its members. Each is opened to agents, and is indexed when it is first asked."""
    if not groups.is_name(name):
        raise Invalid(f"{name[:80]!r} cannot name a group. Use up to 64 letters, digits, `_`, `.` and `-`.")
    members = list(dict.fromkeys(map(_member, paths)))
    if len(members) > groups.MAX_REPOS:
        raise Invalid(f"That is {len(members)} repositories, and the limit is {groups.MAX_REPOS}. Give fewer.")
    with groups.changing() as stored:
        stored[name] = members
        for member in members:
            catalog.mark(root_of(member), "person")
    return members


def list_groups() -> groups.Groups:
    return dict(sorted(groups.load().items()))


def remove_group(name: str) -> None:
    with groups.changing() as stored:
        if name not in stored:
            hint = nearest(name, stored) if stored else "There are none."
            raise NotFound(f"There is no group {name[:80]}. {hint}")
        del stored[name]


def _member(path: str) -> str:
    folder = os.path.realpath(os.path.expanduser(path))
    if not os.path.isdir(folder):
        raise NotFound(f"{folder} is no folder. Give each repository's folder.")
    check_root(root_of(folder))
    return folder
