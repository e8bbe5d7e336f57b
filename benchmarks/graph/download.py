"""Gets a subject from the registries that pip, npm and apt are set up to use. Apt's own state is left alone."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.graph.truth import Subject

# pip asks a source release's build backend for metadata even when it only downloads. This stands in for the usual
# backends, so that the release's build code does not run.
_BACKENDS = ("setuptools/build_meta", "flit_core/buildapi", "hatchling/build", "poetry/core/masonry/api", "pdm/backend")
_BACKEND = """\
import email, pathlib, sys

__legacy__ = sys.modules[__name__]

def prepare_metadata_for_build_wheel(folder, config_settings=None):
    raw = pathlib.Path("PKG-INFO").read_bytes()
    info = pathlib.Path(folder, "%(Name)s-%(Version)s.dist-info" % email.message_from_bytes(raw))
    info.mkdir()
    (info / "METADATA").write_bytes(raw)
    return info.name
"""

_APT_CONF = """\
Dir::Etc::SourceList "{state}/sources.list";
Dir::Etc::SourceParts "{state}/empty";
Dir::State::Lists "{state}/lists";
Dir::Cache "{state}";
APT::Sandbox::User "root";
#clear APT::Update::Pre-Invoke;
#clear APT::Update::Post-Invoke;
#clear APT::Update::Post-Invoke-Success;
"""


def download(subject: Subject, folder: Path) -> Path:
    """Download a subject to `folder`/NAME, and return that. It appears whole or not at all."""
    root = folder / subject.name
    if not root.exists():
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".download-", dir=folder) as scratch:
            work = Path(scratch)
            tree = Path(scratch, "tree")
            tree.mkdir()
            get = {"pypi": _pypi, "npm": _npm, "deb": _debian, "debsrc": _debian}[subject.registry]
            archive = get(subject, work)
            if archive.suffix == ".deb":
                _run(work, "dpkg-deb", "--extract", archive, tree)
            else:
                _run(tree, "tar", "-xf", archive, "--strip-components=1", "--no-same-owner")
            (tree if subject.subfolder == "." else _find(tree, subject.subfolder)).rename(root)
    return root


def _run(folder: Path, *command: str | Path, **env: str) -> str:
    done = subprocess.run(command, cwd=folder, env=os.environ | {"LC_ALL": "C"} | env, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"{command[0]} failed: {done.stderr.strip()}")
    return done.stdout


def _find(folder: Path, pattern: str) -> Path:
    """Return the first match by name, so that an archive comes before its signature."""
    if not (matches := sorted(folder.glob(pattern))):
        raise RuntimeError(f"the download has no {pattern}")
    return matches[0]


def _pypi(subject: Subject, work: Path) -> Path:
    """Download the source release, since a wheel has no tests."""
    stubs = work / "stubs"
    for backend in map(Path, _BACKENDS):
        (stubs / backend.parent).mkdir(parents=True)
        (stubs / backend.parts[0] / "__init__.py").touch()
        (stubs / backend.with_suffix(".py")).write_text(_BACKEND)
    options = "--no-deps", "--no-binary=:all:", "--no-build-isolation", "--use-pep517"
    release = f"{subject.package}=={subject.version}"
    _run(work, sys.executable, "-m", "pip", "download", *options, release, PYTHONPATH=str(stubs))
    return _find(work, "*.tar.gz")


def _npm(subject: Subject, work: Path) -> Path:
    _run(work, "npm", "pack", "--ignore-scripts", f"{subject.package}@{subject.version}")
    return _find(work, "*.tgz")


def _debian(subject: Subject, work: Path) -> Path:
    """Download a source package's upstream release, without Debian's patches."""
    package, suite = subject.package.split("/")
    binary = subject.registry == "deb"
    apt = private_apt(work / "apt", "deb" if binary else "deb-src", suite)
    apt += ["download"] if binary else ["source", "--only-source", "--tar-only"]
    try:
        _run(work, *apt, f"{package}={subject.version}")
    except RuntimeError:  # A mirror drops a version when a fix replaces it.
        print(f"{subject.name}: {subject.version} is not available; taking what {suite} has", file=sys.stderr)
        _run(work, *apt, package)
    return _find(work, "*.deb" if binary else "*.orig.tar.*")


def private_apt(state: Path, entry: str, suite: str) -> list[str]:
    """Return an apt-get command whose own package list holds one suite of the system's Debian mirror."""
    for folder in ("lists/partial", "archives/partial", "empty"):
        (state / folder).mkdir(parents=True)
    sources = _run(state, "apt-get", "indextargets", "--no-release-info", "--format", "$(REPO_URI)", "Component: main")
    is_security = suite.endswith("-security")
    mirror = next((uri for uri in sources.split() if "debian" in uri and ("security" in uri) == is_security), None)
    if mirror is None:
        raise RuntimeError("there is no Debian mirror among the system's apt sources")
    (state / "sources.list").write_text(f"{entry} {mirror} {suite} main\n")
    (state / "apt.conf").write_text(_APT_CONF.format(state=state))
    apt = ["apt-get", "-c", str(state / "apt.conf")]
    _run(state, *apt, "update", "--error-on=any")
    return apt
