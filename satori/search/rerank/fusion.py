"""Makes one order from the first stage's and the model's. The model can overturn only a narrow lead."""

from typing import Any

import numpy as np
from msgspec import Struct, structs

from satori.search.ranking.ranking import Ranked, Ranking
from satori.search.weights import WEIGHTS, Scores


class Fused(Struct):
    """Holds the fields of a Ranking that change, and nothing of the snapshot, so that it can be kept with it."""

    results: list[Ranked]
    omitted: int
    explained: dict[str, Scores]


def movable(ranking: Ranking, depth: int) -> range:
    """Return the places that the model has a say in. None is at or before exact evidence."""
    first = max((at + 1 for at, result in enumerate(ranking.results) if result.exact), default=0)
    return range(first, min(depth, len(ranking.results)))


def fuse(ranking: Ranking, scores: dict[int, float], limit: int) -> Fused:
    """Reorder the results that have a score, by place, among themselves. Every other stays where it is."""
    count = len(ranking.results)
    places = np.array(sorted(scores))
    own = np.array([scores[at] for at in places.tolist()])
    max_sim = np.zeros(count)
    max_sim[places] = own
    model_rank = np.zeros(count, np.int64)
    model_rank[places] = 1 + (own[None, :] > own[:, None]).sum(axis=1)  # Equal scores share a rank.
    fused = _scaled(np.array([ranking.results[at].score for at in places.tolist()])) + WEIGHTS.rerank * _scaled(own)
    order = np.arange(count)
    order[places] = places[np.argsort(-fused, kind="stable")]
    order = order[:limit]
    # A score stays with its place, so that scores still fall down the list.
    moved = zip(order.tolist(), ranking.results, strict=False)
    results = [structs.replace(ranking.results[was], score=there.score) for was, there in moved]
    signals: dict[str, Any] = {"firstRank": np.arange(1, count + 1), "modelRank": model_rank, "maxSim": max_sim}
    explained = {name: values[order] for name, values in (ranking.explained | signals).items()}
    return Fused(results, ranking.omitted + count - len(results), explained)


def _scaled(scores: Scores) -> Scores:
    """Scale scores from 0 for the worst to 1 for the best, since neither kind has a unit."""
    scaled: Scores = (scores - scores.min()) / (np.ptp(scores) or 1)
    return scaled
