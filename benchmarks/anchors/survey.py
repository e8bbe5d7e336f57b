"""Asks Satori, over MCP: anchors the functions of one release, and reads their states in the next."""

import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks.anchors.functions import Function
from benchmarks.anchors.releases import unpack
from benchmarks.client import Client, Json
from benchmarks.contenders import GIT
from benchmarks.sandbox import Sandbox

UNANCHORED = "unanchored"
_ANCHORS_PER_NOTE = 50
_PATIENCE_SECONDS = 600


class Answer(NamedTuple):
    state: str
    detail: str = ""  # Where it moved, or why it could not be anchored.


def ask_satori(program: str, old: Path, new: Path, functions: list[Function]) -> dict[Function, Answer]:
    """Anchor each function in the wheel `old`, and return the state of its anchor in the wheel `new`."""
    with tempfile.TemporaryDirectory() as folder:
        sandbox = Sandbox(Path(folder, "home"), SATORI_MEMORY="1", SATORI_EMBEDDING_PROVIDER="none")
        root = Path(folder, "repository")
        root.mkdir()
        try:
            _commit(old, root, sandbox)
            with Client([program, "mcp"], root, sandbox.env) as client:
                client.satori("manage_index", action="create")
                starts = range(0, len(functions), _ANCHORS_PER_NOTE)
                notes = [note for at in starts for note in _write(client, functions[at : at + _ANCHORS_PER_NOTE])]
                before = _read(client)
                _commit(new, root, sandbox)
                after = _read(client)
        finally:
            sandbox.stop()
    answers = {}
    for batch, reply in notes:
        if reply["status"] != "ok":
            answers[batch[0]] = Answer(UNANCHORED, reply["message"])
            continue
        for function, first, last in zip(batch, before[reply["id"]], after[reply["id"]], strict=True):
            answers[function] = _answer(function, first, last)
    return answers


def _commit(wheel: Path, root: Path, sandbox: Sandbox) -> None:
    """Commit the wheel's files in place of all but the hidden folders, which hold the history and the notes."""
    for entry in root.glob("[!.]*"):
        if entry.is_dir():
            shutil.rmtree(entry)
        else:
            entry.unlink()
    unpack(wheel, root)
    for command in (["init", "-q"], ["add", "-A"], ["commit", "-q", "--allow-empty", "-m", wheel.name]):
        subprocess.run([*GIT, *command], cwd=root, env=sandbox.env, check=True)


def _write(client: Client, batch: list[Function]) -> Iterator[tuple[list[Function], Json]]:
    """Write notes that anchor the batch.

    One bad anchor refuses a whole note, so a refused batch is halved until the bad ones stand alone.
    """
    reply = _save(client, batch)
    whole = reply["status"] == "ok"
    if whole:  # Two lines that name one symbol are stored once.
        whole = len(client.satori("search_memory", id=reply["id"])["notes"][0]["anchors"]) == len(batch)
    if whole or len(batch) == 1:
        yield batch, reply
    else:
        yield from _write(client, batch[: len(batch) // 2])
        yield from _write(client, batch[len(batch) // 2 :])


def _save(client: Client, batch: list[Function]) -> Json:
    # By line, since Satori numbers the repeats of a name together with classes and constants.
    anchors = [f"{function.file}:{function.line}" for function in batch]
    note = {"title": f"{len(batch)} from {anchors[0]}", "text": "About these functions.", "sources": ["a benchmark"]}
    try:
        while (reply := client.reply("write_memory", anchors=anchors, **note))["status"] == "not_ready":
            time.sleep(0.1)
    except RuntimeError as refusal:  # As for a file that is not indexed.
        return {"status": "refused", "message": str(refusal)}
    return reply


def _read(client: Client) -> dict[str, list[Json]]:
    """Return the anchors of each note, once Satori has checked them all."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while time.monotonic() < deadline:
        reply = client.satori("search_memory", noteStatus="candidate", limit=100_000)
        if not {warning["code"] for warning in reply["warnings"]} & {"ANCHORS_UNCHECKED", "STALE"}:
            return {note["id"]: note["anchors"] for note in reply["notes"]}
        time.sleep(0.1)
    raise RuntimeError(f"the anchors were not judged within {_PATIENCE_SECONDS} seconds")


def _answer(function: Function, before: Json, after: Json) -> Answer:
    if before["symbolId"].partition("#")[0] != "::".join(function.place):
        return Answer(UNANCHORED, f"its line names {before['symbolId']}")
    if before["state"] != "current":
        return Answer(UNANCHORED, f"{before['state']} before any change")
    return Answer(after["state"], f"now {after['symbolId']}" if after.get("movedFrom") else "")
