"""The scan passes over lines that lack a run of the pattern's text, and over no others."""

import subprocess
import sys

import numpy as np

from satori.search.text.pattern import Pattern
from satori.search.text.scan import LineTest, scan


def test_a_rare_text_is_found_at_any_offset_and_at_either_end():
    filler = b"~" * 4000 + b"\n"
    for shift in range(4):
        pieces = [b" " * shift + b"name\n" + filler, filler, b"rename\nnam\ne\n" + filler + b" " * shift + b"name\n"]
        sizes = np.array(list(map(len, pieces)))
        hits = scan(LineTest([Pattern(r"\bname\b")]), np.arange(3), sizes, lambda _, all=pieces: b"".join(all))
        assert np.column_stack(hits).tolist() == [[0, 0, 0], [2, 4, 13 + len(filler)]]


def test_the_host_starts_without_the_engines_for_patterns_and_history():
    code = "import sys, satori.host.server; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "satori.api.search" in loaded
    assert not {"re2", "pyarrow.compute", "satori.search.text.scan"}.intersection(loaded)
    assert not {"satori.api.history", "satori.api.line_history"}.intersection(loaded)
