"""Ranks a query with an actor's models, and warns of whatever kept a model from its work."""

from typing import NamedTuple

from msgspec import Struct

from satori.api.actor import Actor
from satori.api.consent import why_unusable
from satori.api.queries import suggest_pattern, warn_of_reading
from satori.api.replies import Header, Place
from satori.api.routes import is_made
from satori.api.unindexed import look_outside, warn_of_empty_parts
from satori.api.view import RepoView
from satori.api.workspace import Workspace
from satori.core.errors import NextCall
from satori.index.repository import Repository
from satori.models.files import ModelError
from satori.models.loader import LocalModelLoader, Model, ModelLoader
from satori.search.exact.routes import serving
from satori.search.query.parsing import Options, Query
from satori.search.ranking.ranking import Ranking, rank
from satori.search.rerank.reranker import RerankReport
from satori.search.rerank.stage import RerankInput, rank_and_rerank
from satori.search.retrieval.dense import query_vector_of
from satori.search.unindexed import Unindexed
from satori.source.admission import Admission
from satori.source.reasons import Skip
from satori.store.snapshot import Snapshot
from satori.store.stacked import stacked
from satori.store.vectors import QueryVector

_NEVER_SENT = "a package's source is never sent to a provider"
_TOO_LARGE = "the package is too large for vectors"


class Found(Struct):
    ranking: Ranking
    rerank: RerankReport | None
    outside: Unindexed | None  # What is not indexed, if the answer claims to be complete or that something is absent.
    pattern_call: NextCall | None  # It runs the pattern that the query seems to be.


class _Searched(NamedTuple):
    """One repository of a search. Each has its own consent and its own vectors."""

    place: Place
    snapshot: Snapshot
    label: str = ""  # What a warning about it begins with.


