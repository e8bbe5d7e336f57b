"""Finds the installed packages that a traceback's frames are in. It indexes none of them."""

from collections import Counter

from satori.api.actor import Actor
from satori.api.lead_records import PackageFrame, PackageFrames
from satori.api.packages import project_of
from satori.api.replies import Place
from satori.core.errors import NextCall
from satori.packages import finding
from satori.packages.records import Installed, Project, Unavailable
from satori.search.exact.files import installed_part, slashed
from satori.search.exact.tracebacks import Frame
from satori.source.filetypes import language_of

MAX_FRAMES = 8
_MAX_OF_ONE_PACKAGE = 3
_MAX_LOOKED_UP = 100
_LINES_AROUND = 10


def frames_in_packages(actor: Actor, places: list[Place], frames: list[Frame]) -> PackageFrames:
    """Each frame is looked for among the packages of each place in turn."""
    projects = {place: project_of(actor, place) for place in places}
    listed: list[PackageFrame] = []
    omitted = len(frames[_MAX_LOOKED_UP:])
    by_package: Counter[object] = Counter()
    for frame in frames[:_MAX_LOOKED_UP]:
        options = [found for place, project in projects.items() if (found := _in_project(place, project, frame))]
        best = max(options, key=lambda each: each.call is not None, default=None) or _absent(frame)
        if best is None:
            continue
        key = best.package or best.problem
        by_package[key] += 1
        if len(listed) < MAX_FRAMES and by_package[key] <= (_MAX_OF_ONE_PACKAGE if best.call else 1):
            listed.append(best)
        else:
            omitted += 1
    return PackageFrames(listed, omitted)


def _in_project(place: Place, project: Project, frame: Frame) -> PackageFrame | None:
    function = _function(frame)
    try:
        held = _by_class(project, frame) if frame.package else finding.holding(project, frame.path)
    except Unavailable as error:
        return PackageFrame(_short_path(frame), frame.line, function, problem=str(error))
    if held is None:
        return None
    installed, file = held
    call = _call(place, finding.spelling(project, installed.dependency), file, frame.line, function)
    return PackageFrame(file, frame.line, function, installed.dependency, call)


def _by_class(project: Project, frame: Frame) -> tuple[Installed, str] | None:
    """A frame on the JVM has its package's name, and its file's."""
    written = f"{frame.package}.{frame.path.rpartition('.')[0]}"
    found = finding.imported(project, written, language_of(frame.path))
    return (found, _short_path(frame)) if isinstance(found, Installed) else None


def _call(place: Place, package: str, file: str, line: int, function: str) -> NextCall:
    """Give the function's name beside the line, since the traceback may be of another version."""
    if function:
        return place.call("read_file", symbol=f"{file}:{line} in {function}", package=package)
    lines = {"startLine": max(1, line - _LINES_AROUND), "endLine": line + _LINES_AROUND}
    return place.call("read_file", file=file, **lines, package=package)


def _absent(frame: Frame) -> PackageFrame | None:
    """A runtime's own frames are passed over, as they mostly have no source to install."""
    written = slashed(frame.path)
    if not any(folder in written for folder in ("-packages/", "/node_modules/", "/pkg/mod/", "/registry/src/")):
        return None

    problem = "No package that is installed for this project has that file. Install it, at the traceback's version."
    return PackageFrame(_short_path(frame), frame.line, _function(frame), problem=problem)


def _function(frame: Frame) -> str:
    return frame.names[0] if frame.names and not frame.is_anonymous else ""


def _short_path(frame: Frame) -> str:
    if frame.package:
        return f"{frame.package.replace('.', '/')}/{frame.path}"
    return installed_part(slashed(frame.path))[1:] or frame.path
