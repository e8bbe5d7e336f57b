"""Lets the chunks that were read lend each other evidence: within a file or a type, and along calls.

A call is a name in one chunk's text that another chunk defines. The resolved graph would be surer, but it would cost
more than all the rest of a search, and it is not there yet at a repository's first one.
"""

import math
from typing import NamedTuple, Self

import numpy as np

from satori.search.query.cutting import Keys, distinct, find
from satori.search.weights import WEIGHTS, Scores
from satori.store.tables import Mask, Rows


class Links(NamedTuple):
    """Says which chunks use which names."""

    users: Rows  # A chunk for each use,
    used: Rows  # and the number of the name that it uses.
    names: Rows  # For each chunk, the number of its own name.

    @classmethod
    def between(cls, users: Rows, used: Keys, names: Keys) -> Self:
        """Link chunks by the hashes of the identifiers that they use, and of their own names."""
        known = distinct(names)
        numbers = known.searchsorted(names)
        at, which = find(used, known)
        users, which = np.divmod(distinct(users.take(at) * len(known) + which), len(known))
        is_other = numbers.take(users) != which
        return cls(users[is_other], which[is_other], numbers)

    def within(self, groups: Rows) -> Self:
        """Keep only the links that stay within a group of chunks."""
        names = groups * len(self.names) + self.names
        used = groups.take(self.users) * len(self.names) + self.used
        known = distinct(names)
        numbers = known.searchsorted(used)
        stays = known.take(numbers, mode="clip") == used
        return type(self)(self.users[stays], numbers[stays], known.searchsorted(names))

    def down(self, chances: Scores) -> Scores:
        """Pass each chunk's chance to the chunks that it calls."""
        reaching = np.bincount(self.used, chances.take(self.users), len(self.names))
        passed: Scores = reaching.take(self.names) / np.bincount(self.names).take(self.names)
        return passed

    def up(self, chances: Scores) -> Scores:
        """Pass each chunk's chance to the chunks that call it."""
        each = np.bincount(self.names, chances) / np.bincount(self.names)
        shares = each.take(self.used) / np.sqrt(np.bincount(self.used).take(self.used))
        return np.bincount(self.users, shares, len(self.names)).astype(float)


class Relations(NamedTuple):
    """Says, for each chunk, which groups it is in and where it stands."""

    file: Rows
    holder: Rows  # The type that it is, or is a member of.
    owner: Rows
    links: Links
    local_links: Links  # Those within a file.
    standing: Scores
    is_aside: Mask  # It is a test, a doc or an example, and the query did not ask for one.


def lent(relations: Relations, signals: dict[str, Scores], first: Scores) -> dict[str, Scores]:
    """Measure what each chunk gets from the others, given the `first` evidence for each."""
    file, holder, owner, links, local_links, standing, is_aside = relations
    evidence = first + standing
    odds = np.exp(evidence - evidence.max())
    chances = odds / odds.sum()

    def total(groups: Rows, values: Scores) -> Scores:
        return np.bincount(groups, values).astype(float, copy=False).take(groups)

    own, in_file = total(owner, chances), total(file, chances)
    called, called_in_file = links.down(chances), local_links.down(chances)
    follows = np.diff(file) == 0
    pointed = np.maximum(signals["named"] * signals["named_in_title"], signals["qualified"]) + signals["frame"]
    sums = {
        "file_chance": in_file,
        "within_file": own / np.maximum(in_file, 1e-12),
        "holder_chance": total(holder, chances) - own,
        "neighbours": np.append(0, chances[:-1] * follows) + np.append(chances[1:] * follows, 0),
        "called": called,
        "called_in_file": called_in_file,
        "calls": links.up(chances),
        "calls_in_file": local_links.up(chances),
        "called_by_named": links.down(pointed + WEIGHTS.only_named * signals["named"]) / 4,
        "tested": links.down(np.exp(first - first.max()) * is_aside),
        "holder_called": total(holder, called * signals["type"]),  # As the base of a type that matches is.
        "file_called": total(file, np.maximum(called - called_in_file, 0)),
    }
    on_log_scale = np.log1p(np.maximum(list(sums.values()), 0) / WEIGHTS.unlikely) / math.log1p(1 / WEIGHTS.unlikely)
    return dict(zip(sums, on_log_scale**2, strict=True))


def taken_from_types(holders: Rows, signals: dict[str, Scores], evidence: Scores) -> Scores:
    """Return what each chunk gains or loses when a type trades places with its best member.

    It does if that is not far behind, and its name spells more of the query: the type then only says where to look.
    """
    traded = np.zeros(len(evidence))
    is_type, coverage = signals["type"] > 0, signals["coverage"]
    leading = np.argsort(-evidence, kind="stable")[: WEIGHTS.trading_depth]
    for holder in set(holders[leading[is_type[leading]]].tolist()):
        within = (holders == holder).nonzero()[0]
        best = within[evidence[within].argmax()]
        members = within[(coverage[within] > coverage[best]) & (signals["function"][within] > 0)]
        if is_type[best] and len(members):
            member = members[evidence[members].argmax()]
            lead = evidence[best] - evidence[member]
            if lead < WEIGHTS.member_lag:
                traded[[best, member]] = -lead, lead
    return traded
