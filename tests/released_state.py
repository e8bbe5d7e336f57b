"""Saves what a release of Satori wrote on one user's machine, and lays it out again on another.

A saved state holds no path of the machine that made it. Each path, and each key that Satori derives from a path or an
inode, is replaced by a placeholder. `placeholders` derives those keys without Satori's code, and `save` checks that the
release used the same ones. A version that derives a key differently fails to find the state, here as for a user.

Two things are not kept byte for byte. The leases are kept as SQL, since they hold paths. They are restored with a day
to run. Of the managed runtime, only the record and the launcher are kept: this checkout stands in for its code.
"""

import json
import os
import re
import shutil
import sqlite3
import subprocess
import sys
import sysconfig
import time
from contextlib import closing
from decimal import Decimal
from pathlib import Path

from harness import SATORI, World, codes, git, ids
from xxhash import xxh3_64_hexdigest

import satori

LEASES = "state/memory/leases.sqlite"
SHOP = "shop"  # A repository with a local model and some approved notes.
SITE = "mono/site"  # A folder that is a root of its own, is sent to a provider, and has trusted notes.
MODEL = "state/models/tiny"

_PYTHON = f"python{sysconfig.get_python_version()}"
_NOT_SAVED = re.compile(r".*/\.git/.*|state/(run|logs)/.*|state/runtimes/[^/]+/(?!runtime\.json$).*|home/\.cache/.*")
_SEALED = re.compile(r"state/models/.*|state/repos/.*(?<!/index\.json)(?<!/consent\.json)")


def new_world(folder, command=SATORI):
    """Return a world with two empty repositories, whose only settings are those in its config.toml."""
    world = World(folder, command)
    for name in (SHOP, "mono"):
        (world.folder / name).mkdir()
        git(world.folder / name, "init", "-q")
    return world


def remote(voyage):
    """Return the variables of the sessions in SITE."""
    return voyage.env | {"SATORI_EMBEDDING_OUTPUT_DIMENSION": "256"}


def placeholders(world, voyage):
    """Return what each placeholder stands for in this world."""
    runtime = {"provider": "potion", "model": str(world.folder / MODEL), "dimension": 0, "store": "lancedb"}
    runtime_json = json.dumps(runtime | {"address": ""}, separators=(",", ":"), ensure_ascii=False)
    return {
        "@FOLDER@": str(world.folder),
        "@PYTHON@": _PYTHON,
        "@VOYAGE@": f"127.0.0.1:{voyage.server_port}",
        "@SHOP_PATH_KEY@": _digest(world.folder / SHOP),
        "@SITE_PATH_KEY@": _digest(world.folder / SITE),
        "@SHOP_GIT_KEY@": _git_key(world.folder / SHOP, ""),
        "@SITE_GIT_KEY@": _git_key(world.folder / "mono", "/site"),
        "@MODEL_KEY@": _digest(runtime_json)[:8],
    }


def _digest(text):
    return xxh3_64_hexdigest(os.fsencode(text))


def _git_key(top, below):
    """Return the key of a root's trust and leases. It goes by the git folder's inode and birth, or else by its path."""
    folder = top / ".git"
    described = subprocess.run(["stat", "--format=%i %.9W", folder], check=True, capture_output=True, text=True)
    inode, born = described.stdout.replace(",", ".").split()
    born_ns = int(Decimal(born) * 10**9)
    identity = f"{inode}:{born_ns}" if born_ns else folder
    return _digest(f"{identity}:{below}")


def _replaced(text, replacements):
    for old, new in replacements.items():
        text = text.replace(old, new)
    return text


def save(world, voyage, target):
    """Copy the files that digests seal to `target`/sealed, and write all others into `target`/texts.json."""
    masks = {value: name for name, value in placeholders(world, voyage).items()}
    texts = {}
    for path in sorted(world.folder.rglob("*")):
        name = _replaced(str(path.relative_to(world.folder)), masks)
        if not path.is_file() or _NOT_SAVED.fullmatch(name):
            continue
        if _SEALED.fullmatch(name):
            assert world.folder.name.encode() not in path.read_bytes(), f"{name} holds a local path"
            (target / "sealed" / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, target / "sealed" / name)
            continue
        text = _replaced(_as_sql(path) if name == LEASES else path.read_bytes().decode(), masks)
        if path.name == "runtime.json":
            text = text.replace(json.dumps(json.loads(text)["source"]), '"@FOLDER@/release"')
        texts[name] = {"mode": f"{path.stat().st_mode & 0o777:o}", "lines": text.splitlines(keepends=True)}
    saved = json.dumps(texts, indent=1) + "\n"
    unused = [name for name in masks.values() if name not in saved]
    assert not unused, f"The release derives these in another way: {unused}"
    (target / "texts.json").write_text(saved)


