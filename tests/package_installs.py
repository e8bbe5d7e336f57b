"""Makes wheels and tarballs, installs them offline with the real tools, and shows what a finder makes of them."""

import io
import json
import os
import subprocess
import sys
import tarfile
import venv
import zipfile

from satori.packages.listing import Listing
from satori.packages.records import Project

SITE = f"lib/python{sys.version_info.major}.{sys.version_info.minor}/site-packages"


def project_at(root, *folders, home=None, **variables):
    """Describe a request from the first of some folders, which are relative to the root."""
    absolute = tuple(os.path.normpath(root / folder) for folder in folders or ["."])
    return Project(
        str(root), absolute, {name: str(value) for name, value in variables.items()}, str(home or "/no/home")
    )


def files_of(installed):
    return sorted(Listing(installed).members)


def run_installer(home, cwd, *command):
    env = {"PATH": os.environ["PATH"], "HOME": str(home), "CI": "true", "COMPOSER_ALLOW_SUPERUSER": "1"}
    done = subprocess.run(list(map(str, command)), cwd=cwd, env=env, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stdout + done.stderr


def make_wheel(folder, name, version, files):
    stem = f"{name.replace('-', '_')}-{version}"
    files = files | {
        f"{stem}.dist-info/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n",
        f"{stem}.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    }
    record = f"{stem}.dist-info/RECORD"
    files[record] = "".join(f"{path},,\n" for path in [*files, record])
    path = folder / f"{stem}-py3-none-any.whl"
    with zipfile.ZipFile(path, "w") as wheel:
        for inner, text in files.items():
            wheel.writestr(inner, text)
    return path


def make_venv(prefix, *wheels, **options):
    """Make a virtualenv, and unpack wheels in it. That is all that an installer does with these, and it is quicker."""
    venv.create(prefix, symlinks=True, **options)
    for wheel in wheels:
        with zipfile.ZipFile(wheel) as opened:
            opened.extractall(prefix / SITE)
    return prefix


def make_tarball(folder, name, version, files, **manifest):
    """Pack an npm package, and return how a manifest asks for it."""
    path = folder / f"{name.replace('@', '').replace('/', '-')}-{version}.tgz"
    files = files | {"package.json": json.dumps({"name": name, "version": version, **manifest})}
    with tarfile.open(path, "w:gz") as tarball:
        for inner, text in files.items():
            entry = tarfile.TarInfo(f"package/{inner}")
            entry.size = len(text.encode())
            tarball.addfile(entry, io.BytesIO(text.encode()))
    return f"file:{path}"
