"""Tells which files are loaded together. Any file may add to any class, but only for the programs that load it."""

import re

from satori.extract.expressions import Import
from satori.extract.uses import Use
from satori.graph.files import Definition, ParsedFile
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.project import is_within
from satori.graph.resolving.values import (
    GUESSED,
    NOT_KNOWN,
    Function,
    Instance,
    Module,
    Slot,
    Type,
    Value,
    Values,
    substitute,
)
from satori.languages.ruby import ancestry, constants, methods
from satori.languages.ruby.ancestry import Side
from satori.languages.ruby.constants import Path
from satori.languages.ruby.inflections import folded
from satori.languages.ruby.terms import CORE_CLASSES, INSTANCE, IS_MODULE, OBJECT, REFINES, SUPERCLASS, TEST_FILE
from satori.source.filetypes import ROLES, stem_of

_MAX_LOADERS = 200
_TEST, _EXAMPLE = ROLES.index("test"), ROLES.index("example")
# Programs load these folders whole, with no `require` that names a file.
_SHARED_FOLDER = re.compile(r"(?:^|/)(?:lib|src|app|config|initializers|models|helpers|support|core_ext)/")


def is_loaded(engine: Engine, source: ParsedFile, user: ParsedFile) -> bool:
    """Tell whether a file is likely to have been loaded when the code of another runs."""
    return source is user or engine.kept(_is_loaded, engine, source, user)


def _is_loaded(engine: Engine, source: ParsedFile, user: ParsedFile) -> bool:
    if _is_shared_with(engine, source, user):
        return True
    loaders = engine.kept(_loaders, engine, source)
    if user in loaders or any(_is_shared_with(engine, each, user) for each in loaders):
        return True
    # The parts of one script see each other. A library does not count on the scripts that require it.
    return not engine.kept(_is_shared, engine, user) and not loaders.isdisjoint(engine.kept(_loaders, engine, user))


def _is_shared_with(engine: Engine, source: ParsedFile, user: ParsedFile) -> bool:
    if not engine.kept(_is_shared, engine, source):
        return False
    if source.role in (_TEST, _EXAMPLE):
        return user.role == source.role
    project = constants.project_of(engine)
    home = project.home_of(source.folder)
    return is_within(user.path, home) or not project.is_application(home)


def _is_shared(engine: Engine, source: ParsedFile) -> bool:
    """Tell whether a file is a part of a library, an application or the support of tests, and no program itself."""
    if not source.path.endswith(".rb"):
        return False
    if source.role == _TEST:
        return not TEST_FILE.search(source.path)
    is_placed = _SHARED_FOLDER.search(source.local_path) or constants.project_of(engine).is_declared_library(
        source.folder
    )
    return bool(is_placed)


def _loaders(engine: Engine, source: ParsedFile) -> frozenset[ParsedFile]:
    """Return a file and those that require it, at any distance."""
    found = [source]
    for loaded in found:
        if len(found) > _MAX_LOADERS:
            break
        found += [each for each in engine.kept(_requirers, engine, loaded) if each not in found]
    return frozenset(found)


def _requirers(engine: Engine, source: ParsedFile) -> list[ParsedFile]:
    project = constants.project_of(engine)
    sites = engine.files.sites_named(source.path.rpartition("/")[2].partition(".")[0], Use.IMPORT)
    requiring = (
        site.source
        for site in sites
        if site.source.language == "ruby"
        and type(site.expression) is Import
        and Module(source.module) in project.find_module(site.expression.module, site.source)
    )
    return list(dict.fromkeys(requiring))


def is_in_sight(engine: Engine, body: Definition, user: ParsedFile) -> bool:
    """Tell whether a file can count on what a class's body defines.

    Whoever uses a class has loaded the class's own file, and a test may use the classes of other tests.
    """
    source = body.source
    if body.scope.flags & REFINES:
        return source is user or bool(user.sites_named("using", Use.CALL))
    if is_loaded(engine, source, user):
        return True
    if source.role == _TEST and user.role != _TEST:
        return False
    path = constants.path_of(engine, body)
    if not isinstance(path, str):
        return True
    is_own_file = folded(stem_of(source.path)) in map(folded, path.split("::"))
    return path not in CORE_CLASSES and (is_own_file or source.role == _TEST)


def in_sight(engine: Engine, callees: Values, user: ParsedFile) -> Values:
    """Leave out the methods that a file cannot count on. If that is all, take those that they would have hidden."""
    unseen = [each for each in callees if isinstance(each, Function) and not _is_seen(engine, each, user)]
    if not unseen:
        return callees
    sources = {each.of.source for each in unseen}
    aliases = [each for each in callees if isinstance(each, Slot) and each.vertex.source in sources]
    left = tuple(each for each in callees if each not in unseen and each not in aliases)
    return left if any(isinstance(each, Function) for each in left) else (*left, *_behind(engine, unseen[0], user))


def _is_seen(engine: Engine, method: Function, user: ParsedFile) -> bool:
    holder = constants.holder_of(method.of)
    if not is_in_sight(engine, holder, user):
        return False
    if method.of.source is user or not holder.scope.flags & IS_MODULE:
        return True
    module = constants.path_of(engine, holder)
    mixers = _mixers_for(engine, method.receiver, module)
    return not mixers or any(is_in_sight(engine, body, user) for body in mixers)


def _mixers_for(engine: Engine, receiver: Value | None, module: Path) -> list[Definition]:
    """Return the bodies that give a module's methods to a receiver, or else to all objects."""
    sides = [methods.side_of_value(engine, receiver)] if isinstance(receiver, Instance | Type) else []
    for side in (*sides, Side(OBJECT, INSTANCE)):
        for table in engine.once(_mixers, engine, side):
            if module in table:
                return table[module]
    return []


def _mixers(engine: Engine, side: Side) -> tuple[dict[Path, list[Definition]]]:
    """Map each of a side's ancestors to the bodies that mix it in."""
    found: dict[Path, list[Definition]] = {each.path: [] for each in ancestry.chain(engine, side)}
    for path in list(found):
        for link in ancestry.links(engine, path):
            if link.written.how != SUPERCLASS and link.path in found and link.path != side.path:
                found[link.path].append(link.body)
    return (found,)


def _behind(engine: Engine, method: Function, user: ParsedFile) -> Values:
    """Return what a call runs where a method is not loaded."""
    receiver = method.receiver
    if isinstance(receiver, Instance | Type):
        sides = ancestry.chain(engine, methods.side_of_value(engine, receiver))
        own = methods.side_of_method(engine, method.of)
        for side in sides[sides.index(own) + 1 :] if own in sides else ():
            found = substitute(methods.defined_on(engine, side, method.of.scope.name), {}, receiver)
            if seen := [each for each in found if isinstance(each, Function) and _is_seen(engine, each, user)]:
                return GUESSED, *seen
    return NOT_KNOWN
