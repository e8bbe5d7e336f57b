"""Gets Satori's own code from a source: the running copy, a checkout, a wheel, git or the package index."""

import json
import os
import re
import sys
import tomllib
import zipfile
import zlib
from importlib import metadata
from pathlib import Path
from urllib.parse import unquote, urlsplit

from msgspec import Struct
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name
from packaging.version import Version

from satori.core.errors import Invalid, NotFound
from satori.install.venvs import uv
from satori.install.venvs.linking import DISTRIBUTION
from satori.launcher.build import PACKAGE, build_of, is_checkout

_GIVE = f"Give `--from` a wheel, a git URL or a checkout of {DISTRIBUTION}."
_URL = re.compile(
    r"(?P<git>git\+)?(https?|ssh|git|file)://([^/?#\s]*@)?([\w.-]*|\[[\w:]+\])(:[0-9]+)?(?P<path>/[^?#\s]*)([?#]\S*)?"
)


class Code(Struct, frozen=True):
    """A copy of the `satori` package on this machine, with its metadata."""

    package: Path
    version: str
    build: str
    requirements: list[str]
    requires_python: str


def parse(given: str) -> str:
    """Turn the value of `--from` into an absolute path, a URL as uv takes it, or the distribution's name."""
    path = os.path.expanduser(given)
    if os.path.exists(path):
        return os.path.realpath(path)
    if given == DISTRIBUTION:
        return given
    if scp := re.fullmatch(r"([\w.-]+@[\w.-]+):(?!//)/?(\S+)", given):
        return f"git+ssh://{scp[1]}/{scp[2]}"
    if given.startswith("file://"):
        return parse(unquote(urlsplit(given).path))
    if url := _URL.fullmatch(given):
        return given if url["git"] or url["path"].endswith((".whl", ".tar.gz")) else f"git+{given}"
    if "://" in given or "@" in given:  # The message does not quote it: a password in it could be anywhere.
        raise Invalid(f"That is no file, and no URL that Satori can use (a password must be %-encoded). {_GIVE}")
    raise NotFound(f"{given[:200]!r} does not exist. {_GIVE}")


def running_package() -> Path:
    return Path(PACKAGE).resolve()


def running_code() -> Code:
    site = running_package().parent
    return in_checkout(site) if is_checkout(PACKAGE) else in_site(site, "This copy")


def running_source() -> str:
    """Return the source that the running copy was installed from, in the form that `parse` gives."""
    site = running_package().parent
    if is_checkout(PACKAGE):
        return str(site)
    text = _distribution(site, "This copy").read_text("direct_url.json")
    if not text:
        return DISTRIBUTION
    origin = json.loads(text)
    url = uv.without_credentials(origin["url"])
    folder = origin.get("subdirectory", "")
    if vcs := origin.get("vcs_info"):
        url = f"{vcs['vcs']}+{url}"
        if revision := vcs.get("requested_revision"):
            url += f"@{revision}"
    elif url.startswith("file://"):
        return os.path.normpath(os.path.join(unquote(urlsplit(url).path), folder))
    return f"{url}#subdirectory={folder}" if folder else url


def describe(source: str) -> str:
    return "the package index" if source == DISTRIBUTION else uv.without_credentials(source)


def needs_uv(source: str) -> bool:
    """Say whether the source must be downloaded or built, which a dry run does not do."""
    return not os.path.isabs(source) or source.endswith(".tar.gz")


def fetch(source: str, work: Path) -> Code:
    """Get the code of a source. What has to be downloaded or unpacked goes into `work`."""
    site = work / "fetched"
    called = describe(source)
    if os.path.isabs(source) and not os.path.exists(source):
        raise NotFound(f"{source}, which Satori was installed from, is gone. {_GIVE}")
    if os.path.isdir(source):
        return in_checkout(Path(source))
    if needs_uv(source):
        words = ["--no-deps", "--no-compile", "--upgrade", "--target", str(site), source]
        uv.install(words, Path(sys.executable), work, f"Satori could not be fetched from {called}")
        return in_site(site, called)
    try:
        with zipfile.ZipFile(source) as wheel:
            wheel.extractall(site)
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError):
        raise Invalid(f"{source} is no wheel, or is damaged. {_GIVE}") from None
    return in_site(site, called)


def in_checkout(folder: Path) -> Code:
    try:
        project = tomllib.loads((folder / "pyproject.toml").read_text("utf-8-sig"))["project"]
        if canonicalize_name(project["name"]) != DISTRIBUTION:
            raise Invalid(f"{folder} is a checkout of {project['name'][:50]}. {_GIVE}")
        (version,) = re.findall(r'(?m)^__version__ = "(.+)"', (folder / "satori/__init__.py").read_text("utf-8-sig"))
        requirements = list(project["dependencies"])
        for extra, listed in project.get("optional-dependencies", {}).items():
            for text in listed:
                needed, _, marker = text.partition(";")
                condition = f"({marker}) and " if marker else ""
                requirements.append(f'{needed}; {condition}extra == "{extra}"')
    except (OSError, ValueError, KeyError, TypeError):
        raise Invalid(f"{folder} is no checkout of {DISTRIBUTION}. {_GIVE}") from None
    if not (folder / "satori/launcher").is_dir():
        raise Invalid(f"{folder} lacks the link satori/launcher, as an unpacked sdist does. Build a wheel from it.")
    return _checked(folder / "satori", version, requirements, project.get("requires-python", ""), str(folder))


def in_site(site: Path, called: str) -> Code:
    """Read the Satori in a site-packages folder. `called` names the folder in errors."""
    found = _distribution(site, called)
    python = found.metadata["Requires-Python"] or ""
    return _checked(site / "satori", found.version, found.requires or [], python, called)


def _distribution(site: Path, called: str) -> metadata.Distribution:
    for found in metadata.distributions(name=DISTRIBUTION, path=[str(site)]):
        return found
    raise Invalid(f"{called} is not {DISTRIBUTION}. {_GIVE}")


def _checked(package: Path, version: str, requirements: list[str], python: str, called: str) -> Code:
    here = ".".join(map(str, sys.version_info[:3]))
    try:
        version = str(Version(version))
        for requirement in requirements:
            Requirement(requirement)
        if here not in SpecifierSet(python):
            raise Invalid(f"Satori {version} needs Python {python}, and this is {here}. Install it with a newer one.")
    except ValueError:
        raise Invalid(f"{called} has a version or a requirement that cannot be read. {_GIVE}") from None
    if not (package / "__init__.py").exists():
        raise Invalid(f"{called} holds no code. {_GIVE}")
    return Code(package, version, build_of(str(package)), requirements, python)
