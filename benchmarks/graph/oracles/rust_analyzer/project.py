"""Describes a tree's crates to rust-analyzer without Cargo, which would want every dependency.

All features are on. A call into a dependency that is not in LIBRARIES stays unbound, and is not judged.
"""

import tomllib
from pathlib import Path
from typing import Any

DEBIAN_REGISTRY = Path("/usr/share/cargo/registry")
LIBRARIES = ("pin-project-lite", "lazy_static", "bytes")  # The first two declare the subjects' own types and values.
STANDARD = ("core", "alloc", "std")  # Each depends on those before it.
CFG = ("test", "unix", "debug_assertions", 'target_os="linux"', 'target_family="unix"', 'target_has_atomic="64"')


def describe_project(root: Path, std: Path) -> dict[str, Any]:
    manifests = [*map(_library, LIBRARIES), *sorted(root.rglob("Cargo.toml"))]
    packages = {path.parent: toml for path in manifests if "package" in (toml := tomllib.loads(path.read_text()))}
    libraries = [folder for folder, toml in packages.items() if _lib_root(folder, toml).exists()]
    by_package = {packages[folder]["package"]["name"]: at for at, folder in enumerate(libraries)}
    names = [_lib_name(packages[folder]) for folder in libraries]

    def crate(folder: Path, file: Path, *, uses_own_library: bool) -> dict[str, Any]:
        toml = packages[folder]
        declared = {**toml.get("dependencies", {}), **toml.get("dev-dependencies", {})}
        wanted = [*declared, toml["package"]["name"]] if uses_own_library else declared
        return {
            "root_module": str(file),
            "edition": edition if isinstance(edition := toml["package"].get("edition", "2015"), str) else "2021",
            "deps": [
                {"crate": by_package[name], "name": names[by_package[name]]} for name in wanted if name in by_package
            ],
            "cfg": [*CFG, *(f'feature="{name}"' for name in (*toml.get("features", ()), *declared))],
            "is_workspace_member": folder.is_relative_to(root),
        }

    crates = [crate(folder, _lib_root(folder, packages[folder]), uses_own_library=False) for folder in libraries]
    for folder in packages:
        if folder.is_relative_to(root):
            patterns = (
                "src/main.rs",
                "src/bin/*.rs",
                "tests/*.rs",
                "examples/*.rs",
                "examples/*/main.rs",
                "benches/*.rs",
                "build.rs",
            )
            files = sorted(file for pattern in patterns for file in folder.glob(pattern))
            crates += [crate(folder, file, uses_own_library=True) for file in files]
    return {"sysroot_src": str(std), "sysroot_project": {"crates": _standard_crates(std)}, "crates": crates}


def _standard_crates(std: Path) -> list[dict[str, Any]]:
    return [
        {
            "display_name": name,
            "root_module": str(std / name / "src" / "lib.rs"),
            "edition": "2024",
            "deps": [{"crate": at, "name": earlier} for at, earlier in enumerate(STANDARD[:position])],
            "cfg": [flag for flag in CFG if flag != "test"],
            "is_workspace_member": False,
        }
        for position, name in enumerate(STANDARD)
    ]


def _library(name: str) -> Path:
    found = sorted(DEBIAN_REGISTRY.glob(f"{name}-[0-9]*/Cargo.toml"))
    if not found:
        raise LookupError(f"the Rust oracle needs Debian's librust-{name.replace('_', '-')}-dev")
    return found[-1]


def _lib_root(folder: Path, toml: dict[str, Any]) -> Path:
    return folder / str(toml.get("lib", {}).get("path", "src/lib.rs"))


def _lib_name(toml: dict[str, Any]) -> str:
    return str(toml.get("lib", {}).get("name", toml["package"]["name"])).replace("-", "_")
