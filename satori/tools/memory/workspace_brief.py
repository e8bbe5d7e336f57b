from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import islice, zip_longest
from typing import Annotated

from msgspec import Meta

from satori.core.errors import SatoriError
from satori.core.printable import printable
from satori.extract.notes.note import Note
from satori.notes.checker import AnchorCheck
from satori.notes.leases import Lease, Leases
from satori.notes.notebook import Notebook
from satori.source.identity import repository_key
from satori.source.revisions import recent_commits
from satori.source.secrets import mask_secrets
from satori.tools.call import Call
from satori.tools.get_context import CHARS_PER_TOKEN
from satori.tools.memory.access import Memory
from satori.tools.memory.quoting import CAUTION, excerpt, note_block, note_fields, quote
from satori.tools.memory.work_lease import lease_fields, lease_line
from satori.tools.text import count
from satori.tools.tool import Fields, PathArgument, Reply, Request, Tool

_COMMITS, _EXCERPT_CHARS = 5, 240
_OUTDATED, _LEASES, _RECENT = "Notes whose code has changed", "Leases", "Recent commits"
_KINDS = {"blocker": "Blockers", "handover": "Hand-overs", "task": "Open tasks", "decision": "Decisions"}

Entry = tuple[Fields, str]  # As JSON and as text.


class Brief(Request):
    max_tokens: Annotated[int, Meta(ge=50, le=1_000_000, description="Default 1500.")] = 1500
    path: PathArgument = "."


def handle(call: Call, request: Brief) -> Reply:
    call.locate(request.path)
    memory = Memory(call)
    memory.warn_of_flaws()
    notebook, max_chars = memory.notebook, CHARS_PER_TOKEN * request.max_tokens
    report = memory.report_on_active()
    groups, leases, commits = _groups(notebook, report.outdated), _leases(call), _commits(call)
    totals = {**{name: size for name, (size, _) in groups.items()}, _LEASES: len(leases), _RECENT: len(commits)}
    note_count = sum(size for size, _ in groups.values())
    candidates, untrusted = len(notebook.chosen("candidate")), len(notebook.untrusted)
    waiting = f"{count(candidates, 'candidate note')} to review: a person runs `satori notes review`."
    ending = [waiting] if candidates else []
    if untrusted:
        ending.append(f"{untrusted:,} of them came marked active: a person accepts those with `satori notes trust`.")
    if notebook.edited:
        ending.append(f"{len(notebook.edited):,} of them changed after being approved.")
    budget_name = "--max-tokens" if call.session.command_line else "maxTokens"
    more = f"For the rest: {call.spell('search_memory', **call.place)} with a query or kind, or raise `{budget_name}`."

    def choose(budget: int) -> dict[str, list[Entry]]:
        sections = {
            name: (_entry(notebook, note, report.checks) for note in notes) for name, (_, notes) in groups.items()
        }
        sections[_LEASES] = ((lease_fields(lease), lease_line(lease, call.root)) for lease in leases)
        sections[_RECENT] = ((c, f"{c['id']} {c['date']} {quote(c.get('subject', ''), 100)}") for c in commits)
        return _in_turns(sections, budget - sum(len(line) + 1 for line in (CAUTION, *ending, more)))

    def text(budget: int) -> list[str]:
        chosen = choose(budget)
        lines = [CAUTION if note_count else "No active decisions, blockers, tasks or hand-overs."]
        for name, entries in chosen.items():
            part = f" ({len(entries)} of {totals[name]:,})" if len(entries) < totals[name] else ""
            lines += [f"{name}{part}:", *(line for _, line in entries)] if entries else []
        return lines + ending + [more] * any(len(chosen[name]) < totals[name] for name in (*groups, _LEASES))

    fields: Fields = {}
    if request.format == "json":
        chosen = {name: [entry for entry, _ in entries] for name, entries in choose(max_chars).items()}
        fields = {"notes": [note for name in groups for note in chosen[name]]}
        fields |= {"leases": list(map(lease_fields, leases)), "commits": commits, "candidateCount": candidates}
        fields |= {"untrustedCount": untrusted, "editedCount": len(notebook.edited), "changedCount": totals[_OUTDATED]}
        fields["omittedNoteCount"] = note_count - len(fields["notes"])
    return Reply(fields, text, max_chars)


def _groups(notebook: Notebook, outdated_anchors: list[str]) -> dict[str, tuple[int, Iterator[Note]]]:
    """Each with its size. A note is in one, the latest first. A claim is only listed once its code has changed."""
    outdated = {note.id: note.kind for anchor in outdated_anchors for note in notebook.anchored[anchor]}
    sizes, groups = Counter(outdated.values()), {}
    for kind, name in _KINDS.items():
        notes = notebook.chosen("active", kind)
        groups[name] = len(notes) - sizes[kind], (note for note in notes if note.id not in outdated)
    listed = islice((note for note in notebook.chosen("active") if note.id in outdated), len(outdated))
    return {**groups, _OUTDATED: (len(outdated), listed)}


def _commits(call: Call) -> list[dict[str, str]]:
    commits = recent_commits(call.root, _COMMITS)
    return [commit | {"subject": mask_secrets(commit.get("subject", "").encode()).decode()} for commit in commits]


def _leases(call: Call) -> list[Lease]:
    try:
        return Leases(repository_key(call.root)).live()
    except SatoriError as error:
        call.warn("LEASES_UNAVAILABLE", str(error))
        return []


def _entry(notebook: Notebook, note: Note, checks: Mapping[str, AnchorCheck]) -> Entry:
    fields = note_fields(notebook, note, checks, excerpt(notebook.text(note), _EXCERPT_CHARS))
    return fields, note_block(fields, fields["text"], listed=1)


def _in_turns(sections: Mapping[str, Iterator[Entry]], budget: int) -> dict[str, list[Entry]]:
    """Each section gets an entry before any gets another, so that a thousand decisions hide no blocker."""
    chosen: dict[str, list[Entry]] = {name: [] for name in sections}
    full: set[str] = set()
    for entries in zip_longest(*sections.values()):
        for name, entry in zip(sections, entries, strict=True):
            heading = 0 if chosen[name] else len(f"{name} (100 of 10,000):\n")
            if entry and name not in full and (cost := len(printable(entry[1])) + 1 + heading) <= budget:
                chosen[name].append(entry)
                budget -= cost
            else:
                full.add(name)
        if len(full) == len(sections):
            break
    return chosen


TOOL = Tool(
    "workspace_brief",
    "Where things stand",
    "Call it at the start of a session: active decisions, blockers, open tasks and hand-overs, notes whose code has "
    "changed, who holds which leases, and recent commits.",
    Brief,
    handle,
)
