"""Measures what 10,000 notes cost. Two hosts are asked in turns: one has memory and the notes, the other neither."""

import argparse
import os
import random
import re
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path

from benchmarks.bench import read_questions
from benchmarks.client import Client
from benchmarks.contenders import Satori
from benchmarks.report import Target, verdicts
from benchmarks.samples import Samples, p95
from benchmarks.speed import idle_memory

KINDS = ("decision", "claim", "blocker", "task", "handover")
ANCHORS_PER_WRITE = 50
APPROVED = 2000
DRIFT = 0.1  # Of the anchored functions, the share that is edited. A fifth as many are renamed, and so are gone.
PLAIN, CODE, NOTES, BRIEF = "code search without memory", "code search", "note search", "brief"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path, help="Django")
    parser.add_argument("--model", type=Path, required=True)
    parser.add_argument("--satori", required=True)
    parser.add_argument("--notes", type=int, default=10_000)
    parser.add_argument("--rounds", type=int, default=10)
    options = parser.parse_args()
    dice = random.Random(1)
    samples = Samples()
    questions = [question for question, _ in read_questions(Path(__file__).with_name("django.tsv"))]
    with _host(options, memory=False) as plain, _host(options, memory=True) as ours:
        with ours.connect() as client:
            functions = _functions(client, ours.root, options.notes, dice)
            _write_notes(ours.root, _pinned(client, ours.root, [id for id, _ in functions]), dice)
        _drift([plain.root, ours.root], dice.sample(functions, round(DRIFT * 1.2 * len(functions))))
        os.sync()  # Or the index's first fsync would pay for the notes.
        _time(samples, "first index of the notes", partial(_command, ours, "notes", "trust"))
        for host in (plain, ours):
            host.index()
        _time(samples, "first brief, which parses what has changed", partial(_command, ours, "notes", "brief"))
        for host in (plain, ours):
            host.sandbox.stop()
        with plain.connect() as without, ours.connect() as client:
            _start(without, client, questions[0], samples)
            calls: dict[str, Callable[[str], str]] = {
                PLAIN: lambda query: without.text("search_codebase", query=query),
                CODE: lambda query: client.text("search_codebase", query=query),
                NOTES: lambda query: client.text("search_memory", query=query),
                BRIEF: lambda _: client.text("workspace_brief"),
            }
            _in_turns(calls, questions, dice, Samples(), "")
            for _ in range(options.rounds):
                _in_turns(calls, questions, dice, samples, "")
            mentions = sum(calls[CODE](question).count("Notes (quoted") for question in questions)
            edit = partial(_edit, [plain.root, ours.root], [id for id, _ in functions], dice)
            _in_turns(calls, questions, dice, samples, ", after an edit", edit)
            for at, question in enumerate(questions):
                note = {
                    "title": f"Question {at}",
                    "text": question,
                    "anchors": [dice.choice(functions)[0].split("::")[0]],
                }
                _time(samples, "write a note", partial(client.text, "write_memory", **note))
                _time(samples, "code search, after a new note", partial(calls[CODE], question))
            changed = client.satori("workspace_brief")["changedCount"]
            memory = f"{idle_memory(ours):.0f} MB with the notes, {idle_memory(plain):.0f} MB without"
        _time(samples, "lint", partial(_command, ours, "notes", "lint"))
        _approve(ours, samples)
    print(
        f"{len(functions):,} notes, {changed:,} on changed code; {mentions} of {len(questions)} searches mention one."
    )
    print(f"Memory: {memory}.\n\n| ms | median | p95 |\n|---|--:|--:|")
    for name, values in samples.items():
        tail = f"{1000 * p95(values):,.1f}" if len(values) > 1 else ""
        print(f"| {name} | {1000 * statistics.median(values):,.1f} | {tail} |")
    ratios = {name: statistics.median(samples[name]) / statistics.median(samples[PLAIN]) for name in calls}
    limits = {NOTES: 3, BRIEF: 3, CODE: 1.1}
    print(f"\n{verdicts([Target(f'{name} / {PLAIN}', ratios[name], limit) for name, limit in limits.items()])}")


@contextmanager
def _host(options: argparse.Namespace, memory: bool) -> Iterator[Satori]:
    with tempfile.TemporaryDirectory() as scratch:
        host = Satori(options.satori, Path(scratch), options.repository, options.model)
        host.sandbox.env["SATORI_MEMORY"] = str(int(memory))
        try:
            host.git("commit", "-qm", "All")
            host.index()
            yield host
        finally:
            host.sandbox.stop()


