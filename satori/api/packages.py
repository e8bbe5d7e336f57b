"""The `package` argument: whose dependencies a request means, and which of them answers."""

import os

from satori.api.actor import Actor
from satori.api.replies import Place
from satori.api.workspace import Workspace
from satori.index.roots import home, is_inside
from satori.launcher.variables import is_package_variable
from satori.packages.projects import folders_from
from satori.packages.records import Project


def project_of(workspace: Workspace, actor: Actor, place: Place) -> Project:
    """Describe the project of a place that the actor may read. It does not wait for the index."""
    start = os.path.join(place.root, place.within) if place.within else place.root
    if not os.path.isdir(start):
        start = os.path.dirname(start)
    if not is_inside(start, place.root):
        start = place.root
    variables = {name: value for name, value in actor.settings.variables.items() if is_package_variable(name)}
    return Project(place.root, folders_from(place.root, start), variables, home())
