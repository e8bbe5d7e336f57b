"""Asks TypeScript's language service for the references of a sample of symbols."""

from pathlib import Path

import msgspec

from benchmarks.graph.oracles.typescript import run
from benchmarks.references.truth import SAMPLE_SIZE, SEED, Truth

_PROGRAM = Path(__file__).with_name("language_service.cjs")


def truth(root: Path, tools: Path) -> Truth:
    return msgspec.json.decode(run(_PROGRAM, root, tools, str(SEED), str(SAMPLE_SIZE)), type=Truth)
