"""Tells one build of Satori from another with the same version number: by a digest of the package's files."""

import os

PACKAGE = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
_FORMAT = b"1"


def contents(package: str) -> tuple[list[str], list[str]]:
    """Its folders and its files, relative to it. Bytecode and what editors leave are no part of it."""
    folders, files = [], []
    for folder, inner, names in os.walk(package, followlinks=True):
        inner[:] = [name for name in inner if name != "__pycache__" and name[0] != "."]
        folders.append(at := folder[len(package) + 1 :])
        names = [name for name in names if name[0] != "." and not name.endswith((".pyc", "~", ".orig", ".rej"))]
        files += [os.path.join(at, name) for name in names]
    return folders, sorted(files)


def build_of(package: str) -> str:
    import hashlib

    digest = hashlib.sha256()
    for name in contents(package)[1]:
        with open(os.path.join(package, name), "rb") as file:
            digest.update(b"%s\0%s" % (os.fsencode(name), hashlib.sha256(file.read()).digest()))
    return digest.hexdigest()[:12]


def is_checkout(package: str) -> bool:
    return os.path.islink(os.path.join(package, "launcher"))


def running_build(cache_folder: str) -> str:
    """Every command needs it, so it is kept for as long as the files that would show a change have not changed."""
    cache = os.path.join(cache_folder, f"build-{int.from_bytes(os.fsencode(PACKAGE)) % (2**61 - 1):016x}")
    try:
        with open(cache, "rb") as file:
            version, build, stamp, *watched = file.read().split(b"\0")
        if version == _FORMAT and stamp == _stamp(watched):
            return build.decode()
    except (OSError, ValueError):
        pass
    folders, files = contents(PACKAGE) if is_checkout(PACKAGE) else ([], ["__init__.py"])  # An installer replaces all.
    watched = [os.fsencode(name or ".") for name in folders + files]
    stamp, build = _stamp(watched), build_of(PACKAGE).encode()
    try:
        # Its content is checked when it is read, so a torn write costs only the digest.
        with open(cache, "wb") as out:
            out.write(b"\0".join([_FORMAT, build, stamp, *watched]))
    except OSError:
        pass
    return build.decode()


def _stamp(names: list[bytes]) -> bytes:
    package = os.open(PACKAGE, os.O_RDONLY)
    try:
        return b"%x" % hash(tuple([os.stat(name, dir_fd=package).st_ctime_ns for name in names]))
    finally:
        os.close(package)
