"""Keeps a repository's manifests from leading to what its own rules withhold."""

import os
import re

from satori.core.paths import is_inside
from satori.packages.manifests import Reads, remembered
from satori.packages.paths import ancestors
from satori.packages.records import Installed, Tree
from satori.source.admission import Admission
from satori.source.reasons import Skip

_NOT_WITHHELD = ("profile", "too_large")  # These only keep a file out of the index.
_STORE = re.compile(r"/node_modules/\.(?:pnpm|bun|deno)/[^/]+")  # People write rules for the link that leads there.


def may_read(reads: Reads, root: str, path: str) -> bool:
    """Tell whether a file that a manifest points to is the repository's, and one that its rules admit."""
    if not is_inside(path, root) or not reads.exists(path):
        return False
    for folder in ancestors(os.path.dirname(path), root):
        reads.record(f"{folder}/.gitignore")
        reads.record(f"{folder}/.satoriignore")
    admission = Admission(root)
    verdict = admission.explain(path[len(root) + 1 :])
    reads.stamps |= admission.read_set.stamps
    return not isinstance(verdict, Skip) or verdict.reason in _NOT_WITHHELD


is_readable = remembered(may_read)


def rule_against(root: str, package: Installed) -> Skip | None:
    """Return the rule in a `.satoriignore` or an `exclude` that singles out an installed package.

    One that covers them all, such as `node_modules/`, is there to keep them out of the project's index.
    """
    tree = package.parts[0]
    if not isinstance(tree, Tree) or not is_inside(tree.folder, root) or not Admission.has_rules_above(tree.folder):
        return None
    if tree.prefix:
        own = [_STORE.sub("", tree.folder)]
        holder = os.path.normpath(own[0] + "/.." * tree.prefix.count("/"))
    else:
        own = sorted({f"{tree.folder}/{path.partition('/')[0]}" for path in tree.only or ()})
        holder = tree.folder
    rules = [Admission(path).hidden_from_above() for path in own]
    if not rules or not all(rules):
        return None
    return None if Admission(f"{holder}/any/package").hidden_from_above() else rules[0]
