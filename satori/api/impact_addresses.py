"""Respells the paths of an impact that was found in a joined view as addresses. See `RepoView.address`."""

from satori.api.findings import Findings
from satori.api.leftovers import LeftBehind
from satori.api.view import RepoView
from satori.graph.impact.commands import TestCommand, TestPlan


def address_findings(repo: RepoView, findings: Findings) -> None:
    for changed in findings.changed:
        changed.symbol_id = repo.address_of(changed.symbol_id)
        changed.file = changed.symbol_id.file
        changed.old_symbol_id = changed.old_symbol_id and repo.address_of(changed.old_symbol_id)
    for reached in (*findings.affected, *findings.tests):
        reached.symbol_id = repo.address_of(reached.symbol_id)
        reached.file = reached.symbol_id.file
        reached.via = list(map(repo.address_of, reached.via))
    for match in findings.name_only:
        match.symbol_id = repo.address_of(match.symbol_id)
        call = match.listed_by
        args = call.args | {"symbol": match.symbol_id} if "symbol" in call.args else call.args
        match.listed_by = repo.place.call(call.tool, **args)
    findings.implied = set(map(repo.address_of, findings.implied))
    findings.test_files = list(map(repo.address, findings.test_files))
    findings.unfollowed_for_tests = list(map(repo.address_of, findings.unfollowed_for_tests))
    findings.plan = _addressed_plan(repo, findings.plan)


def address_leftovers(repo: RepoView, left: LeftBehind) -> None:
    for place in left.places:
        place.file = repo.address(place.file)
        place.symbol_id = repo.address_of(place.symbol_id)
        place.old_symbol_id = repo.address_of(place.old_symbol_id)


def _addressed_plan(repo: RepoView, plan: TestPlan) -> TestPlan:
    commands = [TestCommand(repo.address(f"{each.cwd}/")[:-1] or ".", each.argv) for each in plan.commands]
    return TestPlan(commands, list(map(repo.address, plan.without_runner)), list(map(repo.address, plan.helpers)))