def _functions(client: Client, root: Path, count: int, dice: random.Random) -> list[tuple[str, int]]:
    """Pick functions, and return their ids and last lines.

    Those outside the tests come first, since that is what searches show.
    """
    found = []
    for path in sorted(root.rglob("*.py")):
        symbols = client.reply("file_outline", file=str(path.relative_to(root))).get("symbols", [])
        found += [(s["symbolId"], s["endLine"]) for s in symbols if s["kind"] in ("function", "method")]
    dice.shuffle(found)
    return sorted(found, key=lambda function: function[0].startswith("tests/"))[:count]


def _pinned(client: Client, root: Path, ids: list[str]) -> list[str]:
    """Return the anchors of these symbols as Satori writes them."""
    anchors = []
    for first in range(0, len(ids), ANCHORS_PER_WRITE):
        reply = client.satori(
            "write_memory", title="Pins", text="Pins.", anchors=ids[first : first + ANCHORS_PER_WRITE]
        )
        anchors += re.findall(r"^  - (.+)", (root / reply["file"]).read_text(), re.MULTILINE)
        (root / reply["file"]).unlink()
    return anchors


def _write_notes(root: Path, anchors: list[str], dice: random.Random) -> None:
    """Write active notes, as a clone would bring them. Each has a paragraph of the repository's docs as its text."""
    parts = (" ".join(p.split()) for path in sorted(root.glob("docs/**/*.txt")) for p in path.read_text().split("\n\n"))
    paragraphs = [part for part in parts if len(part) > 150 and part[0].isalpha()]
    for at, anchor in enumerate(anchors):
        text = dice.choice(paragraphs)
        when = datetime.now(UTC) - timedelta(minutes=at)
        title = " ".join(re.findall(r"\w+", text)[:8])
        keys = (
            f'id: note{at}\ntitle: "{title}"\nkind: {dice.choice(KINDS)}\nstatus: active\ncreated: {when.isoformat()}'
        )
        content = f"---\n{keys}\nsources: the docs\nanchors:\n  - {anchor}\n---\n\n{text}\n"
        (root / f".satori/notes/note{at}.md").write_text(content)


def _drift(roots: list[Path], functions: list[tuple[str, int]]) -> None:
    """Add a parameter to each function, or rename it. No line is added, so the others stay where they are."""
    for at, (id, last_line) in enumerate(functions):
        file = id.split("::")[0]
        name = re.split("[:.]", id)[-1].partition("#")[0]
        lines = (roots[0] / file).read_text().split("\n")
        header = max(n for n, line in enumerate(lines[:last_line]) if re.search(rf"\bdef {name}\w*\(", line))
        lines[header] = lines[header].replace("(", "(extra, " if at % 6 else "_renamed(", 1)
        for root in roots:
            (root / file).write_text("\n".join(lines))


def _edit(roots: list[Path], ids: list[str], dice: random.Random, is_plain: bool) -> None:
    root = roots[0] if is_plain else roots[1]
    with (root / dice.choice(ids).split("::")[0]).open("a") as file:
        file.write(f"VALUE = {dice.random()}\n")


def _approve(host: Satori, samples: Samples) -> None:
    """Turn some of the notes into candidates, and time the command that approves them all."""
    notes = sorted(host.root.glob(".satori/notes/note*.md"))[:APPROVED]
    for note in notes:
        note.write_text(note.read_text().replace("status: active", "status: candidate"))
    _command(host, "notes", "list")  # They are indexed, as they are for a person who has read them.
    os.sync()
    _time(samples, f"approve {len(notes):,} notes", partial(_command, host, "notes", "review", "--approve-all"))


def _start(without: Client, client: Client, question: str, samples: Samples) -> None:
    """Time the first search in hosts that have just started, with their indexes on disk."""
    for each in (without, client):
        each.satori("list_codebases")
    for name, each in ((PLAIN, without), (CODE, client)):
        _time(samples, f"{name}, first in a host", partial(each.satori, "search_codebase", query=question))
    client.satori("workspace_brief")


def _in_turns(
    calls: dict[str, Callable[[str], str]],
    questions: list[str],
    dice: random.Random,
    samples: Samples,
    when: str,
    edit: Callable[[bool], None] = lambda _: None,
) -> None:
    for question in questions:
        for name in dice.sample(list(calls), len(calls)):
            edit(name == PLAIN)
            reply = _time(samples, name + when, partial(calls[name], question))
            if re.search(r"^(warning (?!WEAK_MATCH)|not_ready|No active)", reply, re.MULTILINE):
                raise RuntimeError(f"a degraded answer: {reply[:500]}")


def _command(host: Satori, *words: str) -> str:
    run = subprocess.run([host.program, *words], cwd=host.root, env=host.sandbox.env, capture_output=True, text=True)
    if not run.stdout:
        raise RuntimeError(run.stderr)
    return run.stdout


def _time(samples: Samples, name: str, work: Callable[[], object]) -> str:
    start = time.perf_counter()
    result = work()
    samples.note(name, time.perf_counter() - start)
    return str(result)


if __name__ == "__main__":
    main()
