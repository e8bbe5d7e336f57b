"""Reads the names and the text of the best candidates, and measures how they meet the query."""

import functools

import numpy as np

from satori.extract.facts import NO_SYMBOL
from satori.search.query.cutting import Identifiers, Keys, Words, distinct, find
from satori.search.ranking.flow import Links, Relations
from satori.search.ranking.glance import Glance
from satori.search.ranking.mentions import MENTIONS, Mentions
from satori.search.ranking.question import Question
from satori.search.ranking.scaling import log_scaled, scaled
from satori.search.weights import WEIGHTS, Scores
from satori.source.filetypes import stem_of
from satori.store.snapshot import Snapshot
from satori.store.tables import Mask, Rows

_MAX_READ_BYTES = 2500  # Of one chunk.
_BEST_OF_FILE = {"member_named": "named", "file_quoted": "quoted", "file_identifiers": "identifiers"}
_BRANCHES = np.sort(Words([b"if elif elsif else unless case when for while catch except rescue"]).identifiers().hash)


class Reading:
    """Has the `signals` of the chunks that were read, and their `holders`: the types that they are, or are members of.

    A chunk has four names: its owner's own, the outer one around that, its file's stem, and its two nearest folders.
    """

    def __init__(self, snapshot: Snapshot, glance: Glance, read: Rows, question: Question) -> None:
        self._question = question
        files, owners = glance.files[read], glance.owners[read]
        each_file = distinct(files)
        self._file = each_file.searchsorted(files)  # Files and owners are numbered from 0 here.
        self._file_starts = files.searchsorted(each_file)
        self._file_lengths = snapshot.files.take("body_terms", each_file)
        each_owner = distinct(owners[owners != NO_SYMBOL])
        # A chunk of top-level text is its own owner, and those come last.
        self._owner = _numbered(np.where(owners == NO_SYMBOL, len(snapshot.symbols) + read, owners))
        self.signals = {name: values.take(read) for name, values in glance.signals.items()}

        qualified = snapshot.symbols.raw_strings("qualified", each_owner)
        in_names = self._read_names(qualified, list(map(_stem_and_folders, snapshot.paths_of(each_file))))
        self._words = Words(snapshot.chunk_texts(glance.rows[read], _MAX_READ_BYTES))
        self._count_words(self._words, in_names)
        self.signals |= dict.fromkeys(("branches", *MENTIONS, *_BEST_OF_FILE), np.zeros(len(read)))
        self.holders = _holders(snapshot, files, owners, self.signals["type"] > 0)
        self._standings = glance.standing[read], glance.standings["role"][read] < WEIGHTS.config

    def read_identifiers(self) -> Relations:
        """Add the signals that need whole identifiers, which are 0 until then. Return how the chunks are related."""
        of_names = self._names.identifiers()
        hashes, capitals = np.zeros(self._names.count, np.uint64), np.zeros(self._names.count, bool)
        hashes[of_names.text] = of_names.hash
        capitals[of_names.text] = of_names.are_capitalised()
        hashes, capitals = hashes[self._names_at[:3]], capitals[self._names_at[:3]]
        identifiers = self._words.identifiers()
        self._count_branches(identifiers)
        self._read_mentions(self._words, identifiers, hashes, capitals)
        may_refer = identifiers.is_compound | identifiers.precedes(b"(") | identifiers.are_capitalised()
        links = Links.between(identifiers.text[may_refer], identifiers.hash[may_refer], hashes[0])
        holders = _numbered(self.holders)
        return Relations(self._file, holders, self._owner, links, links.within(self._file), *self._standings)

    def _read_names(self, qualified: list[bytes], paths: list[tuple[bytes, bytes]]) -> Scores:
        """Measure how the names spell the query. Return how well they spell each of its words."""
        file, signals = self._file, self.signals
        outer, own = zip(*map(_outer_and_own, [*qualified, b""]), strict=True)
        stems, folders = zip(*paths, strict=True)
        self._names = names = Words([*own, *outer, *stems, *folders])
        owner = np.minimum(self._owner, len(qualified))
        self._names_at = at = np.array([owner, len(own) + owner, 2 * len(own) + file, 2 * len(own) + len(paths) + file])
        spelled, precision = self._question.words.spelled_by(names)
        in_own, in_outer, in_stem, in_folders = spelled = spelled[at]
        in_path = np.maximum(in_stem, in_folders)
        in_names: Scores = np.maximum(np.maximum(in_path, in_outer), in_own)
        shares = self._question.shares

        # The share of each name that the query spells, and that times the share of the query which the name spells.
        signals["name"], signals["outer"], signals["stem"], signals["folder"] = precision = precision[at] ** 2
        signals["name_fit"], signals["outer_fit"] = np.sqrt(precision[:2] * (spelled[:2] @ shares[0]))
        # The share of the query that all four spell: of the whole, of its title, and of the title's rare words.
        signals["coverage"], signals["title_coverage"], signals["rare_coverage"], _ = shares @ in_names.T
        signals["best_coverage"] = scaled(signals["coverage"])
        signals["siblings"] = (np.maximum.reduceat(in_names, self._file_starts) @ shares[0])[file]
        _, signals["title_path"], _, signals["label_path"] = shares @ in_path.T
        signals["name_length"] = log_scaled(names.in_each_text[owner], WEIGHTS.long_name)
        return in_names

    def _count_words(self, words: Words, in_names: Scores) -> None:
        """Measure how the query's words occur in each chunk's owner, and in what was read of its file."""
        signals, owner, file, shares = self.signals, self._owner, self._file, self._question.shares
        found = self._question.words.places_in(words)
        width = shares.shape[1]

        def counts_by(groups: Rows, worths: Scores | None = None) -> Scores:
            size = groups.max() + 1
            counts = np.bincount(groups.take(found.text) * width + found.word, worths, size * width)
            return counts.astype(float, copy=False).reshape(size, width)

        lengths = np.bincount(owner, words.in_each_text)
        in_owner = _saturated(counts_by(owner), lengths / WEIGHTS.usual_owner)[owner]
        in_file = _saturated(counts_by(file), self._file_lengths / (self._file_lengths.mean() or 1))
        has = in_owner > 0
        unnamed = 1 - in_names
        # The share of the query that it has at all, in a name or in its text.
        signals["present"], _, signals["rare_present"], _ = shares @ np.maximum(has, in_names).T
        signals["file_rare"] = self._best_of_file(signals["rare_present"])
        # What its text has of the words that its names lack: anywhere, and outside of comments.
        signals["text"], signals["title_text"], _, _ = shares @ (in_owner * unnamed).T
        signals["best_text"] = scaled(signals["text"])
        signals["code"] = ((counts_by(owner, found.as_code) > 0)[owner] * unnamed) @ shares[0]
        # A word that only a few chunks of the file have tells which of them is meant.
        in_chunks = np.add.reduceat(has, self._file_starts, dtype=np.float64)[file]
        signals["distinct"] = (has / np.sqrt(np.maximum(in_chunks, 1))) @ shares[0]
        signals["lead"] = signals["lexical"] / np.maximum(signals["file_lexical"], 1e-9)  # BM25, within its file.
        signals["words"], signals["title_words"], _, _ = (shares @ in_file.T)[:, file]  # BM25 of its file as one text.
        signals["pairs"] = np.sqrt(found.pairs)
        signals["file_pairs"] = self._best_of_file(signals["pairs"])
        spaced = np.bincount(owner.take(words.text), words.are_spaced, len(lengths))
        signals["prose"] = (spaced / (lengths + 1))[owner]  # The share of its words that stand as in a sentence.

    def _count_branches(self, identifiers: Identifiers) -> None:
        owner = self._owner
        branching = owner.take(identifiers.text.take(find(identifiers.hash, _BRANCHES)[0]))
        self.signals["branches"] = log_scaled(np.bincount(branching, minlength=len(owner)), WEIGHTS.many_branches)[
            owner
        ]

    def _read_mentions(self, words: Words, identifiers: Identifiers, hashes: Keys, capitals: Mask) -> None:
        name = _numbered(hashes[0])
        # The parts of one long function are not each other's namesakes.
        namesakes = np.bincount(name, 1 / np.bincount(self._owner).take(self._owner)).astype(float).take(name)
        mentions = Mentions(self._question.passages)
        measured = mentions.of_names(hashes, capitals, namesakes) | mentions.of_texts(words, identifiers)
        self.signals |= {name: measured[name] for name in MENTIONS}
        self.signals |= {name: self._best_of_file(measured[of_chunk]) for name, of_chunk in _BEST_OF_FILE.items()}

    def _best_of_file(self, values: Scores) -> Scores:
        best: Scores = np.maximum.reduceat(values, self._file_starts)[self._file]
        return best


