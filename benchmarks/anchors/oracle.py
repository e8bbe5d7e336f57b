"""Decides what became of each function between two releases, from their syntax trees alone.

A place is a file and a dotted name. The first rule that fits decides:

1. Its place has its tree: `current`. Repeats of a name, such as overloads, may change their order.
2. Its place has a tree that it did not have before: `changed`, even if a copy of the old one appears elsewhere.
3. Another place has gained its tree, which holds its own name but not its class's: it moved, and is `current`.
4. Another file has gained its dotted name, with a tree that no old function had: it moved and is `changed`.
5. Otherwise it is `gone`. So is one that was renamed, one that was edited and also put in another class, and one
   whose name is now that of a class or a variable: only functions count.

The naive oracle knows no moves and no formatters: it compares plain dumps at the same file, name and repeat.
"""

from collections import defaultdict
from enum import Enum
from typing import Literal

from benchmarks.anchors.functions import Function, Place, Release

State = Literal["current", "changed", "gone"]


class Fate(Enum):
    SAME = "untouched"
    REFORMATTED = "only docstring white space or a `u` prefix differs"
    RENUMBERED = "untouched, but another repeat of its name"
    EDITED = "edited in place"
    MOVED = "moved to another file"
    REHOUSED = "moved to another class or function"
    MOVED_AND_EDITED = "moved to another file and edited"
    REPEAT_REMOVED = "removed, while other repeats of its name stay"
    REBOUND = "replaced by a class or a variable of its name"
    REMOVED = "removed"

    @property
    def state(self) -> State:
        if self in (Fate.EDITED, Fate.MOVED_AND_EDITED):
            return "changed"
        return "gone" if self in (Fate.REPEAT_REMOVED, Fate.REBOUND, Fate.REMOVED) else "current"


def fates(old: Release, new: Release) -> dict[Function, Fate]:
    had = {(function.place, function.tree) for function in old.functions}
    old_places = {place for place, _ in had}
    old_trees = {tree for _, tree in had}
    at: dict[Place, list[Function]] = defaultdict(list)
    arrivals: dict[str, set[str]] = defaultdict(set)  # The dotted names under which a place has gained a tree.
    for function in new.functions:
        at[function.place].append(function)
        if (function.place, function.tree) not in had:
            arrivals[function.tree].add(function.name)
    new_names = {own.name for own in new.functions if own.place not in old_places and own.tree not in old_trees}

    def fate(function: Function) -> Fate:
        here = at[function.place]
        if same := [other for other in here if other.tree == function.tree]:
            twin = next((other for other in same if other.repeat == function.repeat), None)
            return Fate.RENUMBERED if twin is None else Fate.SAME if twin.dump == function.dump else Fate.REFORMATTED
        if any((other.place, other.tree) not in had for other in here):
            return Fate.EDITED
        if names := arrivals[function.tree]:
            return Fate.MOVED if function.name in names else Fate.REHOUSED
        if here:
            return Fate.REPEAT_REMOVED
        if function.name in new_names:
            return Fate.MOVED_AND_EDITED
        return Fate.REBOUND if function.place in new.others else Fate.REMOVED

    return {function: fate(function) for function in old.functions}


def naive_states(old: Release, new: Release) -> dict[Function, State]:
    dumps = {function.label: function.dump for function in new.functions}
    return {
        own: "gone" if own.label not in dumps else "current" if dumps[own.label] == own.dump else "changed"
        for own in old.functions
    }
