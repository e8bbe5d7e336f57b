"""Finds what a module exports, in either module system, and the names that all scripts share."""

from collections.abc import Iterator
from itertools import chain

from satori.extract.uses import CALLEE, FUNCTION, TYPE, VALUE
from satori.graph.file_index import FileIndex
from satori.graph.files import Definition, ParsedFile, Vertex
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.names import ANYWHERE, bound
from satori.graph.resolving.values import (
    GUESSED,
    NOT_KNOWN,
    Foreign,
    Function,
    Instance,
    Mark,
    Module,
    Values,
    union,
    vertex_of,
)
from satori.languages.javascript.terms import DEFAULT, OWN, SEALED, STATIC, WHOLE

# No script's own function of one of these names is taken for the global.
_BUILT_IN = frozenset((
    "Array", "ArrayBuffer", "BigInt", "Boolean", "Buffer", "Date", "Error", "EventTarget", "Function", "HTMLElement",
    "Iterable", "Iterator", "JSON", "Map", "Math", "Number", "Object", "Promise", "Proxy", "Record", "Reflect",
    "RegExp", "Set", "String", "Symbol", "TypeError", "URL", "Uint8Array", "WeakMap", "WeakSet", "boolean",
    "clearInterval", "clearTimeout", "console", "describe", "document", "expect", "fetch", "it", "number",
    "parseFloat", "parseInt", "process", "require", "setInterval", "setTimeout", "string", "test", "window",
))  # fmt: skip
_MAX_SCRIPTS = 50


def exported(engine: Engine, module: Definition, name: str, space: int) -> Values:
    """Return what a module exports under a name. Call it through `engine.once`."""
    if name == "default" and space == CALLEE and _is_component(module):
        return (Module(module),)
    if (own := bound(engine, module, OWN + name, ANYWHERE, space)) is not None:
        return own
    if whole := bound(engine, module, WHOLE, ANYWHERE, TYPE if space == TYPE else VALUE):
        found = union(engine.policy.member(value, name, space) for value in whole)
        if name == "default" and all(isinstance(value, Foreign | Mark) for value in found):
            return as_whole(engine, (Module(module),), space)
        return found
    if name == "default":
        return (Module(module),)
    if module.parent is not None and (declared := bound(engine, module, name, module.scope.end - 1, space)):
        return declared  # A declared namespace exports all that it has.
    outside: Values = ()
    for value in _passed_on(engine, module):
        found = engine.policy.member(value, name, space)
        if isinstance(value, Foreign) or any(isinstance(each, Foreign) and each.owner for each in found):
            outside = found
        elif found and found != NOT_KNOWN:
            return found
    return outside


def _passed_on(engine: Engine, module: Definition) -> Values:
    """Return the modules that a module names in `export *`."""
    at = module.scope.end - 1
    return tuple(value for base in module.scope.bases for value in engine.evaluate(base, module, at, VALUE))


def as_whole(engine: Engine, values: Values, space: int) -> Values:
    """Replace each module by its `module.exports`, for which it stands when it is called or extended."""
    if Module not in map(type, values):
        return values
    return union(engine.once(_whole, engine, each.of, space) if type(each) is Module else (each,) for each in values)


def _whole(engine: Engine, module: Definition, space: int) -> Values:
    if space == CALLEE and _is_component(module):
        return (Module(module),)
    return as_whole(engine, bound(engine, module, WHOLE, ANYWHERE, space) or (), space)


def _is_component(module: Definition) -> bool:
    return module.parent is None and module.source.spec.is_component


def listed(engine: Engine, source: ParsedFile) -> Iterator[tuple[str, Vertex]]:
    """Yield each name that a file exports, with the symbol or the other file that it stands for."""
    for name in dict.fromkeys(_exported_names(engine, source.module)):
        found = (engine.policy.module_member(source.module, name, space) for space in (CALLEE, TYPE))
        for vertex in map(vertex_of, chain.from_iterable(found)):
            if vertex and vertex != Vertex(source):
                yield name, vertex
                break


def _exported_names(engine: Engine, module: Definition) -> Iterator[str]:
    holders = [module]
    seen = {module}
    for holder in holders:
        whole = bound(engine, holder, WHOLE, ANYWHERE, VALUE) or ()
        prefix = STATIC if holder.scope.kind == FUNCTION else OWN
        keys = (DEFAULT if key == WHOLE else key for key in holder.scope.names if key.startswith(prefix))
        yield from (key[1:] for key in keys if key != DEFAULT or holder is module)
        for value in (*whole, *_passed_on(engine, holder)):
            if isinstance(value, Module | Instance | Function) and value.of not in seen:
                seen.add(value.of)
                holders.append(value.of)


def global_name(engine: Engine, name: str, source: ParsedFile, space: int) -> Values:
    """Return what a name means that a file does not bind. It may be that of a script, which is no module."""
    if name == "exports":
        return (Module(source.module),)
    if name in _BUILT_IN:
        return (Foreign(name),)
    scripts = engine.kept(_scripts_with, engine.kept(engine.files.at_home), name)
    if len(scripts) > 1:
        scripts = [script for script in scripts if script.folder == source.folder]
    is_in_sight = len(scripts) == 1 and scripts[0] is not source and scripts[0].role <= source.role
    if is_in_sight and (found := bound(engine, scripts[0].module, name, ANYWHERE, space)):
        return GUESSED, *found
    # A comment may name any type, in sight or not.
    return NOT_KNOWN if space == TYPE and source.language == "javascript" else (Foreign(name),)


def _scripts_with(files: FileIndex, name: str) -> list[ParsedFile]:
    sources = dict.fromkeys(vertex.source for vertex in files.symbols_named(name)[:_MAX_SCRIPTS])
    modules = (source.module for source in sources if source.language in ("javascript", "typescript"))
    return [module.source for module in modules if not module.scope.flags & SEALED and name in module.scope.names]
