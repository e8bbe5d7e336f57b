"""Measures the reranker's speed, with Potion and LateOn if they can be downloaded, and else stand-ins.

`rerank_gain.py` measures whether it ranks better.
"""

import argparse
import os
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from itertools import cycle
from pathlib import Path
from statistics import median

import psutil
from huggingface_hub import hf_hub_download

from benchmarks import standin
from benchmarks.bench import read_questions
from benchmarks.client import Client, Json
from benchmarks.contenders import degradations, require_complete
from benchmarks.report import Row, Target, summarize, table, verdicts
from benchmarks.samples import Samples, p95
from benchmarks.sandbox import Sandbox
from satori import profiles
from satori.launcher.variables import is_network_variable
from satori.models.download import Download
from satori.models.files import model_folder

REPEATS = 5
SHORT_DEADLINE_MS = 100
SESSIONS = 8  # More than the queue holds.
_TRIES = 10  # On a slow machine a rerank may need several deadlines.

SPEED = {
    "plain search p50, ms": Row("plain", median, 1000, 1),
    "repeated question p50, ms": Row("repeated", median, 1000, 1),
    "first question, with the child's start, ms": Row("first", median, 1000),
    "new question p50, ms": Row("new", median, 1000),
    "new question p95, ms": Row("new", p95, 1000),
    "of which the child's CPU time p50, ms": Row("computing", median),
    "of which packets p50, ms": Row("packets", median),
    "new question whose packets' vectors are cached p50, ms": Row("cached", median, 1000),
    "worst overrun of a deadline, child at work, ms": Row("busy", max),
    "worst overrun of a deadline, child stopped, ms": Row("stopped", max),
    f"worst overrun of a deadline, {SESSIONS} sessions at once, ms": Row("together", max),
    "the child's memory, MB": Row("memory", max),
}


class Rig:
    """Runs one host, with sessions that rerank and sessions that do not."""

    def __init__(self, home: Path, settings: dict[str, str]) -> None:
        self.sandbox = Sandbox(home, HF_HUB_OFFLINE="1", **settings)
        (home / ".satori").mkdir(0o700)
        (home / ".satori/models").symlink_to(Path(os.environ["SATORI_HOME"], "models"))

    def session(self, root: Path, provider: str = "lateon", **env: str) -> Client:
        env |= self.sandbox.env | {"SATORI_RERANKER_PROVIDER": provider}
        return Client([sys.executable, "-P", "-m", "satori", "mcp"], root, env)

    @contextmanager
    def pair(self, root: Path) -> Iterator[tuple[Client, Client]]:
        print(f"  {root.name}", file=sys.stderr)
        with self.session(root, "none") as plain, self.session(root) as reranking:
            require_complete(plain.satori("manage_index", action="create"))
            yield plain, reranking

    def child(self) -> psutil.Process:
        (child,) = self._children()
        return child

    def child_seconds(self) -> float:
        """Return the CPU time that the child has used, or 0 before it has started."""
        return sum(child.cpu_times().user + child.cpu_times().system for child in self._children())

    def _children(self) -> list[psutil.Process]:
        return [each for each in self.sandbox.processes() if "satori.search.rerank.child" in each.cmdline()]


def _is_downloaded(model: str) -> bool:
    """Download a model as a host does, so that its files are verified. Say whether that worked."""
    download = Download(model)
    download.start_if_due({name: value for name, value in os.environ.items() if is_network_variable(name)})
    while download.running:
        time.sleep(0.1)
    return model_folder(model).exists()


def choose_models(work: Path, embeddings: Path | None, reranker: Path | None) -> dict[str, str]:
    """Return the variables that name the models. A default model needs none."""
    os.environ["SATORI_HOME"] = str(work / "hub")
    (work / "hub/models").mkdir(parents=True, exist_ok=True)
    pins = profiles.load("models")
    if not embeddings and not _is_downloaded(pins["default"]):
        embeddings = work / "standin"
        if not (embeddings / "config.json").exists():
            standin.main(embeddings)
    if not reranker and not _is_downloaded(pins["reranker"]):
        reranker = work / standin.TEACHER.rpartition("/")[2]
        for name in ("onnx/model.onnx", "tokenizer.json"):
            hf_hub_download(standin.TEACHER, name, local_dir=reranker)
    print(f"Embeddings: {embeddings or pins['default']}. Reranker: {reranker or pins['reranker']}.\n")
    folders = {"SATORI_EMBEDDING_MODEL": embeddings, "SATORI_LATEON_MODEL_PATH": reranker}
    return {name: str(folder.resolve()) for name, folder in folders.items() if folder}


def _timed(client: Client, query: str, **arguments: object) -> tuple[float, Json]:
    start = time.perf_counter()
    reply = client.satori("search_codebase", query=query, **arguments)
    return time.perf_counter() - start, reply


