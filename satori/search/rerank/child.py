"""Runs the model in a child process, and keeps the packets' vectors."""

import functools
from collections import OrderedDict

from xxhash import xxh3_128_digest

from satori.core.parent import Parent, serve
from satori.models.files import ModelError, WrongDigest
from satori.models.lateon import LateOn, Vectors, max_sim
from satori.models.lateon_files import ModelFiles
from satori.search.rerank.wire import MAX_MODELS, ScoreReply, ScoreRequest

MAX_VECTOR_BYTES = 100_000_000  # At least 4,000 packets for LateOn.


class _Documents:
    """Keeps packets' vectors by model and content. Those least recently used go first."""

    def __init__(self) -> None:
        self._kept: OrderedDict[tuple[ModelFiles, bytes], Vectors] = OrderedDict()
        self._bytes = 0

    def get(self, files: ModelFiles, model: LateOn, packet: str) -> tuple[Vectors, bool]:
        """Return the packet's vectors, and whether it had to be encoded."""
        key = files, xxh3_128_digest(packet.encode())
        if key in self._kept:
            self._kept.move_to_end(key)
            return self._kept[key], False
        vectors = self._kept[key] = model.document(packet)
        self._bytes += vectors.nbytes
        while self._bytes > MAX_VECTOR_BYTES:
            self._bytes -= self._kept.popitem(last=False)[1].nbytes
        return vectors, True


@functools.lru_cache(MAX_MODELS)
def _model(files: ModelFiles, threads: int) -> LateOn:
    return LateOn(files.model, threads)


@functools.lru_cache(1)
def _query(model: LateOn, text: str) -> Vectors:
    return model.query(text)


def _answer(request: ScoreRequest, documents: _Documents) -> ScoreReply:
    try:
        model = _model(request.files, request.threads)
    except ModelError as error:
        return ScoreReply(flaw=str(error), wrong_digest=isinstance(error, WrongDigest))
    except MemoryError:
        raise  # No fault of the files: a later child may have room.
    except Exception as error:
        return ScoreReply(
            flaw=getattr(error, "strerror", None) or "its files are not an ONNX encoder and its tokenizer"
        )
    scores: list[float] = []
    for packet in request.packets:
        vectors, encoded = documents.get(request.files, model, packet)
        scores.append(max_sim(_query(model, request.query), vectors))
        if encoded:
            return ScoreReply(scores, encoded=1)
    return ScoreReply(scores)


def main() -> None:
    documents = _Documents()

    def handle(request: ScoreRequest, parent: Parent[ScoreReply]) -> None:
        parent.reply(_answer(request, documents))

    serve(ScoreRequest, handle)


if __name__ == "__main__":
    main()
