"""Defines what the host and the reranker's child say to each other. Each request gets one answer."""

from msgspec import Struct

from satori.models.lateon_files import ModelFiles

MAX_MODELS = 2  # That the child keeps loaded, for sessions whose settings differ.


class ScoreRequest(Struct, array_like=True):
    """Asks for the scores of some packets. Without packets, it only loads the model."""

    files: ModelFiles
    threads: int
    query: str = ""
    packets: list[str] = []


class ScoreReply(Struct, array_like=True):
    """The scores end with the first packet that had to be encoded, so the child is never busy for long."""

    scores: list[float] = []
    encoded: int = 0
    flaw: str = ""  # Why the model cannot be used.
    wrong_digest: bool = False
