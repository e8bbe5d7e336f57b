"""Chooses among definitions of one qualified name as the compiler would: by the class path of the file that asks."""

import re
from collections.abc import Sequence

from satori.graph.files import ParsedFile
from satori.graph.resolving.project import ProjectModel, join, shared_parts
from satori.languages.java.builds import gradle, maven
from satori.languages.java.builds.dependencies import Dependency

_IN_TESTS = re.compile(r"(?:^|/)src/(?:it|\w*?[tT]est\w*+)/")


def first_on_class_path(project: ProjectModel, sources: Sequence[ParsedFile], user: ParsedFile) -> list[ParsedFile]:
    """Return those of some files that a user's class path has first. Any language of the JVM may ask.

    Where the build files do not decide, the files that share most of the user's path win.
    """
    is_test = is_in_tests(user)
    order = project.kept(_class_path, project, project.kept(_module_of, project, user.folder), is_test)

    def rank(source: ParsedFile) -> tuple[int, int, int]:
        position = order.get(project.kept(_module_of, project, source.folder), len(order))
        is_hidden = is_in_tests(source) and not (is_test and position == 0)
        return len(order) if is_hidden else position, is_hidden, -shared_parts(source.path, user.path)

    ranks = list(map(rank, sources))
    first = min(ranks, default=None)
    return [source for source, own in zip(sources, ranks, strict=True) if own == first]


def is_in_tests(source: ParsedFile) -> bool:
    return bool(_IN_TESTS.search(source.local_path))


def _module_of(project: ProjectModel, folder: str) -> str:
    """Return the nearest folder that has a build file, or that Gradle's settings include."""
    root = gradle.root_of(project, folder)
    included = () if root is None else project.kept(gradle.projects_of, project, root).values()
    for above in project.folders_above(folder):
        if above in included or any(project.files.at(join(above, name)) for name in (maven.POM, *gradle.BUILDS)):
            return above
    return root or project.files.top_of(f"{folder}/")[:-1]


def _class_path(project: ProjectModel, module: str, for_tests: bool) -> dict[str, int]:
    """Number the modules that a module can see. It comes first, and each dependency before those that it hands on."""
    order = {module: 0}
    waiting = [each for each in _dependencies(project, module) if for_tests or not each.only_for_tests][::-1]
    direct = {each.folder for each in waiting}
    is_maven = project.files.at(join(module, maven.POM)) is not None
    while waiting:
        folder = waiting.pop().folder
        if folder not in order:
            order[folder] = len(order)
            listed = reversed(project.kept(_dependencies, project, folder))
            further = [each for each in listed if each.is_handed_on and each.folder not in direct]
            # Maven lists them depth first, and Gradle level by level.
            waiting = waiting + further if is_maven else further + waiting
    return order


def _dependencies(project: ProjectModel, module: str) -> list[Dependency]:
    pom = project.files.at(join(module, maven.POM))
    return maven.dependencies_of(project, pom) if pom else gradle.dependencies_of(project, module)
