"""Renders the brief. Its JSON has the notes that its text would have room for."""

from collections.abc import Iterator, Mapping
from itertools import zip_longest
from typing import NamedTuple

from satori.api.context import CHARS_PER_TOKEN
from satori.api.notes.brief import OUTDATED, BriefReply
from satori.api.notes.records import NoteRecord
from satori.core.printable import printable
from satori.core.wording import count, quote, size_of
from satori.frontends.render.leases import lease_json, lease_line
from satori.frontends.render.notes import CAUTION, note_block
from satori.frontends.render.style import Json, Style

_LEASES = "leases"
_COMMITS = "commits"
_TITLES = {
    "blocker": "Blockers",
    "handover": "Hand-overs",
    "task": "Open tasks",
    "decision": "Decisions",
    OUTDATED: "Notes whose code has changed",
    _LEASES: "Leases",
    _COMMITS: "Recent commits",
}


class _Entry(NamedTuple):
    text: str
    note: NoteRecord | None = None


def brief_chars(reply: BriefReply, _style: Style) -> int:
    return CHARS_PER_TOKEN * reply.max_tokens


def brief_json(reply: BriefReply, style: Style) -> Json:
    chosen = _choose(reply, style, brief_chars(reply, style))
    notes = [entry.note for name in reply.groups for entry in chosen[name]]
    return {
        "notes": notes,
        "leases": list(map(lease_json, reply.leases)),
        "commits": reply.commits,
        "candidateCount": reply.candidate_count,
        "untrustedCount": reply.untrusted_count,
        "editedCount": reply.edited_count,
        "changedCount": reply.groups[OUTDATED].size,
        "omittedNoteCount": sum(group.size for group in reply.groups.values()) - len(notes),
    }


def brief_text(reply: BriefReply, style: Style, budget: int) -> list[str]:
    chosen = _choose(reply, style, budget)
    totals = {name: group.size for name, group in reply.groups.items()}
    lines = [CAUTION if any(totals.values()) else "No active decisions, blockers, tasks or hand-overs."]
    totals |= {_LEASES: len(reply.leases), _COMMITS: len(reply.commits)}
    for name, entries in chosen.items():
        if entries:
            part = f" ({len(entries)} of {totals[name]:,})" if len(entries) < totals[name] else ""
            lines += [f"{_TITLES[name]}{part}:", *(entry.text for entry in entries)]
    lines += _candidate_lines(reply)
    if any(len(entries) < totals[name] for name, entries in chosen.items() if name != _COMMITS):
        lines.append(_way_to_the_rest(reply, style))
    return lines


def _choose(reply: BriefReply, style: Style, budget: int) -> dict[str, list[_Entry]]:
    sections: dict[str, Iterator[_Entry]] = {
        name: map(_note_entry, group.notes) for name, group in reply.groups.items()
    }
    sections[_LEASES] = (_Entry(lease_line(lease, reply.place.root)) for lease in reply.leases)
    sections[_COMMITS] = (_Entry(f"{it['id']} {it['date']} {quote(it['subject'], 100)}") for it in reply.commits)
    return _in_turns(sections, budget - size_of([CAUTION, *_candidate_lines(reply), _way_to_the_rest(reply, style)]))


def _note_entry(note: NoteRecord) -> _Entry:
    return _Entry(note_block(note, note.text, listed=1), note)


def _in_turns(sections: Mapping[str, Iterator[_Entry]], budget: int) -> dict[str, list[_Entry]]:
    """Give each section an entry before any gets another, so that a thousand decisions hide no blocker."""
    chosen: dict[str, list[_Entry]] = {name: [] for name in sections}
    full: set[str] = set()
    for entries in zip_longest(*sections.values()):
        for name, entry in zip(sections, entries, strict=True):
            heading = 0 if chosen[name] else len(f"{_TITLES[name]} (100 of 10,000):\n")
            cost = heading + len(printable(entry.text)) + 1 if entry else 0
            if entry is None or name in full or cost > budget:
                full.add(name)
            else:
                chosen[name].append(entry)
                budget -= cost
        if len(full) == len(sections):
            break
    return chosen


def _candidate_lines(reply: BriefReply) -> Iterator[str]:
    if reply.candidate_count:
        yield f"{count(reply.candidate_count, 'candidate note')} to review: a person runs `satori notes review`."
    if reply.untrusted_count:
        yield f"{reply.untrusted_count:,} of them came marked active: a person accepts those with `satori notes trust`."
    if reply.edited_count:
        yield f"{reply.edited_count:,} of them changed after being approved."


def _way_to_the_rest(reply: BriefReply, style: Style) -> str:
    call = style.spell(reply.place.call("search_memory"))
    return f"For the rest: {call} with a query or kind, or raise `{style.argument('maxTokens')}`."
