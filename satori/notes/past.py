"""Asks git whether a look-alike was there while the anchored code still was. An anchor cannot always say."""

from satori.notes.anchors import Anchor
from satori.notes.code import Definition
from satori.notes.respelling import names_of, places_of, replaced
from satori.source.git import GitFailed, run_git


def stood_beside(root: str, anchor: Anchor, other: Definition) -> bool | None:
    """Look in the last commit that has the anchor's code. Return None if git knows of none."""
    (holder, name), (old_holder, old_name) = names_of(other.unit.qualified), names_of(anchor.qualified)
    heading = next((line.strip() for line in other.text.split(b"\n") if places_of(name, line)), b"")
    old_heading = replaced(replaced(heading, name, old_name, 1), holder, old_holder)
    revision = "HEAD"
    if old_heading not in _text_at(root, revision, anchor.path):
        search = ("--literal-pathspecs", "log", "-1", "--format=%H", "--no-textconv", "--no-show-signature")
        removing = _ask(root, *search, f"-S{old_heading.decode()}", "--", anchor.path).decode().strip()
        revision = f"{removing}^"
        if not removing or old_heading not in _text_at(root, revision, anchor.path):
            return None
    return heading in _text_at(root, revision, other.unit.path)


def _text_at(root: str, revision: str, path: str) -> bytes:
    return _ask(root, "cat-file", "blob", f"{revision}:./{path}")


def _ask(root: str, *arguments: str) -> bytes:
    try:
        return run_git(root, *arguments)
    except GitFailed:
        return b""
