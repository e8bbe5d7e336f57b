"""Builds wheels of Satori: real ones, and small ones for tests of which code is chosen."""

import shutil
import zipfile
from pathlib import Path

from hatchling.builders.wheel import WheelBuilder

from satori import __version__

CHECKOUT = Path(__file__).parent.parent


def copy_checkout(folder, version=__version__):
    for name in ("satori", "launcher", "profiles"):
        shutil.copytree(CHECKOUT / name, folder / name, symlinks=True, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", "THIRD_PARTY.md"):
        shutil.copy(CHECKOUT / name, folder)
    for path in (folder / "satori/__init__.py", folder / "launcher/schema.py"):
        path.write_text(path.read_text().replace(f'"{__version__}"', f'"{version}"'))
    return folder


def build_wheel(folder, version):
    (path,) = WheelBuilder(str(copy_checkout(folder, version))).build(directory=str(folder), versions=["standard"])
    return Path(path)


def small_wheel(folder, version, main="", name="satori-codemap", requires=(), python=">=3.11", package="satori"):
    """Build a wheel whose command prints its version, and then runs `main`."""
    stem = f"{name.replace('-', '_')}-{version}"
    fields = ["Metadata-Version: 2.1", f"Name: {name}", f"Version: {version}", f"Requires-Python: {python}"]
    fields += [f"Requires-Dist: {each}" for each in (*(["xxhash"] if package == "satori" else []), *requires)]
    files = {
        f"{package}/__init__.py": "",
        f"{package}/__main__.py": f"import sys\nif sys.argv[1:] != ['mcp']: print({version!r}, flush=True)\n{main}\n",
        f"{stem}.dist-info/METADATA": "\n".join(fields) + "\n",
        f"{stem}.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    }
    files[f"{stem}.dist-info/RECORD"] = "".join(f"{each},,\n" for each in [*files, f"{stem}.dist-info/RECORD"])
    folder.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path := folder / f"{stem}-py3-none-any.whl", "w") as archive:
        for each, text in files.items():
            archive.writestr(each, text)
    return path
