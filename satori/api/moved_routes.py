"""Finds the routes that a diff moves to other paths, as an edit of a mount or of a prefix's constant does."""

from satori.api.findings import Reached
from satori.api.routes import routes_of
from satori.api.view import RepoView
from satori.extract.uses import Use
from satori.graph.files import Vertex
from satori.graph.graph import Graph
from satori.graph.impact.changes import Change
from satori.graph.routes.table import route_table
from satori.languages import load_language
from satori.store.snapshot import Snapshot


def moved_routes(repo: RepoView, past: Snapshot, graph: Graph, changes: list[Change]) -> list[Reached]:
    """List the routes that are served elsewhere than before, although they are not among the changes."""
    causes = [change.vertex for change in changes if not change.inert and _may_hold_a_prefix(change.vertex)]
    if not causes:
        return []
    now, before = routes_of(repo), route_table(past, repo.name, load_language)
    changed = {change.vertex.id for change in changes}
    found = []
    symbols = {each.id: each.symbol for each in now.endpoints if not each.is_test}
    for route, symbol in symbols.items():
        old = {each.name for each in before.of(route)}
        new = {each.name for each in now.of(route)}
        source = graph.files.at(route.file)
        if old and old != new and route not in changed and source:
            # Which change moved it is known only if there is one.
            possible = [cause for cause in causes if graph.files.can_refer(source, cause.source)]
            via = [route, possible[0].id] if len(possible) == 1 else [route]
            line = Vertex(source, symbol).line
            was = before.full_name(route)
            found.append(Reached(route, route.file, line, "route", via, 1, "exact", "mount", old_name=was))
    return found


def _may_hold_a_prefix(vertex: Vertex) -> bool:
    return vertex.kind in ("constant", "field") or (vertex.kind != "route" and bool(vertex.source.sites(Use.ROUTES)))
