"""Renders what each repository of a diff was compared with."""

import os
from collections.abc import Iterator

from satori.api.diffs import Compared
from satori.api.impact import ImpactReply
from satori.core.errors import NotFound
from satori.core.wording import first_few
from satori.frontends.render.style import Json
from satori.source.revisions import Base

_COMMIT_CHARS = 10
_MAX_NAMED = 6


def since(base: Base | None) -> str:
    if not (base and base.commit):
        return "the start (there is no commit yet)"
    name = f"the merge base with {base.revision[:60]}" if base.is_merge_base else base.revision[:60]
    return f"{name} ({base.commit[:_COMMIT_CHARS]})"


def compared_json(reply: ImpactReply) -> Json:
    return {"compared": list(map(_record, reply.compared))} if reply.has_several_diffs else {}


def _record(compared: Compared) -> Json:
    base = compared.base
    fields = {
        "root": compared.tree.root,
        "folder": compared.tree.top[:-1] or ".",
        "base": base.revision if base else None,
        "baseCommit": base.commit if base and base.commit else None,
        "hasChanges": compared.has_changes,
    }
    return fields | {"problem": str(compared.problem)} if compared.problem else fields


def compared_lines(reply: ImpactReply) -> Iterator[str]:
    """Say where the changes are from, and where `base` did not apply. A warning names what git could not compare."""
    if not reply.has_several_diffs:
        return
    own = reply.place.root
    done = [each for each in reply.compared if each.base]
    if changed := [f"{_name(each, own)} since {since(each.base)}" for each in done if each.has_changes]:
        yield f"Changes are from {first_few(changed, _MAX_NAMED)}."
    if unchanged := [_name(each, own) for each in done if not (each.has_changes or each.problem)]:
        yield f"Unchanged since {(reply.request.base or 'HEAD')[:60]}: {first_few(unchanged, _MAX_NAMED)}."
    if lacking := [f"{_name(each, own)} ({_why_head(each)})" for each in done if each.problem]:
        yield f"Only uncommitted edits count in {first_few(lacking, _MAX_NAMED)}."
    if loose := [each.tree.folder for each in reply.compared if each.is_loose]:
        yield f"Not compared: the files of {first_few(loose)} that are in no clone."


def _name(compared: Compared, own_root: str) -> str:
    tree = compared.tree
    return tree.top[:-1] or os.path.basename(own_root) if tree.root == own_root else tree.folder


def _why_head(compared: Compared) -> str:
    return "it has no such revision" if isinstance(compared.problem, NotFound) else "that revision is no base there"