class Ranker:
    def __init__(self, workspace: Workspace, actor: Actor, place: Place, header: Header, is_for_reading: bool) -> None:
        """A reply for reading explains a lasting problem only once: an agent need not see it every time."""
        self._workspace = workspace
        self._actor = actor
        self._place = place
        self._header = header
        self._is_for_reading = is_for_reading

    def find(self, repo: RepoView, query: Query, options: Options) -> Found:
        """Rank all of a view's repositories at once. The ranking's rows are those of the view's snapshot."""
        if not repo.parts:
            query.take_paths_from(self._place.root)
        query.served = serving(repo.snapshot, repo.name, query)
        options.root_name, options.within, options.parts = repo.name, repo.place.within, repo.options_of_parts()
        searched = [_Searched(part.place, part.snapshot, repo.label_of(part)) for part in repo.repositories]
        ranking, rerank = self._rank(repo, searched, query, options, self._query_vector(searched, query))
        ranking.results = [each for each in ranking.results if is_made(repo, each)]
        self._warn_of_query(query, ranking)
        claims_all = query.requires_text or ranking.absent or not ranking.results
        outside = look_outside(repo, query, options, self._header) if claims_all else None
        if not ranking.allowed.files.any() and not (outside and outside.files_read):
            self._header.warn("NO_FILES", self._why_no_files(repo, query, outside))
        elif repo.parts:
            warn_of_empty_parts(repo, self._header)
        has_results = bool(ranking.results or (outside and outside.matches))
        has_text = any(query.text.encode() in repo.snapshot.chunk_text(best.chunk) for best in ranking.results[:1])
        return Found(
            ranking, rerank, outside, suggest_pattern(query, options.scope, self._header, has_text, has_results)
        )

    def model(self, snapshot: Snapshot) -> Model | None:
        """Return the embedding model if it can be used. Warn of missing vectors, unless they are turned off."""
        return self._model([_Searched(self._place, snapshot)])

    def query_vector(self, snapshot: Snapshot, query: Query) -> QueryVector | None:
        """Embed the query, if the snapshot has vectors to compare it with."""
        return self._query_vector([_Searched(self._place, snapshot)], query)

    def _model(self, searched: list[_Searched]) -> Model | None:
        settings = self._actor.settings
        if settings.vector_config.provider == "none":
            return None
        loader = self._workspace.loader(self._actor)
        agreed = []
        for each in searched:
            if problem := self._why_no_vectors(each.place, loader):
                self._warn_of_no_model(problem, each)
            else:
                agreed.append(each)
        if not agreed:
            return None
        model = loader.get()
        if model is None:
            self._warn_of_no_model(loader.problem())
            return None
        for each in agreed:
            if any(segment.info.model != model.fingerprint for segment in each.snapshot.segments):
                self._warn_of_missing_vectors(each, each.snapshot.embedded(model.fingerprint))
        return model

    def _query_vector(self, searched: list[_Searched], query: Query) -> QueryVector | None:
        model = self._model(searched)
        segments = (segment for each in searched for segment in each.snapshot.segments)
        if model is None or all(segment.info.model != model.fingerprint for segment in segments):
            return None
        try:
            return query_vector_of(model, query)
        except ModelError as error:
            self._header.withdraw("DENSE_UNAVAILABLE", "DENSE_PARTIAL")
            self._warn_of_no_model(str(error))
            return None

    def _rank(
        self,
        repo: RepoView,
        searched: list[_Searched],
        query: Query,
        options: Options,
        query_vector: QueryVector | None,
    ) -> tuple[Ranking, RerankReport | None]:
        """A remote reranker is used only with the consent of every repository."""
        snapshot = stacked(repo.snapshot)
        settings = self._actor.settings
        reranking = settings.reranking
        if reranking is None:
            return rank(snapshot, query, options, query_vector), None
        for each in searched:
            if problem := self._why_unusable(each.place, settings.rerank_destinations):
                if repo.parts or settings.rerank_destinations != settings.destinations:  # Else it has been said.
                    self._warn_of_reranker("RERANKER_FAILED", problem, is_lasting=True, of=each)
                return rank(snapshot, query, options, query_vector), None
        options.explains = True  # A reranked answer is kept, and may be asked for again with `debug`.
        workspace = self._workspace
        reranker = workspace.voyage_reranker(reranking.voyage) if reranking.voyage else workspace.reranker
        question = RerankInput(snapshot, repo.name, query, options, query_vector, repo.is_current)
        outcome = rank_and_rerank(reranker, reranking, question, self._actor.cancelled)
        if outcome.code:
            self._warn_of_reranker(outcome.code, outcome.message, outcome.report.outcome in ("no_model", "provider"))
        return outcome.ranking, outcome.report

    def _repository(self, place: Place) -> Repository:
        return self._workspace.repository(self._actor, place)

    def _why_no_vectors(self, place: Place, loader: ModelLoader) -> str:
        if place.installed:
            return "" if isinstance(loader, LocalModelLoader) else _NEVER_SENT
        return self._why_unusable(place, self._actor.settings.destinations)

    def _why_unusable(self, place: Place, destinations: list[str]) -> str:
        if place.installed and destinations:
            return _NEVER_SENT
        return why_unusable(self._repository(place), place, destinations) if destinations else ""

    def _why_no_files(self, repo: RepoView, query: Query, outside: Unindexed | None) -> str:
        if repo.place.installed:
            return f"No indexed file passes the scope and filters. {repo.place.installed.naming}"
        within = repo.place.within
        verdict = None if repo.parts else Admission(repo.place.root).explain(within)
        if isinstance(verdict, Skip):
            return f"{within} is not indexed: {verdict.explain()}."
        if not query.paths:
            return "No indexed file is within this path, scope and filters. `manage_index` `status` shows what is."
        if outside and (outside.unread or outside.withheld):
            return "No indexed file passes the filters."
        if repo.parts:
            return "No indexed file passes the filters. `path:` starts at each root, or is absolute for one of them."
        return "No indexed file passes the filters. `path:` starts at the root; path:**/NAME matches at any depth."

    def _warn_of_query(self, query: Query, ranking: Ranking) -> None:
        warn_of_reading(query, self._header)
        if ranking.weak_reason:
            self._header.warn("WEAK_MATCH", ranking.weak_reason)

    def _warn_of_missing_vectors(self, of: _Searched, embedded: int) -> None:
        problem = _TOO_LARGE if of.place.installed else self._repository(of.place).embedding_problem
        total = of.snapshot.chunk_count
        if problem and not embedded:
            self._warn_of_no_model(problem, of)
        elif embedded < total:
            rest = f"the rest are found by words and names, since {problem}" if problem else "the rest are being added"
            self._header.warn("DENSE_PARTIAL", f"{of.label}{embedded} of {total} chunks have vectors; {rest}.")

    def _warn_of_no_model(self, problem: str, of: _Searched | None = None) -> None:
        place, label = (of.place, of.label) if of else (self._place, "")
        is_known = self._actor.history.is_repeated(f"{label}model", problem) and self._is_for_reading
        detail = "" if is_known else f": {problem}"
        message = f"{label}Searching by words and names only{detail}."
        self._header.warn("DENSE_UNAVAILABLE", message, place.indexing_call())

    def _warn_of_reranker(self, code: str, problem: str, is_lasting: bool, of: _Searched | None = None) -> None:
        place, label = (of.place, of.label) if of else (self._place, "")
        is_known = self._actor.history.is_repeated("reranker", problem) and is_lasting and self._is_for_reading
        state = "ran in part" if code == "RERANKER_INPUT_DEGRADED" else "was not used"
        detail = "" if is_known else f": {problem}"
        message = f"{label}The results are complete, but the reranker {state}{detail}."
        self._header.warn(code, message, place.indexing_call())
