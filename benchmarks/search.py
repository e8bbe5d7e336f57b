"""Measures indexing, starting and searching a repository that does not change, beside the peers."""

from contextlib import ExitStack
from statistics import fmean, median

from benchmarks import quality, speed
from benchmarks.bench import Bench, Question
from benchmarks.contenders import Codegraph, Contender, Satori, Semble, time_ripgrep
from benchmarks.report import Figures, Row, Target
from benchmarks.samples import Columns, Samples, p95

PROGRAMS = ["satori", "semble", "codegraph", "rg"]
FURTHER_SESSIONS = 3

ROWS = {
    "from nothing stored to the first full search, s": Row("first full search", median, 1, 1),
    "the whole index behind that search, s": Row("index after a search", median, 1, 1),
    "cold index, s": Row("cold index", median, 1, 1),
    "peak memory while indexing, MB": Row("peak memory", max, 1, 0),
    "start to tools/list, ms": Row("tools/list", median, 1000, 0),
    "start to first answer, stored index, s": Row("first answer", median, 1, 2),
    "warm search p50, ms": Row("search", median, 1000, 1),
    "warm search p95, ms": Row("search", p95, 1000, 1),
    "idle memory with one session, MB": Row("idle memory", median, 1, 0),
    "each further session, MB": Row("further session", median, 1, 0),
    "NDCG@10": Row("ndcg", fmean, 1, 3),
    "top-1": Row("top-1", fmean, 1, 3),
}


def measure(bench: Bench, columns: Columns) -> None:
    kinds: list[type[Contender]] = [Satori, Semble, Codegraph]
    columns |= {kind.name: Samples() for kind in kinds} | {"ripgrep": Samples()}
    for kind in kinds:
        with bench.contender(kind) as contender:
            speed.peak_memory(contender, columns[kind.name])
    for number in range(bench.rounds):
        for kind in (Satori, Semble):
            with bench.contender(kind) as contender:
                speed.first_search(contender, bench.questions[0], columns[kind.name])
        for kind in kinds:
            with bench.contender(kind) as contender:
                measure_round(contender, bench.questions, columns[kind.name])
                if kind is Satori:
                    for _, pattern in bench.questions:
                        columns["ripgrep"].note("search", time_ripgrep(bench.programs["rg"], contender.root, pattern))
                if bench.labelled and number == 0 and kind is not Codegraph:
                    columns[kind.name] |= quality.score(contender, *bench.labelled)


def measure_round(contender: Contender, questions: list[Question], samples: Samples) -> None:
    speed.cold_index(contender, samples)
    with contender.connect() as client, ExitStack() as others:
        speed.warm_searches(contender, client, questions, samples)  # A daemon here is the one that built the index.
        samples.note("idle memory", idle := speed.idle_memory(contender))
        for _ in range(FURTHER_SESSIONS):
            contender.ask(others.enter_context(contender.connect()), questions[0].question)
        samples.note("further session", (speed.idle_memory(contender) - idle) / FURTHER_SESSIONS)
    speed.starts(contender, questions[0], samples)


def targets(figures: Figures) -> list[Target]:
    searchable, _, cold, peak, listing, first, _, _, idle, session, ndcg, _ = (figures.get(title, {}) for title in ROWS)
    fastest_peer = min(seconds for name, seconds in cold.items() if name != "Satori")
    checks = [
        Target("first full search / Semble's", searchable["Satori"] / searchable["Semble"], 0.33),
        Target("cold index / faster peer's", cold["Satori"] / fastest_peer, 0.45),
        Target("peak memory, MB", peak["Satori"], 700),
        Target("start to tools/list, ms", listing["Satori"], 200),
        Target("first answer / Semble's", first["Satori"] / first["Semble"], 0.5),
        Target("idle memory, MB", idle["Satori"], 150),
        Target("each further session, MB", session["Satori"], 20),
    ]
    if ndcg:
        checks.append(Target("Semble's NDCG@10 / ours", ndcg["Semble"] / ndcg["Satori"], 1))
    return checks
