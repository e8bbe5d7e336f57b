"""Works out what `go env` would print."""

import os
from functools import cached_property

from satori.packages.manifests import text_of
from satori.packages.records import Project

ECOSYSTEM = "go"


class Settings:
    def __init__(self, project: Project) -> None:
        self.project = project

    def get(self, name: str) -> str:
        """Return a variable of the session, or else what `go env -w` has stored."""
        return self.project.variables.get(name) or self._stored.get(name, "")

    @cached_property
    def module_cache(self) -> str:
        first = self.get("GOPATH").split(os.pathsep)[0]
        choices = (self.get("GOMODCACHE"), os.path.join(first, "pkg/mod"), f"{self.project.home}/go/pkg/mod")
        return next(filter(os.path.isabs, choices), choices[-1])

    @cached_property
    def _stored(self) -> dict[str, str]:
        variables = self.project.variables
        home = self.project.home
        folders = (variables.get("XDG_CONFIG_HOME") or f"{home}/.config", f"{home}/Library/Application Support")
        files = [variables["GOENV"]] if variables.get("GOENV") else [f"{folder}/go/env" for folder in folders]
        return assignments("\n".join(text_of(os.path.realpath(file)) for file in files if os.path.isabs(file)))


def assignments(text: str) -> dict[str, str]:
    lines = (line.partition("=") for line in text.splitlines())
    return {name: value.strip() for name, _, value in lines}
