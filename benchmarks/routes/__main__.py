"""Scores routes against the route tables of real applications.

A route is right if its method and its whole path are the framework's, apart from how parameters are spelt. One with a
prefix that is marked as unknown is wrong. Routes in tests are left out, and so are those that a library serves. A
handler is right if the route leads to the definition that the framework would call, or holds it.
"""

import argparse
import re
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from benchmarks.client import Client, Json
from benchmarks.routes.applications import APPLICATIONS, TrueRoute, install, true_routes
from benchmarks.sandbox import Sandbox

Key = tuple[str, str]  # A method and a path.
Span = tuple[str, int, int]  # A file, and a first and last line.

_PARAMETER = re.compile(r"\(\?P<\w+>(?:[^()]|\([^()]*\))*\)|<[^<>/]+>|\{\w[^{}]*\}|:\w+")
_TEST = re.compile(r"(?:^|/)tests?/")


def _key(method: str, path: str) -> Key:
    return method, _PARAMETER.sub("{}", path)


def _found(client: Client, root: Path) -> dict[Key, list[Span]]:
    """Return Satori's routes, each with the definitions that it gives as its handlers."""
    files = (str(path.relative_to(root)) for path in root.rglob("*") if path.suffix in (".py", ".js", ".ts", ".rb"))
    outlines = {file: _outline(client, file) for file in sorted(files) if not _TEST.search(file)}
    spans = {
        each["symbolId"]: (file, each["startLine"], each["endLine"]) for file in outlines for each in outlines[file]
    }
    # A Rails route leads to its controller too, which holds every action. Only the action counts.
    for each in (
        each for file in outlines if file.endswith(".rb") for each in outlines[file] if each["kind"] == "class"
    ):
        del spans[each["symbolId"]]
    found: dict[Key, list[Span]] = defaultdict(list)
    for route in (each for symbols in outlines.values() for each in symbols if each["kind"] == "route"):
        edges = client.satori("call_graph", symbol=route["symbolId"], direction="callees", limit=1000)["edges"]
        handlers = [spans[edge["to"]] for edge in edges if edge["kind"] == "route" and edge["to"] in spans]
        is_inline = " -> " not in route["signature"]
        found[_key(*route["name"].split(" ", 1))] += [spans[route["symbolId"]]] if is_inline else handlers
    return found


def _outline(client: Client, file: str) -> list[Json]:
    try:
        return list(client.satori("file_outline", file=file)["symbols"])
    except RuntimeError:  # It is not indexed, as a minified file is not.
        return []


def _score(truth: list[TrueRoute], found: dict[Key, list[Span]], verbose: bool) -> Iterator[str]:
    own: dict[Key, list[TrueRoute]] = defaultdict(list)
    for route in truth:
        if route.file:
            own[_key(route.method, route.path)].append(route)
    judged = found.keys() - ({_key(route.method, route.path) for route in truth} - own.keys())
    right = judged & own.keys()
    claimed = {key for key in right if found[key]}
    served = {key for key in claimed if any(_holds(span, route) for span in found[key] for route in own[key])}
    for part, whole in ((right, judged), (right, own.keys()), (served, claimed), (served, own.keys())):
        yield f"{len(part) / max(1, len(whole)):.3f} ({len(part)}/{len(whole)})"
    mistakes = {"extra": judged - right, "missed": own.keys() - right, "handler": right - served} if verbose else {}
    for kind, keys in mistakes.items():
        for key in sorted(keys):
            print(f"  {kind}: {' '.join(key)}", *(f"{route.file}:{route.line}" for route in own.get(key, ())))


def _holds(span: Span, route: TrueRoute) -> bool:
    return span[0] == route.file and span[1] <= route.line <= span[2]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="where the applications are installed")
    parser.add_argument("names", nargs="*", help="the applications; all by default")
    parser.add_argument("--satori", default="satori", help="the program")
    parser.add_argument("--verbose", action="store_true", help="list each mistake")
    options = parser.parse_args()
    print("| application | framework | precision | recall | handler precision | handler recall |")
    print("|---|---|---|---|---|---|")
    for application in APPLICATIONS:
        if options.names and application.name not in options.names:
            continue
        home = options.work.resolve() / application.name
        package = install(application, home)
        truth = true_routes(application, home, package)
        with tempfile.TemporaryDirectory() as folder:
            skipped = shutil.ignore_patterns("node_modules", "__pycache__", "locale", "static", "statics")
            root = shutil.copytree(package, Path(folder, package.name), ignore=skipped)
            sandbox = Sandbox(Path(folder, "home"), SATORI_EMBEDDING_PROVIDER="none")
            try:
                with Client([options.satori, "mcp"], root, sandbox.env) as client:
                    client.satori("manage_index", action="create")
                    found = _found(client, root)
            finally:
                sandbox.stop()
        scores = list(_score(truth, found, options.verbose))
        print(f"| {application.name} | {application.framework} | {' | '.join(scores)} |", flush=True)


if __name__ == "__main__":
    main()