def _whole(client: Client, query: str, **arguments: object) -> tuple[float, Json]:
    """Ask until a reply is not degraded. Return the time that all the tries took, and that reply."""
    total = 0.0
    for _ in range(_TRIES):
        seconds, reply = _timed(client, query, **arguments)
        total += seconds
        if not degradations(reply) - {"UNKNOWN_OPERATOR"}:
            return total, reply
        time.sleep(1)
    raise RuntimeError(f"a degraded answer: {reply['warnings']}")


def measure_speed(rig: Rig, root: Path, questions: list[str], samples: Samples) -> None:
    spare = questions[::4]
    asked = [question for at, question in enumerate(questions) if at % 4]
    with rig.pair(root) as (plain, reranking):
        for question in questions:
            _whole(plain, question)
        reranked: list[str] = []
        for question in asked:
            before = rig.child_seconds()
            seconds, reply = _whole(reranking, question, debug=True)
            if reply["debug"]["rerank"]["outcome"] == "reranked":
                samples.note("new" if reranked else "first", seconds)
                samples.note("computing", 1000 * (rig.child_seconds() - before))
                samples.note("packets", reply["debug"]["rerank"]["packetsMs"])
                samples.note("cached", _whole(reranking, question, limit=19)[0])  # No answer is kept for this limit.
                reranked.append(question)
        for question in reranked * REPEATS:
            samples.note("plain", _whole(plain, question)[0])
            samples.note("repeated", _whole(reranking, question)[0])
        samples.note("memory", (child := rig.child()).memory_full_info().pss / 1e6)
        _note_overruns(rig, root, spare, samples, "busy")
        child.suspend()
        _note_overruns(rig, root, spare, samples, "stopped")


def _note_overruns(rig: Rig, root: Path, questions: list[str], samples: Samples, state: str) -> None:
    """Record how far whole calls overrun their deadline, with all sessions at once and then one at a time."""
    with ExitStack() as stack, ThreadPoolExecutor(SESSIONS) as pool:
        bound = {"SATORI_LATEON_REQUEST_DEADLINE_MS": str(SHORT_DEADLINE_MS)}
        clients = [stack.enter_context(rig.session(root, "lateon", **bound)) for _ in range(SESSIONS)]
        for client in clients:
            client.satori("manage_index", action="status")
        together = list(pool.map(_timed, clients, cycle(questions)))
        alone = [_timed(clients[0], question) for question in questions]
    for name, timed in ((state, alone), ("together", together)):
        if not any("deadline" in warning["message"] for _, reply in timed for warning in reply["warnings"]):
            raise RuntimeError("no call reached its deadline")
        for seconds, _ in timed:
            samples.note(name, 1000 * seconds - SHORT_DEADLINE_MS)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.rerank", description=__doc__)
    add = parser.add_argument
    add("work", type=Path, help="a folder that keeps the models")
    add("repository", type=Path, help="the repository to ask")
    add("--questions", type=Path, default=Path(__file__).with_name("django.tsv"), help="what to ask")
    add("--asked", type=int, default=40, help="how many of those questions to ask")
    add("--threads", type=int, help="fewer for the reranker's model than its default")
    add("--embeddings", type=Path, help="a model's folder, in place of Potion")
    add("--reranker", type=Path, help="a model's folder, in place of LateOn")
    return parser


def main() -> None:
    options = _parser().parse_args()
    work = options.work.resolve()
    repository = options.repository.resolve()
    settings = choose_models(work, options.embeddings, options.reranker)
    settings["SATORI_LATEON_INTRA_OP_THREADS"] = str(options.threads or "")
    questions = [each.question for each in read_questions(options.questions)]
    speed = Samples()
    with tempfile.TemporaryDirectory() as scratch:
        rig = Rig(Path(scratch, "home"), settings)
        try:
            measure_speed(rig, repository, questions[: options.asked], speed)
        finally:
            rig.sandbox.stop()
    print(_speed_report(speed))


def _speed_report(speed: Samples) -> str:
    targets = [
        Target("new question p95, ms", 1000 * p95(speed["new"]), 1000),
        Target("repeated question / plain search, p50", median(speed["repeated"]) / median(speed["plain"]), 2),
        Target("worst overrun of a deadline, ms", max(speed["busy"] + speed["stopped"] + speed["together"]), 100),
    ]
    figures = summarize(SPEED, {"measured": speed})
    for title, row in SPEED.items():
        if row.scale == 1000:  # A whole call's time.
            figures[title]["in plain searches"] = row.summary(speed[row.samples]) / median(speed["plain"])
    return f"{table(SPEED, figures, ['measured', 'in plain searches'])}\n\n{verdicts(targets)}"


if __name__ == "__main__":
    main()
