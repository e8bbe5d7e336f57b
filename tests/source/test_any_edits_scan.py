"""After any edits, a scanner that watches and one that scans both know what a fresh walk finds."""

import os
from contextlib import suppress
from pathlib import Path

import pytest
from harness import outlast_a_clock_tick, watched_inodes
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, rule, run_state_machine_as_test
from source import edits

from satori.core.errors import Invalid
from satori.source.scan import Scanner


def findings(root, scanner, listing):
    files = {path: (seen.verdict, (root / path).read_bytes()) for path, seen in scanner.files.items()}
    return files, listing.skipped, listing.left_out, listing.flaws, listing.profile


class Scans(RuleBasedStateMachine):
    def __init__(self, folder):
        super().__init__()
        edits.ignore_everywhere(None, [])
        self.root = edits.make_tree(folder)
        self.others_watches = len(watched_inodes())
        self.watching, self.scanning = Scanner(str(self.root)), Scanner(str(self.root), watch=False)
        self.last = None
        self.check(aged=True)

    @rule(batch=edits.EDITS, aged=st.booleans())
    def edit(self, batch, aged):
        edits.apply(self.root, batch)
        self.check(aged)

    @rule(batches=st.lists(edits.EDITS, min_size=2, max_size=3), audit=st.booleans())
    def edit_while_the_host_ticks(self, batches, audit):
        for batch in batches:
            edits.apply(self.root, batch)
            self.watching.audit() if audit else self.watching.backlog()
        self.check(aged=False)

    @rule(at=edits.AT, path=edits.PATHS, batch=edits.EDITS)
    def link_then_edit(self, at, path, batch):
        with suppress(OSError):
            os.link(edits.pick(self.root, at, edits.is_file), self.root / "link.tmp")
            try:
                (self.root / "link.tmp").rename(edits.place(self.root, path))
            finally:
                Path(self.root, "link.tmp").unlink(missing_ok=True)
        self.check(aged=False)
        if path not in self.watching.files:  # No event tells of a second name that is not indexed.
            self.watching.audit()
            self.check(aged=False)
        self.edit(batch, aged=False)

    def check(self, aged):
        if aged:
            outlast_a_clock_tick()
        fresh = Scanner(str(self.root), watch=False)
        try:
            expected = findings(self.root, fresh, fresh.scan()[0])
        except Invalid:
            for scanner in (self.watching, self.scanning):
                assert not scanner.is_quiet()
                with pytest.raises(Invalid):
                    scanner.scan()
            edits.configure(self.root, "")
            self.last = None
            self.check(aged=False)
            return
        assert not self.scanning.is_quiet()
        assert expected == self.last or not self.watching.is_quiet()
        for scanner in (self.scanning, self.watching):
            listing, touched = scanner.scan()
            assert findings(self.root, scanner, listing) == expected
            assert (touched is None) == (self.last is None)
            if self.last:
                old, new = self.last[0], expected[0]
                assert {path for path in old.keys() | new.keys() if old.get(path) != new.get(path)} <= touched
        assert len(watched_inodes()) - self.others_watches == listing.watched
        self.last = expected

    def teardown(self):
        self.watching.close()


def test_any_edits_leave_what_a_fresh_walk_finds(tmp_path_factory):
    chosen = settings(max_examples=15, stateful_step_count=30, suppress_health_check=list(HealthCheck))
    run_state_machine_as_test(lambda: Scans(tmp_path_factory.mktemp("scans")), settings=chosen)
