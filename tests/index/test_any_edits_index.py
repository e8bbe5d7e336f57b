"""After any edits, restarts and upkeep, the index holds what a fresh build holds."""

import tempfile
import threading
from pathlib import Path

import numpy as np
from harness import TIMEOUT, outlast_a_clock_tick
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, rule, run_state_machine_as_test
from local_host import LocalHost
from source import edits
from victim import open_writer

from satori.core.errors import Invalid
from satori.index import upkeep
from satori.index.events import Completion, SettleWanted
from satori.index.progress import Progress
from satori.models.vector_config import VectorConfig
from satori.search.query.parsing import Options, parse_query
from satori.search.ranking.ranking import rank
from satori.search.results import result_of
from satori.store.tables import DELETED

VECTOR_CONFIG = VectorConfig("none")


def contents(view):
    snapshot, files = view.snapshot, {}
    for row in np.flatnonzero(snapshot.latest).tolist():
        if snapshot.files.string("skip", row) != DELETED:
            chunks = [
                (snapshot.chunk_text(at), *(snapshot.chunks.item(name, at) for name in ("start_line", "owner")))
                for at in range(snapshot.first_chunk[row], snapshot.first_chunk[row + 1])
            ]
            words = [snapshot.files.string(name, row) for name in ("language", "skip", "problem")]
            numbers = [snapshot.files.item(name, row) for name in ("digest", "role")]
            assert snapshot.path(row) not in files
            files[snapshot.path(row)] = words, numbers, chunks, snapshot.symbols_of(row)
    found = {}
    for query in (*edits.WORDS, *(f'must:"{word} it"' for word in edits.WORDS)):
        ranking = rank(snapshot, parse_query(query), Options("mixed", "", False, 200), None)
        results = (result_of(snapshot, ranked, [], None) for ranked in ranking.results)
        found[query] = sorted((result.symbol_id, result.start_line) for result in results)
    return files, found, snapshot.chunk_count, view.listing.skipped, view.listing.flaws


class Index(RuleBasedStateMachine):
    def __init__(self, folder, workers):
        super().__init__()
        edits.ignore_everywhere(None, [])
        self.root, self.workers = edits.make_tree(folder), workers
        self.host, self.generation, self.held = LocalHost(workers), 0, None
        self.client = self.host.client(self.root)
        outlast_a_clock_tick()
        assert self.client.call("manage_index", action="create")["status"] == "ok"
        self.check()

    @rule(batches=st.lists(edits.EDITS, min_size=1, max_size=4), aged=st.booleans(), tick=st.booleans())
    def edit(self, batches, aged, tick):
        for batch in batches:
            edits.apply(self.root, batch)
            if tick:
                self.host.indexer.tick()
            if aged:
                outlast_a_clock_tick()
            self.check()

    @rule(before=edits.EDITS, meanwhile=edits.EDITS, at=edits.AT, saved=st.booleans())
    def restart(self, before, meanwhile, at, saved):
        self.edit([before], aged=True, tick=False)
        if saved:
            self.client.repository._writer.commit()
        self.host.close()
        self.host = LocalHost(self.workers)
        self.client = self.host.client(self.root)
        hidden = [("edit_keeping_size_and_times", at + n) for n in range(3)]  # Only a stored stamp can show these.
        self.edit([hidden + meanwhile], aged=True, tick=False)

    @rule(meanwhile=edits.EDITS, from_source=st.booleans())
    def new_base(self, meanwhile, from_source):
        repository = self.client.repository
        if from_source:
            repository.rebuild()
        else:
            repository._loop.post_and_wait(
                SettleWanted(Completion())
            )  # It starts what would wait for a pause in the edits.
        self.edit([meanwhile], aged=False, tick=False)
        reply = self.client.call("manage_index", action="sync")
        # A rebuild may have read a broken satori.toml.
        assert reply["status"] == "ok" or (from_source and "satori.toml" in reply["message"]), reply
        assert not repository.health().job_failure
        self.check()

    def check(self):
        try:
            expected = self.fresh_build()
        except Invalid:
            assert self.client.search("fly")["status"] == "invalid"
            edits.configure(self.root, "")
            expected = self.fresh_build()
        self.client.search("fly")
        view = self.client.repository.last_sync()
        assert contents(view) == expected
        assert view.snapshot.number >= self.generation + (self.held is not None and expected[0] != self.held)
        assert not self.client.repository.health().damage
        self.generation, self.held = view.snapshot.number, expected[0]

    def fresh_build(self):
        with tempfile.TemporaryDirectory(dir=self.root.parent) as folder:
            writer = open_writer(self.root, VECTOR_CONFIG, self.workers, Path(folder))
            writer.tracker.scanner.close()  # It walks.
            writer.sync(writer.scan(), Progress(threading.Event()))
            return contents(writer.last_sync())

    def teardown(self):
        self.host.close()


def test_any_edits_restarts_and_upkeep_equal_a_fresh_build(tmp_path_factory, workers, monkeypatch):
    monkeypatch.setattr(upkeep, "MAX_DELTAS", 2)
    monkeypatch.setattr(upkeep, "MIN_WASTE_BYTES", 0)
    monkeypatch.setattr("satori.index.loop.REST_SECONDS", TIMEOUT)  # New bases come only where a rule asks.
    jobs, perform = set(), upkeep.perform
    monkeypatch.setattr(upkeep, "perform", lambda job, *rest: jobs.add(job.action) or perform(job, *rest))
    chosen = settings(max_examples=5, stateful_step_count=7, suppress_health_check=list(HealthCheck))
    run_state_machine_as_test(lambda: Index(tmp_path_factory.mktemp("index"), workers), settings=chosen)
    assert jobs == {"merging", "compacting"}
