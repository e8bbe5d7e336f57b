"""Follows what Laravel does by magic: facades, Eloquent's queries, scopes, relations and factories, and jobs."""

import re
from collections.abc import Iterator

from satori.extract.expressions import Import, Member, last_name
from satori.extract.uses import CALLEE, CLASS, TYPE, VALUE
from satori.graph.edges import Confidence
from satori.graph.files import Definition, Site, Vertex
from satori.graph.resolving import calls, members, overloads, targets
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.members import Owner
from satori.graph.resolving.targets import Target
from satori.graph.resolving.values import GUESSED, NOT_KNOWN, Foreign, Function, Instance, Type, Value, Values, union
from satori.languages.php import hierarchy, inference
from satori.languages.php.evaluation import instance_named
from satori.languages.php.library import COLLECTION, returning
from satori.languages.php.project import qualified_name
from satori.languages.php.terms import FACADE_ACCESSOR, QUERY_SCOPE

_ELOQUENT = "Illuminate\\Database\\Eloquent\\"
_BUILDER = _ELOQUENT + "Builder"
_RELATIONS = _ELOQUENT + "Relations\\"
_FACTORY = _ELOQUENT + "Factories\\Factory"
_MODELS = frozenset((_ELOQUENT + "Model", _RELATIONS + "Pivot", _RELATIONS + "MorphPivot"))
_MODELS |= {"Illuminate\\Foundation\\Auth\\User"}

_TO_ONE = ("hasOne", "belongsTo", "morphOne", "hasOneThrough")
_TO_MANY = ("hasMany", "belongsToMany", "morphMany", "hasManyThrough", "morphToMany", "morphedByMany")
_GIVES_MODEL = re.compile(
    r"find(?:OrFail|OrNew|Or)?|first(?:Or\w*|Where)?|sole|make|(?:force|updateOr)?[cC]reate(?:Quietly|OrFirst|One)?"
    r"|fresh|refresh|replicate|load\w*|fill|forceFill|newInstance|getModel"
)
_GIVES_MODELS = re.compile(r"get|all|findMany|\w*[pP]aginate|cursor|lazy\w*|hydrate|createMany")
_GIVES_QUERY = re.compile(
    r"(?:or)?(?:[wW]here|[hH]as|[dD]oesntHave|[hH]aving)\w*|with\w*|(?:re)?order\w*|\w*[jJ]oin\w*|(?:add)?[sS]elect\w*"
    r"|(?:new)?[qQ]uery\w*|latest\w*|oldest\w*|limit|take|skip|offset|groupBy\w*|distinct|when|unless|tap|on|using|as"
    r"|inRandomOrder|onlyTrashed|lockForUpdate|sharedLock|ofMany"
)
_DISPATCHES = (
    "dispatch", "dispatchSync", "dispatchNow", "dispatchIf", "dispatchUnless", "dispatchAfterResponse", "dispatch_sync",
)  # fmt: skip
_HANDLERS = ("handle", "__invoke")


def forwarded(engine: Engine, owner: Owner, name: str, space: int) -> Values:
    """Return a member that a facade, a model or a factory answers to without declaring it, or nothing."""
    above = hierarchy.ancestor_names(engine, owner.of)
    if not _MODELS.isdisjoint(above):
        model = Instance(owner.of, is_self=getattr(owner, "is_self", False))
        return _model_method(engine, model, name) if space == CALLEE else _related(engine, model, name)
    if space != CALLEE:
        return ()
    if _FACTORY in above and isinstance(owner, Instance) and owner.arguments:
        return returning(_factory_result(owner, name))
    if query := _as_query(engine, owner):
        return query_method(engine, query, name)
    accessors = hierarchy.member_of(engine, owner.of, FACADE_ACCESSOR, CALLEE)
    named = union(inference.returned_in(engine, each.of) for each in accessors if isinstance(each, Function))
    roots = (each for each in instance_named(named) if isinstance(each, Instance))
    found = union(engine.policy.find_member(root, name, CALLEE) or () for root in roots)
    return found and calls.guessed(found)


def _model_method(engine: Engine, model: Instance, name: str) -> Values:
    if name == "factory":
        named = Member(Import("\\Database\\Factories"), f"{model.of.scope.name}Factory")
        own = [each for each in engine.evaluate(named, model.of, 0, TYPE) if isinstance(each, Type)]
        made = ((Instance(model.of),),)
        return returning((GUESSED, Instance(own[0].of, made) if own else Foreign(_FACTORY, made)))
    query = Foreign(_BUILDER, ((model,),))
    if name in _TO_ONE or name in _TO_MANY:
        return (Foreign(name, (), query),)
    return query_method(engine, query, name)


def _related(engine: Engine, model: Instance, name: str) -> Values:
    """Return what a relation gives when it is read as a property."""
    found: list[Values] = []
    for relation in calls.returned_by_any(engine, members.find_member(engine, model, name, CALLEE) or ()):
        if isinstance(relation, Foreign) and relation.name.startswith(_RELATIONS) and relation.arguments:
            related = relation.arguments[0]
            found += (GUESSED,), (Foreign(COLLECTION, (related,)),) if "Many" in relation.name else related
    return union(found)


def _factory_result(factory: Instance | Foreign, name: str) -> Values:
    return calls.guessed(factory.arguments[0]) if _GIVES_MODEL.fullmatch(name) else (factory,)


def _as_query(engine: Engine, builder: Value | None) -> Foreign | None:
    """Return the query that a builder of the repository is, if its model is known."""
    if not isinstance(builder, Instance) or not builder.arguments:
        return None
    is_builder = _BUILDER in (qualified_name(builder.of), *hierarchy.ancestor_names(engine, builder.of))
    return Foreign(_BUILDER, builder.arguments[:1]) if is_builder else None


