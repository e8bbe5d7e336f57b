"""Measures the first answer after a change that takes seconds to index, under default settings."""

import time
from pathlib import Path
from statistics import median

from benchmarks.client import Client
from benchmarks.contenders import Satori, degradations
from benchmarks.report import Row
from benchmarks.samples import Samples

SYMBOLS = 20_000
NOT_FRESH = "large changes missing from the first reply"

ROWS = {
    f"save to answer, a file of {SYMBOLS:,} symbols, s": Row("large file", median, 1, 2),
    "checkout to answer, every Python file changed, s": Row("checkout", median, 1, 2),
    NOT_FRESH: Row("flood missed", sum),
}


def measure(satori: Satori, rounds: int, samples: Samples) -> None:
    """Time both changes. The repository must have a commit, and is left on another branch."""
    for number in range(rounds):
        _check_out(satori, f"checked_out_{number}", samples)
    with satori.connect() as client:
        for number in range(rounds):
            _edit_large_file(satori.root / "generated.py", client, f"edited_{number}", samples)


def _edit_large_file(path: Path, client: Client, name: str, samples: Samples) -> None:
    functions = "".join(f"def step_{n}(x):\n    return step_{n // 2}(x)\n" for n in range(SYMBOLS))
    client.satori("manage_index", action="sync")
    path.write_text(f"{functions}def {name}():\n    pass\n")
    _ask(client, name, "large file", samples)


def _check_out(satori: Satori, name: str, samples: Samples) -> None:
    """Switch to a branch that differs in every Python file, which is more than two releases do."""
    satori.sandbox.stop()  # Or it would index the branch while that is made.
    satori.git("checkout", "-q", "-b", name)
    for path in satori.root.rglob("*.py"):
        if path.is_file() and not path.is_symlink():
            path.write_bytes(path.read_bytes() + f"\ndef {name}():\n    pass\n".encode())
    satori.git("commit", "-q", "-a", "-m", "Change every file")
    satori.git("checkout", "-q", "-")
    with satori.connect() as client:
        client.satori("manage_index", action="sync")
        satori.git("checkout", "-q", name)
        _ask(client, name, "checkout", samples)


def _ask(client: Client, name: str, figure: str, samples: Samples) -> None:
    start = time.perf_counter()
    reply = client.reply("search_codebase", query=name)
    samples.note(figure, time.perf_counter() - start)
    is_shown = any(result["symbolId"].endswith(f"::{name}") for result in reply.get("results", []))
    samples.note("flood missed", float(not is_shown or "STALE" in degradations(reply)))
