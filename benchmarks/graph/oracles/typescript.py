"""Asks the TypeScript compiler's API about TypeScript and JavaScript."""

import shutil
import subprocess
from pathlib import Path

import msgspec

from benchmarks.graph.truth import Place, Subject, Truth

SUBJECTS = [
    Subject("zod", "typescript", "npm", "zod", "4.3.6", "src"),
    Subject("rxjs", "typescript", "npm", "rxjs", "7.8.2", "src"),
    Subject("query-core", "typescript", "npm", "@tanstack/query-core", "5.62.0", "src"),
    Subject("mobx", "typescript", "npm", "mobx", "6.13.5", "src"),
    Subject("immer", "typescript", "npm", "immer", "10.1.1", "src", held_out=True),
    Subject("yarn", "typescript", "debsrc", "node-yarnpkg/trixie", "4.1.0+dfsg-1", held_out=True),  # It has workspaces.
    Subject("axios", "javascript", "npm", "axios", "1.15.0", "lib"),
    Subject("undici", "javascript", "npm", "undici", "6.21.0", "lib"),
    Subject("eslint", "javascript", "npm", "eslint", "9.9.1", "lib"),
    Subject("mongoose", "javascript", "npm", "mongoose", "8.8.0", "lib", held_out=True),
]

# With Node's own types, a call of `stream.write` is known to leave the repository.
_PACKAGES = ("typescript@5.9.3", "@types/node@20.19.0")
_PROGRAM = Path(__file__).with_name("typescript_api") / "main.cjs"


def truth(root: Path, tools: Path) -> Truth:
    found = msgspec.json.decode(run(_PROGRAM, root, tools), type=Truth)
    found.fits = msgspec.json.decode(run(_PROGRAM.with_name("fits.cjs"), root, tools), type=list[tuple[Place, Place]])
    return found


def run(program: Path, root: Path, tools: Path, *arguments: str) -> bytes:
    """Run a script that uses the compiler, and return what it prints."""
    if not (shutil.which("node") and shutil.which("npm")):
        raise SystemExit("The TypeScript oracle needs node and npm on PATH.")
    prefix = tools.resolve() / "typescript"
    modules = prefix / "node_modules"
    if not (modules / "typescript").is_dir():
        subprocess.run(["npm", "install", "--silent", "--ignore-scripts", "--prefix", prefix, *_PACKAGES], check=True)
    command = ["node", "--max-old-space-size=4096", str(program), str(root.resolve()), str(modules), *arguments]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout
