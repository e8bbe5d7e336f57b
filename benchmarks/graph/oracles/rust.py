"""rust-analyzer's LSIF export says what each name is bound to. It needs no build, and runs none of a subject's code."""

import json
import shutil
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from benchmarks.graph.oracles.rust_analyzer.lsif import Bindings, read_bindings
from benchmarks.graph.oracles.rust_analyzer.names import Name, names_in
from benchmarks.graph.oracles.rust_analyzer.project import describe_project
from benchmarks.graph.truth import Defined, Place, Site, Subject, Truth

SUBJECTS = [
    Subject("tokio", "rust", "deb", "librust-tokio-dev/trixie", "1.43.1-1", "usr/share/cargo/registry/tokio-*"),
    Subject("hg-rust", "rust", "debsrc", "mercurial/trixie", "7.0.1-2", "rust"),
    Subject(
        "rustls",
        "rust",
        "deb",
        "librust-rustls-dev/trixie",
        "0.23.26+ds-1",
        "usr/share/cargo/registry/rustls-*",
        held_out=True,
    ),
]

ANALYZER = Path("/usr/bin/rust-analyzer")  # The one on PATH may be rustup's stub.
STD = Path("/usr/lib/rustlib/src/rust/library")


def truth(root: Path, tools: Path) -> Truth:
    if not ANALYZER.exists() or not STD.exists():
        raise LookupError("the Rust oracle needs Debian's rust-analyzer and rust-src (rust-web-* on bookworm)")
    tools.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=tools) as scratch:
        copy = Path(scratch, "subject").resolve()
        shutil.copytree(root, copy)
        (copy / "rust-project.json").write_text(json.dumps(describe_project(copy, STD.resolve())))
        export = Path(scratch, "export.lsif")
        with export.open("w") as output:
            subprocess.run([ANALYZER, "lsif", copy], stdout=output, stderr=subprocess.DEVNULL, check=True)
        bindings = read_bindings(export, copy)
    everywhere = {path.relative_to(root).as_posix(): list(names_in(path.read_bytes())) for path in root.rglob("*.rs")}
    names = {file: everywhere[file] for file in sorted(bindings)}
    version = subprocess.run([ANALYZER, "--version"], capture_output=True, text=True, check=True).stdout.strip()
    defined = list(_defined(names, bindings))
    return Truth(version, list(names), list(_sites(names, bindings)), defined, sorted(_overrides(everywhere, bindings)))


def _defined(names: dict[str, list[Name]], bindings: Bindings) -> Iterator[Defined]:
    for file, found in names.items():
        for name in found:
            if name.role in ("function", "type") and name.at in bindings[file]:
                yield Defined(file, name.at[0], name.text, "function" if name.role == "function" else "type")


def _sites(names: dict[str, list[Name]], bindings: Bindings) -> Iterator[Site]:
    roles = {(file, name.at): name.role for file, found in names.items() for name in found}
    for file, found in names.items():
        for name in found:
            if name.role not in ("call", "mention"):
                continue
            target = bindings[file].get(name.at)
            call = name.role == "call"
            if target is not None and not target[0]:
                yield Site(file, name.at[0], name.text, call=call)
            elif target is not None and (role := roles.get(target)) in ("function", "type", "macro", "variant"):
                if call or role == "function" or name.text[0].isupper():
                    yield Site(file, name.at[0], name.text, [(target[0], target[1][0])], call=call)
            elif (
                call or target is None
            ):  # A local variable, something that a macro made, or nothing that the analyzer knows.
                yield Site(file, name.at[0], name.text, bound=False, call=call)


def _overrides(names: dict[str, list[Name]], bindings: Bindings) -> Iterator[tuple[Place, Place]]:
    """Yield each method with the trait method that it implements.

    An impl for another platform is not compiled, so its trait is taken to be any of that name.
    """
    words = {(file, name.at): name.text for file, found in names.items() for name in found}
    types = {(file, name.at) for file, found in names.items() for name in found if name.role == "type"}
    methods = [(file, name.trait, name) for file, found in names.items() for name in found if name.trait]
    methods = [(file, trait, name) for file, trait, name in methods if name.role == "function"]
    declared = defaultdict(list)
    for file, trait, name in methods:
        if (file, trait) in types:
            declared[name.text].append(((file, trait), name.at[0]))
    for file, trait, name in methods:
        bound = bindings.get(file, {}).get(trait)
        for other, line in declared[name.text] if (file, trait) not in types else ():
            if bound == other or (bound is None and words[other] == words.get((file, trait))):
                yield (file, name.at[0]), (other[0], line)
