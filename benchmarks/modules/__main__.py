"""Compares the files that imports lead to with those that the TypeScript compiler resolves them to."""

import argparse
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from functools import partial
from pathlib import Path

import msgspec

from benchmarks.graph.cache import cached
from benchmarks.graph.download import download
from benchmarks.graph.survey import WithoutVectors
from benchmarks.graph.truth import Subject
from benchmarks.modules.compare import FAULTS, Answers, Verdict, judge
from benchmarks.modules.projects import write_projects

# Version 6 changed the defaults. Version 7 resolves as 6 does, and has no API that a script can ask.
COMPILERS = ("5.9.3", "6.0.3")
SUBJECTS = (
    Subject("jest", "typescript", "debsrc", "node-jest/trixie", "29.6.2~ds1+~cs73.45.28-5"),
    Subject("jupyterlab", "typescript", "debsrc", "jupyterlab/trixie", "4.0.11+ds1+~cs11.25.27-7"),
)
RECORDED_SEEDS = 12  # For each compiler.
_PROGRAM = Path(__file__).with_name("resolve.cjs")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.modules", description=__doc__)
    add = parser.add_argument
    add("work", type=Path, help="for subjects/ and tools/, and for modules/, which is a cache")
    add("subjects", nargs="*", metavar="subject", help="or `generated`. Without any, all run")
    add("--seed", type=int, default=1000, help="of the first generated project")
    add("--projects", type=int, default=100, help="how many to generate for each compiler")
    add("--list", choices=[each.name.lower() for each in Verdict], action="append", help="list these, not the faults")
    add("--record", type=Path, metavar="FILE", help="only write the answers that the tests expect")
    add("--satori", default=str(Path(sys.executable).with_name("satori")), metavar="PROGRAM")
    return parser


def _ask_compiler(version: str, source: Path, tools: Path, folders: list[str]) -> Answers:
    prefix = tools.resolve() / f"typescript-{version}"
    if not (prefix / "node_modules/typescript").is_dir():
        install = ["npm", "install", "--silent", "--ignore-scripts", "--prefix", str(prefix)]
        subprocess.run([*install, f"typescript@{version}"], check=True)
    with tempfile.TemporaryDirectory() as scratch:
        root = shutil.copytree(source, Path(scratch).resolve() / "root", symlinks=True)
        command = ["node", str(_PROGRAM), str(root), str(prefix / "node_modules"), *folders]
        return msgspec.json.decode(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout, type=Answers)


def _compare(name: str, root: Path, answers: Answers, options: argparse.Namespace) -> bool:
    """Print one row of the table, and tell whether there is a fault."""
    listed = [Verdict[each.upper()] for each in options.list] if options.list else FAULTS
    counts: Counter[Verdict] = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        satori = WithoutVectors(options.satori, Path(scratch), root, model=Path())
        try:
            with satori.connect() as client:
                client.satori("manage_index", action="create")
                paths = {path for each in answers.imports for path in (each.file, each.target) if path}
                left_out = {path for path in paths if not satori.admits(client, Path(path))}
                imports = [each for each in answers.imports if left_out.isdisjoint((each.file, each.target))]
                for verdict, each, found in judge(imports, partial(client.satori, "call_graph")):
                    counts[verdict] += 1
                    if verdict in listed:
                        print(f"{verdict.value}: {each}, and here {found}", file=sys.stderr)
        finally:
            satori.sandbox.stop()
    unindexed = len(answers.imports) - len(imports)
    print("", name, answers.compiler, *(counts[each] for each in Verdict), unindexed, "", sep=" | ", flush=True)
    return any(counts[each] for each in FAULTS)


def _record(file: Path, tools: Path) -> None:
    """Write a line for each import that a compiler resolves, in the first projects."""
    lines = []
    for number, version in enumerate(COMPILERS):
        with tempfile.TemporaryDirectory() as scratch:
            folders = write_projects(
                Path(scratch), range(number * RECORDED_SEEDS, (number + 1) * RECORDED_SEEDS), version
            )
            imports = _ask_compiler(version, Path(scratch), tools, folders).imports
        lines += [f"{version} {each.file} {each.specifier} {each.target}\n" for each in imports if each.target]
    file.write_text("".join(lines))


def main() -> int:
    options = _parser().parse_intermixed_args()
    tools, cache = options.work / "tools", options.work / "modules"
    if options.record:
        _record(options.record, tools)
        return 0
    asked = options.subjects or ["generated", *(subject.name for subject in SUBJECTS)]
    print("", "subject", "compiler", *(each.value for each in Verdict), "not indexed", "", sep=" | ")
    print("", *["---"] * (len(Verdict) + 3), "", sep=" | ")
    faults = []
    for version in COMPILERS if "generated" in asked else ():
        with tempfile.TemporaryDirectory() as scratch:
            root = Path(scratch, "generated")
            folders = write_projects(root, range(options.seed, options.seed + options.projects), version)
            saved = cache / f"generated-{version}-{options.seed}-{options.projects}.json"
            answers = cached(saved, Answers, partial(_ask_compiler, version, root, tools, folders))
            faults.append(_compare("generated", root, answers, options))
    for subject in (subject for subject in SUBJECTS if subject.name in asked):
        root = download(subject, options.work / "subjects")
        answers = cached(cache / f"{subject.name}.json", Answers, partial(_ask_compiler, COMPILERS[0], root, tools, []))
        faults.append(_compare(subject.name, root, answers, options))
    return int(any(faults))


if __name__ == "__main__":
    sys.exit(main())