def _as_sql(path):
    with closing(sqlite3.connect(path)) as database:
        (version,) = database.execute("PRAGMA user_version").fetchone()
        return "\n".join([*database.iterdump(), f"PRAGMA user_version = {version};"])


def restore(world, voyage, saved):
    values = placeholders(world, voyage)

    def place(name):
        path = world.folder / _replaced(name, values)
        for folder in reversed(path.parents):
            folder.mkdir(0o700, exist_ok=True)
        return path

    for path in (saved / "sealed").rglob("*"):
        if path.is_file():
            shutil.copyfile(path, place(str(path.relative_to(saved / "sealed"))))
    for name, file in json.loads((saved / "texts.json").read_text()).items():
        path = place(name)
        text = _replaced("".join(file["lines"]), values)
        if name == LEASES:
            with closing(sqlite3.connect(path)) as database:
                database.executescript(f"{text} UPDATE leases SET expires = {time.time() + 86_400};")
        else:
            path.write_bytes(text.encode())
        path.chmod(int(file["mode"], 8))
    (runtime,) = world.state.glob("runtimes/*")
    _fill_runtime(runtime)


def _fill_runtime(folder):
    """Make the folder a Python environment that runs this checkout."""
    python = Path(sys.executable).resolve()
    (folder / "bin").mkdir()
    (folder / "bin/python").symlink_to(python)
    (folder / "pyvenv.cfg").write_text(f"home = {python.parent}\ninclude-system-site-packages = false\n")
    site = folder / "lib" / _PYTHON / "site-packages"
    site.mkdir(parents=True)
    (site / "satori").symlink_to(Path(satori.__file__).parent)
    (site / "dependencies.pth").write_text(sysconfig.get_path("purelib") + "\n")


def _only(record, *names):
    return {name: record.get(name) for name in names}


def command_json(world, *words, cwd=None, **env):
    """Run a command that must succeed, and return its JSON."""
    done = world.run(*words, "--json", cwd=cwd, **env)
    assert done.returncode == 0, done.stdout + done.stderr
    return json.loads(done.stdout)


def observe_code(client, questions):
    """Return what an agent learns of the code. A release and each later version must agree on all of it."""
    seen = {"best": {}, "callers": {}, "outlines": {}}
    for query in questions["queries"]:
        reply = client.search(query)
        assert set(codes(reply)) <= {"WEAK_MATCH"}, reply
        seen["best"][query] = ids(reply)[0]
    for symbol in questions["callees"]:
        reply = client.call("call_graph", symbol=symbol, direction="callers")
        seen["callers"][symbol] = sorted((edge["from"], edge["confidence"]) for edge in reply["edges"])
        path = symbol.partition("::")[0]
        outline = client.call("file_outline", file=path)["symbols"]
        seen["outlines"][path] = [entry["symbolId"] for entry in outline]
    status = client.call("manage_index", action="sync")
    seen["index"] = _only(status, "status", "state", "files", "chunks", "symbols", "vectors", "skipped", "warnings")
    return json.loads(json.dumps(seen))


def observe_notes(client):
    """Return what an agent learns of the notes and leases."""
    reply = client.call("search_memory", noteStatus="any", limit=20)
    assert reply["warnings"] == [], reply
    notes = sorted(reply["notes"], key=lambda note: note["id"])
    fields = "title kind noteStatus anchorState anchors sources author created supersedes supersededBy version text"
    leases = client.call("work_lease", action="list")["leases"]
    return {
        "notes": {note["id"]: _only(note, *fields.split()) for note in notes},
        "best": client.call("search_memory", query="hound")["notes"][0]["id"],
        "leases": [_only(lease, "leaseId", "holder", "scope") for lease in leases],
    }


def observe_clients(world):
    """Return what doctor says of each client's entry and settings."""
    report = json.loads(world.run("doctor", "--json").stdout.replace(str(world.folder), "@FOLDER@"))
    return {client["name"]: _only(client, "configured", "launcher", "file", "settings") for client in report["clients"]}
