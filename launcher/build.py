"""This copy of Satori: how to run one of its modules, and the digest that tells it from others of its version."""

import os
import sys

PACKAGE = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
_FORMAT = b"1"


def module_command(module: str, *arguments: str) -> list[str]:
    """Make the command that runs one of Satori's modules in a new process."""
    # -P keeps the working directory off the import path: it may be a repository that nobody has vetted.
    # -I does too, and a managed runtime uses it to be deaf to PYTHONPATH and the like.
    return [sys.executable, "-I" if sys.flags.isolated else "-P", "-m", module, *arguments]


def contents(package: str) -> tuple[list[str], list[str]]:
    """List a package's folders and files, relative to it. Bytecode and what editors leave are no part of it."""
    folders, files = [], []
    for folder, inner, names in os.walk(package, followlinks=True):
        inner[:] = [name for name in inner if name != "__pycache__" and name[0] != "."]
        relative = folder[len(package) + 1 :]
        folders.append(relative)
        names = [name for name in names if name[0] != "." and not name.endswith((".pyc", "~", ".orig", ".rej"))]
        files += [os.path.join(relative, name) for name in names]
    return folders, sorted(files)


def build_of(package: str) -> str:
    """Compute the digest of a package's files."""
    import hashlib

    digest = hashlib.sha256()
    for name in contents(package)[1]:
        with open(os.path.join(package, name), "rb") as file:
            digest.update(b"%s\0%s" % (os.fsencode(name), hashlib.sha256(file.read()).digest()))
    return digest.hexdigest()[:12]


def is_checkout(package: str) -> bool:
    return os.path.islink(os.path.join(package, "launcher"))


def running_build(cache_folder: str) -> str:
    """Return this package's digest. Every command needs it, so it is cached until a file shows a change."""
    cache = os.path.join(cache_folder, f"build-{int.from_bytes(os.fsencode(PACKAGE)) % (2**61 - 1):016x}")
    try:
        with open(cache, "rb") as file:
            version, build, stamp, *watched = file.read().split(b"\0")
        if version == _FORMAT and stamp == _stamp(watched):
            return build.decode()
    except (OSError, ValueError):
        pass
    watched = _watched_names()
    stamp = _stamp(watched)  # Before the digest, so that a change in between shows the next time.
    build = build_of(PACKAGE).encode()
    try:
        # Its content is checked when it is read, so a torn write costs only the digest.
        with open(cache, "wb") as out:
            out.write(b"\0".join([_FORMAT, build, stamp, *watched]))
    except OSError:
        pass
    return build.decode()


def _watched_names() -> list[bytes]:
    if not is_checkout(PACKAGE):
        return [b"__init__.py"]  # An installer replaces every file, so one is enough.
    folders, files = contents(PACKAGE)
    return [os.fsencode(name or ".") for name in folders + files]


def _stamp(names: list[bytes]) -> bytes:
    """Hash the times at which the named files last changed."""
    package = os.open(PACKAGE, os.O_RDONLY)
    try:
        return b"%x" % hash(tuple([os.stat(name, dir_fd=package).st_ctime_ns for name in names]))
    finally:
        os.close(package)
