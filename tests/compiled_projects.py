"""Makes the projects and archives that the finders for Go, Cargo and Maven are tested on."""

import zipfile
from pathlib import Path

import pytest
from harness import write

from satori.core.errors import NotFound
from satori.packages import finding
from satori.packages.projects import folders_from
from satori.packages.records import Project


def project(root, files=None, start="", **variables):
    """Write a project, whose user's home is the folder `home` beside it."""
    root.mkdir(parents=True, exist_ok=True)
    write(root, files or {})
    variables = {name: str(value) for name, value in variables.items()}
    return Project(str(root), folders_from(str(root), str(root / start)), variables, str(root.parent / "home"))


def version(project, name):
    return finding.named(project, name).dependency.version


def refusal(project, name, find=finding.named):
    with pytest.raises(NotFound) as raised:
        find(project, name)
    return str(raised.value)


def listed(project):
    return {(each.name, each.version) for each in finding.dependencies(project)}


def write_zip(path, files):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
