"""The `package` argument: whose dependencies a request means, and which of them answers."""

import os
from collections.abc import Sequence

from msgspec.structs import replace

from satori.api.access import has_index, locate
from satori.api.actor import AGENT, Actor
from satori.api.replies import Header, Package, Place
from satori.core.errors import Denied, Invalid, NotIndexed
from satori.core.wording import count, first_few
from satori.index.roots import home
from satori.launcher.variables import is_package_variable
from satori.packages import finding
from satori.packages.flaws import unread_manifests
from satori.packages.listing import COPY, TEST, Listing, listing_of
from satori.packages.patches import patch_file
from satori.packages.projects import MANIFESTS, folders_from
from satori.packages.records import Dependency, Editable, Found, Installed, Project, Unavailable
from satori.packages.withheld import rule_against
from satori.source.filetypes import categories
from satori.store.snapshot import Snapshot


def project_of(actor: Actor, place: Place, snapshot: Snapshot | None = None) -> Project:
    """Describe the project of a place that the actor may read. It does not wait for the index.

    The project's `snapshot`, if this call has one, saves looking for manifests on disk.
    """
    if place.package:
        place = locate(actor, place.package.path or ".")
    start = os.path.join(place.root, place.within) if place.within else place.root
    if not os.path.isdir(start):
        start = os.path.dirname(start)
    variables = {name: value for name, value in actor.settings.variables.items() if is_package_variable(name)}
    return Project(place.root, folders_from(place.root, start, snapshot), variables, home())


def dependencies_of(actor: Actor, place: Place, header: Header) -> list[Dependency]:
    project = project_of(actor, place)
    if unread := unread_manifests(project):
        header.warn("MANIFEST_UNREADABLE", unread)
    return finding.dependencies(project)


def locate_package(actor: Actor, path: str, repos: Sequence[str], written: str) -> Header:
    """Start the header of a request that has `package`. Its place is that package."""
    project = locate(actor, path)
    with Header(project) as header:
        if repos:
            raise Invalid("`package` and `repos` exclude each other. For another project's package, give its `path`.")
        enter_package(actor, header, path, finding.named(project_of(actor, project), written), written)
    return header


def enter_package(actor: Actor, header: Header, path: str, found: Found, written: str) -> Place:
    """Put a package in place of the header's project. `path` is the request's, and `written` leads to the package."""
    project = header.place
    assert project
    if isinstance(found, Editable):
        place = _linked_place(actor, project, found)
        remark = f"It is linked to its source in {found.folder}, and files are named from {place.root}."
    else:
        if rule := rule_against(project.root, found):
            raise Denied(f"{found.dependency.name} is withheld by {rule.rule}. Only the user can lift that.")
        listing = listing_of(found)
        _require_source(found.dependency, listing)
        place = replace(project, within="", installed=listing)
        remark = " ".join(filter(None, (found.remark, _patches(project, found, listing), _what_is_absent(listing))))
    own_path = "" if path == "." and project.is_default else os.path.join(project.root, project.within).rstrip("/")
    dependency = found.dependency
    package = Package(dependency.name, dependency.version, dependency.ecosystem, remark, written, own_path)
    header.place = replace(place, package=package)
    return header.place


def _linked_place(actor: Actor, project: Place, link: Editable) -> Place:
    """The repository chose this folder. So it opens only as it would to an agent, and nothing new is indexed for it."""
    place = locate(replace(actor, role=AGENT), link.folder)
    if place.root != project.root and not has_index(actor, place):
        call = place.indexing_call()
        raise NotIndexed(
            f"{link.dependency.name} is no installed copy, but a link to {link.folder}, which is not indexed. "
            f"If that folder is the source that you want, index it with {call}",
            call,
        )
    return place


def _require_source(dependency: Dependency, listing: Listing) -> None:
    """A README and a manifest are no source. Data and style sheets are."""
    others = (file for file in listing.indexed if categories()[file.language] != "docs")
    if all(os.path.basename(file.path) in MANIFESTS for file in others):
        raise Unavailable(
            f"{dependency.name} {dependency.version} is installed, but has no source: it is compiled, minified or "
            "empty. Clone its repository at that version, and give that folder as `path`."
        )


def _patches(project: Place, package: Installed, listing: Listing) -> str:
    if package.dependency.ecosystem != "npm":
        return ""
    signs = []
    if file := patch_file((os.path.join(project.root, project.within).rstrip("/"), project.root), package.dependency):
        signs.append(f"The project patches it with {os.path.relpath(file, project.root)}.")
    if listing.patched:
        signs.append(f"Probably patched: {first_few(listing.patched)}.")
    return " ".join((*signs, "Its source and other builds may lack the change.")) if signs else ""


def _what_is_absent(listing: Listing) -> str:
    sentences = []
    nouns = {COPY: "duplicate", TEST: "test file"}
    if counts := [count(number, nouns[reason]) for reason in nouns if (number := listing.left_out_counts[reason])]:
        sentences.append(f"Not indexed: {' and '.join(counts)}.")
    if listing.refused_count:
        sentences.append(f"Skipped for a repeated or unsafe name: {count(listing.refused_count, 'file')}.")
    return " ".join(sentences)
