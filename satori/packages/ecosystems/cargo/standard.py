"""Finds the source of Rust's standard library, for the toolchain that would build the project."""

import os
import re
from typing import NamedTuple

from satori.core.paths import is_inside
from satori.graph.resolving.tables import table_at, text_at
from satori.packages.ecosystems.cargo.workspaces import ECOSYSTEM
from satori.packages.manifests import Reads, names_in, remembered
from satori.packages.paths import ancestors, below, program
from satori.packages.records import Dependency, Installed, Project, Tree, Unavailable

CRATES = ("std", "core", "alloc", "proc_macro")

_FILE = re.compile(
    rf"""(?:^|/rustc/(?P<commit>[0-9a-f]{{40}})/|/rustc-(?P<version>[\d.]+)/|/rustlib/src/rust/)
    library/(?P<file>(?P<crate>{"|".join(CRATES)})/.+)""",
    re.VERBOSE,
)


class _Release(NamedTuple):
    version: str
    commit: str  # Its first digits, if they are known.


def crate(project: Project, folder: str, name: str) -> Installed:
    sysroot = _sysroot(project, folder)
    library = os.path.realpath(f"{sysroot}/lib/rustlib/src/rust/library")
    source = below(library, name) if sysroot else None
    if source is None:
        raise Unavailable(
            "The source of Rust's standard library is not installed. "
            "Run `rustup component add rust-src` in the project, or install your system's rust-src."
        )
    remark = "Much of std is defined in the packages core and alloc." if name == "std" else ""
    dependency = Dependency(name, _release(sysroot).version, ECOSYSTEM)
    return Installed(dependency, (Tree(source, f"{name}/", only=("Cargo.toml", "src")),), remark)


def holding(project: Project, folder: str, path: str) -> tuple[Installed, str] | None:
    written = _FILE.search(path)
    if written is None:
        return None
    has = _release(_sysroot(project, folder))
    is_other_commit = written["commit"] and not written["commit"].startswith(has.commit or "?")
    found = crate(project, folder, written["crate"])
    if is_other_commit or written["version"] not in (None, has.version):
        raise Unavailable(
            f"That path names another build of Rust than this project's {has.version}, whose lines may differ. "
            f"Pass package {written['crate']} to read this release."
        )
    return found, written["file"]


def _sysroot(project: Project, folder: str) -> str:
    """Return the folder of the toolchain, or the empty string."""
    variables = project.variables
    rustc = program("rustc", variables.get("PATH", ""))
    if rustc and not os.path.exists(f"{os.path.dirname(rustc)}/rustup") and not rustc.endswith("/rustup-init"):
        return "" if is_inside(rustc, project.root) else os.path.dirname(os.path.dirname(rustc))
    if rustc == "/usr/bin/rustc":  # rustup may be installed beside the system's own compiler.
        return "/usr"
    rustup = variables.get("RUSTUP_HOME") or f"{project.home}/.rustup"
    channel = variables.get("RUSTUP_TOOLCHAIN") or _channel(rustup, folder)
    # A channel is followed by the host, such as `-x86_64-unknown-linux-gnu`, but a date makes it another channel.
    pattern = re.compile(rf"{re.escape(channel)}(?:-[a-z].*)?")
    name = next(filter(pattern.fullmatch, names_in(f"{rustup}/toolchains")), None)
    if name is None:
        return "" if rustc or channel else "/usr"  # A system's package of the source needs no compiler.
    return f"{rustup}/toolchains/{name}"


@remembered
def _channel(reads: Reads, rustup: str, folder: str) -> str:
    """Choose as rustup does: the nearest override or toolchain file, and else the default."""
    settings = reads.toml(f"{rustup}/settings.toml")
    for above in ancestors(folder):
        if overridden := text_at(table_at(settings, "overrides"), above):
            return overridden
        for file in (f"{above}/rust-toolchain", f"{above}/rust-toolchain.toml"):
            if text := reads.text(file).strip():
                return text_at(table_at(reads.toml(file), "toolchain"), "channel") or (
                    text if "\n" not in text else text_at(settings, "default_toolchain")
                )
    return text_at(settings, "default_toolchain")


@remembered
def _release(reads: Reads, sysroot: str) -> _Release:
    manifest = reads.text(f"{sysroot}/lib/rustlib/multirust-channel-manifest.toml")
    if found := re.search(r'\[pkg\.rustc\]\nversion = "(\S+) \((\w+)', manifest):
        return _Release(found[1], found[2])
    source = f"{sysroot}/lib/rustlib/src/rust"
    reads.record(source)
    found = re.search(r"rustc?-(\d[\d.]*)", os.path.realpath(source))
    return _Release(found[1] if found else "unknown", "")