def _holders(snapshot: Snapshot, files: Rows, owners: Rows, is_type: Mask) -> Rows:
    """Return the row of each owner's holder. Those without one share a negative number with the rest of their file."""
    holders = -1 - files
    owned = (owners != NO_SYMBOL).nonzero()[0]
    parents = snapshot.symbols.take("parent", owners[owned])
    members = owned[parents != NO_SYMBOL]
    holders[members] = parents[parents != NO_SYMBOL] + snapshot.first_symbol[files[members]]
    return np.where(is_type, owners, holders)


def _numbered(values: Rows | Keys) -> Rows:
    """Number the distinct values from 0."""
    return distinct(values.view(np.int64)).searchsorted(values.view(np.int64))


def _saturated(counts: Scores, lengths: Scores | Rows) -> Scores:
    """Turn counts of words into worths below 1, as BM25 does. `lengths` are those of the texts, against a usual one."""
    worths: Scores = counts / (counts + (WEIGHTS.saturation + WEIGHTS.saturation_by_length * lengths)[:, None])
    return worths


def _outer_and_own(qualified: bytes) -> tuple[bytes, bytes]:
    outer, _, own = qualified.partition(b"#")[0].rpartition(b".")
    return outer.rpartition(b".")[2], own


@functools.lru_cache(maxsize=5000)
def _stem_and_folders(path: str) -> tuple[bytes, bytes]:
    return stem_of(path).encode(), " ".join(path.split("/")[-3:-1]).encode()
