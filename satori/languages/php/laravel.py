"""Follows what Laravel does by magic: facades, Eloquent's queries, scopes, relations, accessors and factories."""

import re

from satori.extract.expressions import Import, Member, last_name
from satori.extract.uses import CALLEE, CLASS, TYPE
from satori.graph.files import Definition, Site, Vertex
from satori.graph.resolving import calls, members, overloads
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.members import Owner
from satori.graph.resolving.values import (
    GUESSED,
    NOT_KNOWN,
    Foreign,
    Function,
    Instance,
    Slot,
    Type,
    Value,
    Values,
    union,
)
from satori.languages.php import hierarchy, inference
from satori.languages.php.evaluation import instance_named
from satori.languages.php.library import COLLECTION, returning
from satori.languages.php.project import qualified_name
from satori.languages.php.terms import FACADE_ACCESSOR, QUERY_SCOPE, TRAIT

_ELOQUENT = "Illuminate\\Database\\Eloquent\\"
_BUILDER = _ELOQUENT + "Builder"
_BUILDER_CONTRACT = "Illuminate\\Contracts\\Database\\Eloquent\\Builder"
_ATTRIBUTE = _ELOQUENT + "Casts\\Attribute"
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
_SCOPE = re.compile(r"scope([A-Z]\w*)")
_ACCESSOR = re.compile(r"[gs]et(\w+)Attribute")


def forwarded(engine: Engine, owner: Owner, name: str, space: int) -> Values:
    """Return a member that a facade, a model or a factory answers to without declaring it, or nothing."""
    above = hierarchy.ancestor_names(engine, owner.of)
    if not _MODELS.isdisjoint(above):
        model = Instance(owner.of, is_self=getattr(owner, "is_self", False))
        return _model_method(engine, model, name) if space == CALLEE else _model_property(engine, model, name)
    if space != CALLEE:
        return ()
    if _FACTORY in above and isinstance(owner, Instance) and owner.arguments:
        return returning(_factory_result(owner, name))
    if query := _as_query(engine, owner):
        return query_method(engine, query, name)
    if scopes := members.find_member(engine, owner, _scope_name(name), CALLEE):
        return calls.guessed(scopes)  # Its parent is a package's model.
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


def _model_property(engine: Engine, model: Instance, name: str) -> Values:
    """Return what an accessor or a relation gives when it is read as a property."""
    studly = name.replace("_", "")  # The case of a method's name makes no difference.
    if accessors := members.find_member(engine, model, f"get{studly}Attribute", CALLEE):
        return *calls.guessed(calls.returned_by_any(engine, accessors)), *_slots(engine, accessors)
    methods = members.find_member(engine, model, name, CALLEE) or members.find_member(engine, model, studly, CALLEE)
    found: list[Values] = []
    for made in calls.returned_by_any(engine, methods or ()):
        if not isinstance(made, Foreign) or not made.name.startswith((_RELATIONS, _ATTRIBUTE)):
            continue
        held = NOT_KNOWN
        if is_query(made):
            related = made.arguments[0]
            held = calls.guessed((Foreign(COLLECTION, (related,)),) if "Many" in made.name else related)
        found += held, _slots(engine, methods or ())
    return union(found)


def _slots(engine: Engine, methods: Values) -> Values:
    """Make a property a reference to the methods behind it, where references are sought."""
    return tuple(Slot(each.of.vertex) for each in methods if isinstance(each, Function)) if engine.keeps_slots else ()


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
            scopes = members.find_member(engine, model, _scope_name(name), CALLEE)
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


def names_on_model(engine: Engine, symbol: Vertex) -> list[str]:
    """Return the name under which a scope is called, or an accessor is read."""
    own = symbol.definition if symbol.kind == "method" else None
    if own is None or own.parent is None:
        return []
    if scope := _SCOPE.fullmatch(symbol.name):
        return [scope[1][0].lower() + scope[1][1:]]
    if accessor := _ACCESSOR.fullmatch(symbol.name):
        name = _snake_case(accessor[1])
    elif symbol.facts.signature.endswith("Attribute"):
        name = _snake_case(symbol.name)
    else:
        return []
    holder = own.parent
    is_model = holder.scope.flags & TRAIT or not _MODELS.isdisjoint(hierarchy.ancestor_names(engine, holder))
    return [name] if is_model else []


def _snake_case(name: str) -> str:
    return re.sub(r"\B(?=[A-Z])", "_", name).lower()


def _scope_name(called: str) -> str:
    return "scope" + called[:1].upper() + called[1:]


def scopes_called(engine: Engine, name: str) -> list[Vertex]:
    """Return the scopes, of any model, that a call of this name may mean."""
    methods = engine.kept(hierarchy.methods_named, engine, _scope_name(name))
    return [method.vertex for method in methods if name in names_on_model(engine, method.vertex)]


def may_be_scope(engine: Engine, owner: Foreign, name: str) -> bool:
    """Tell whether a query whose model is not known may find a scope under a name."""
    if not owner.name.startswith((_BUILDER, _RELATIONS, _BUILDER_CONTRACT)):
        return False
    methods = engine.kept(hierarchy.methods_named, engine, name)
    return any(method.scope.flags & QUERY_SCOPE for method in methods) or bool(scopes_called(engine, name))