def is_query(value: Value | None) -> bool:
    """Tell whether it is a builder or a relation whose model is known."""
    return isinstance(value, Foreign) and bool(value.arguments) and value.name.startswith((_BUILDER, _RELATIONS))


def query_method(engine: Engine, query: Foreign, name: str) -> Values:
    """Return a scope of the query's model, a method of the model's own builder, or one of Eloquent's."""
    found: list[Values] = []
    for model in query.arguments[0]:
        if isinstance(model, Instance):
            scopes = members.find_member(engine, model, "scope" + name[:1].upper() + name[1:], CALLEE)
            marked = (each for each in members.find_member(engine, model, name, CALLEE) or () if is_scope(each))
            makers = members.find_member(engine, model, "newEloquentBuilder", CALLEE) or ()
            made = calls.returned_by_any(engine, makers)
            builders = (Instance(each.of, ((model,),)) for each in made if isinstance(each, Instance))
            own = union(members.find_member(engine, each, name, CALLEE) or () for each in builders)
            found.append(scopes or tuple(marked) or own)
    if not any(found):
        return (Foreign(name, (), query),)
    return union((*found, (GUESSED,) if GUESSED in query.arguments[0] else ()))


def is_scope(callee: Value) -> bool:
    return isinstance(callee, Function) and bool(callee.of.scope.flags & QUERY_SCOPE)


def result(engine: Engine, callee: Value, site: Site) -> Values:
    """Return the result of a scope or of a method of a query or a factory, and nothing for any other callee."""
    if isinstance(callee, Function):
        name, model = callee.of.scope.name, callee.receiver
        is_by_magic = name.startswith("scope") and not last_name(site.expression).startswith("scope")
        if (is_by_magic or is_scope(callee)) and isinstance(model, Instance | Type):
            return (Foreign(_BUILDER, ((Instance(model.of, is_self=model.is_self),),)),)
        return _builder_result(engine, callee)
    if not isinstance(callee, Foreign) or callee.owner is None or not callee.owner.arguments:
        return ()
    name, query = callee.name, callee.owner
    if query.name == _FACTORY:
        return _factory_result(query, name)
    if not is_query(query):
        return ()
    if name in _TO_ONE or name in _TO_MANY:
        related = instance_named(overloads.argument(engine, site, 0))
        return (Foreign(_RELATIONS + name[0].upper() + name[1:], (related,)),)
    if _GIVES_MODEL.fullmatch(name):
        return query.arguments[0]
    if _GIVES_MODELS.fullmatch(name):
        return (Foreign(COLLECTION, query.arguments[:1]),)
    return (query,) if _GIVES_QUERY.fullmatch(name) else NOT_KNOWN


def _builder_result(engine: Engine, method: Function) -> Values:
    """Keep the model of one of the repository's builders through a method that does not declare it."""
    builder = method.receiver
    if not isinstance(builder, Instance) or not _as_query(engine, builder):
        return ()
    if _GIVES_MODEL.fullmatch(method.of.scope.name):
        return builder.arguments[0]
    return (builder,) if calls.returned(engine, method) == (Instance(builder.of),) else ()


def callback_parameter(query: Foreign, name: str) -> Values:
    """Return what a query's method passes first to a closure."""
    if name in ("when", "unless", "where", "orWhere", "whereNot", "tap"):
        return (query,)
    if name in ("chunk", "chunkById"):
        return (Foreign(COLLECTION, query.arguments[:1]),)
    return query.arguments[0] if name in ("each", "eachById") else NOT_KNOWN


def scope_query(engine: Engine, method: Definition) -> Values:
    """Return the query that a scope is given, and nothing for any other function."""
    holder = method.parent
    if not (method.scope.name.startswith("scope") or method.scope.flags & QUERY_SCOPE) or holder is None:
        return ()
    is_model = holder.scope.kind == CLASS and not _MODELS.isdisjoint(hierarchy.ancestor_names(engine, holder))
    return (Foreign(_BUILDER, ((Instance(holder, is_self=True),),)),) if is_model else ()


def dispatched(engine: Engine, site: Site) -> list[Target]:
    """Return the handler of the job in `Job::dispatch()`, which also makes the job, or in `dispatch(new Job)`."""
    callee = site.expression
    if last_name(callee) not in _DISPATCHES:
        return []
    owners = engine.evaluate(callee.owner, site.where, site.at, VALUE) if type(callee) is Member else ()
    made = [each for each in owners if isinstance(each, Type) and _is_dispatchable(engine, each.of)]
    found = [target for each in made for target in targets.constructed(engine, each)]
    for job in made or overloads.argument(engine, site, 0):
        if isinstance(job, Type | Instance):
            handlers = (members.find_member(engine, job, name, CALLEE) for name in _HANDLERS)
            found += [each for value in next(filter(None, handlers), ()) for each in engine.policy.targets(value, site)]
    return targets.at_most(found, Confidence.LIKELY)


def _is_dispatchable(engine: Engine, of: Definition) -> bool:
    above = hierarchy.ancestor_names(engine, of)
    return any(name.startswith("Illuminate\\") and name.endswith(("\\Dispatchable", "\\Queueable")) for name in above)


def magic_names(engine: Engine, symbol: Vertex) -> Iterator[str]:
    """Yield the names under which Laravel calls a scope, a job or a job's handler."""
    name, own = symbol.name, symbol.definition
    if symbol.kind == "method" and name.startswith("scope") and len(name) > len("scope"):
        yield name[5].lower() + name[6:]
    elif name in _HANDLERS or (symbol.kind == "class" and own and _is_dispatchable(engine, own)):
        yield from _DISPATCHES
