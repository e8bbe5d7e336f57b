"""Follows a model through managers and querysets.

Each of those is an `Instance` of a class in the repository, or else a `Foreign`. Its first type argument is a value of
its model. A manager's second is the queryset that `from_queryset` or `as_manager` gave it.
"""

from msgspec.structs import replace

from satori.extract.expressions import TUPLE, Member
from satori.extract.uses import CALLEE, CLASS, VALUE, Use
from satori.graph.files import Definition, Site
from satori.graph.resolving import calls, members, overloads
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.values import (
    EXTERNAL,
    GUESSED,
    NOT_KNOWN,
    Foreign,
    Function,
    Generic,
    Instance,
    Type,
    Value,
    Values,
    is_known,
    substitute,
    union,
)
from satori.languages.python.django.classes import Kind, djangos_class, is_djangos, kind_of, kind_of_name

Rows = Instance | Foreign  # A manager or a queryset.

MODEL = "<model>"  # The name of the type parameter that stands for the model within a manager or a queryset.
_PLAIN = {Kind.MANAGER: "Manager", Kind.QUERYSET: "QuerySet"}


def _with_async(names: str) -> frozenset[str]:
    return frozenset(prefix + name for name in names.split() for prefix in ("", "a"))


_CHAINED = frozenset(("all", "filter", "exclude", "annotate", "alias", "order_by", "reverse", "distinct", "none",
                      "union", "intersection", "difference", "select_related", "prefetch_related", "extra", "defer",
                      "only", "using", "select_for_update", "complex_filter", "fetch_mode", "get_queryset", "_chain",
                      "_clone"))  # fmt: skip
_WITHOUT_MODELS = frozenset(("values", "values_list", "dates", "datetimes"))
_ONE = _with_async("get first last create earliest latest")
_PAIR = _with_async("get_or_create update_or_create")
_MANY = _with_async("bulk_create iterator in_bulk")
_PLAIN_RESULTS = _with_async("count exists contains aggregate update bulk_update delete explain")
_METHODS = _CHAINED | _WITHOUT_MODELS | _ONE | _PAIR | _MANY | {"db_manager", "raw", "as_manager", "from_queryset"}
_SHORTCUTS = _with_async("get_object_or_404 get_list_or_404")
FUNCTIONS = _METHODS | _SHORTCUTS  # Those whose results are known here.
_ROWS = Foreign("rows")  # The owner of a library's method whose only type argument is its receiver.


def kind(engine: Engine, value: Value) -> Kind | None:
    """Tell whether a value is a manager or a queryset, or the class of one."""
    if isinstance(value, Foreign):
        return kind_of_name(value.name)
    found = kind_of(engine, value.of) if isinstance(value, Instance | Type) else None
    return None if found is Kind.MODEL else found


def plain(engine: Engine, wanted: Kind, *arguments: Values) -> Rows:
    """Return a manager or a queryset of Django's own class."""
    own = engine.kept(djangos_class, engine, _PLAIN[wanted])
    return Instance(own, arguments, exact=True) if own else Foreign(_PLAIN[wanted], arguments)


def of_model(rows: Rows, model: Values) -> Rows:
    return replace(rows, arguments=(model, *rows.arguments[1:]))


def model_of(engine: Engine, rows: Rows) -> Values:
    """Return a value of the model. Within the class of a manager or a queryset, a type parameter may stand for it."""
    found = _argument(engine, rows, 0)
    return found or ((Generic(rows.of, MODEL),) if isinstance(rows, Instance) else NOT_KNOWN)


def _argument(engine: Engine, rows: Rows, position: int) -> Values:
    """Return a type argument of a value, or else that which one of its bases is given."""
    for each in (rows, *members.ancestors(engine, rows.of)) if isinstance(rows, Instance) else (rows,):
        for values in each.arguments[position : position + 1] if isinstance(each, Instance | Type | Foreign) else ():
            if any(type(value) is not Generic or value.name == MODEL for value in values) and is_known(values):
                return values
    return ()


def only_model(engine: Engine, of: Definition) -> Values:
    """Return a value of the model that uses a class of manager or queryset, if just one does."""
    name = of.scope.name
    sites = [*engine.files.sites_named(name, Use.CALL, Use.PASS), *engine.files.sites_named("as_manager", Use.CALL)]
    sites += engine.files.sites_named("from_queryset", Use.CALL)
    models = set()
    for site in sites:
        if site.where.scope.kind != CLASS or site.source.language != of.source.language:
            continue
        named = site.expression
        if type(named) is Member and named.name in ("as_manager", "from_queryset"):
            named = named.owner
        if (named.name if type(named) is Member else named) != name:
            continue
        if Type(of) in engine.evaluate(named, site.where, site.at, VALUE) and kind_of(engine, site.where) is Kind.MODEL:
            models.add(site.where)
    return (GUESSED, Instance(models.pop())) if len(models) == 1 else NOT_KNOWN


def settled(engine: Engine, values: Values) -> Values:
    """Replace the type parameter for a model with the only model that it can be."""
    parts = ((each.of, each) if isinstance(each, Generic) and each.name == MODEL else (None, each) for each in values)
    return union(engine.once(only_model, engine, of) if of else (each,) for of, each in parts)


def missing_member(engine: Engine, rows: Rows, name: str, space: int) -> Values | None:
    """Return a member that the repository's classes of a manager or a queryset lack, or None if it is not known."""
    if name == "model":
        models = settled(engine, model_of(engine, rows))
        return tuple(Type(each.of) if isinstance(each, Instance) else each for each in models)
    if kind(engine, rows) is Kind.MANAGER and not name.startswith("_"):
        queryset = _given_queryset(engine, rows)
        if isinstance(queryset, Instance) and (found := members.find_member(engine, queryset, name, space)):
            # Django's own methods start from the manager's `get_queryset`, so they need the manager.
            return GUESSED, *(_sent_to(each, rows) for each in found)
    return library_method(rows, name)


def _sent_to(method: Value, manager: Rows) -> Value:
    return Function(method.of, manager) if isinstance(method, Function) and is_djangos(method.of) else method


def library_method(receiver: Value, name: str) -> Values | None:
    return (Foreign(name, ((receiver,),), _ROWS),) if name in _METHODS else None


def _given_queryset(engine: Engine, manager: Rows) -> Rows:
    """Return the queryset that Django's `get_queryset` makes for a manager."""
    model = model_of(engine, manager)
    given = [each for each in _argument(engine, manager, 1) if isinstance(each, Instance)]
    return of_model(given[0], model) if given else plain(engine, Kind.QUERYSET, model)


def _queryset(engine: Engine, rows: Rows) -> Rows:
    """Return the queryset that a chain of calls starts from. A manager's own `get_queryset` may make another."""
    if kind(engine, rows) is not Kind.MANAGER:
        return rows
    own = engine.once(_own_queryset, engine, rows.of) if isinstance(rows, Instance) else ()
    return of_model(own[0], model_of(engine, rows)) if len(own) == 1 else _given_queryset(engine, rows)


def _own_queryset(engine: Engine, manager: Definition) -> tuple[Instance, ...]:
    methods = members.find_member(engine, Instance(manager), "get_queryset", CALLEE) or ()
    own = tuple(method for method in methods if isinstance(method, Function) and not is_djangos(method.of))
    made = (each for each in calls.returned_by_any(engine, own) if isinstance(each, Instance))
    return tuple(
        {each.of: each for each in made if kind(engine, each) is Kind.QUERYSET and not is_djangos(each.of)}.values()
    )


def foreign_result(engine: Engine, callee: Foreign, site: Site) -> Values | None:
    """Return what a function from outside the repository gives, or None if it is none of Django's."""
    if callee.owner is _ROWS:
        return union(result(engine, each, callee.name, site) or EXTERNAL for each in callee.arguments[0])
    if callee.name in _PLAIN_RESULTS and callee.owner and kind(engine, callee.owner):
        return EXTERNAL
    if callee.name in _SHORTCUTS:
        return result(engine, None, callee.name, site)
    if callee.name.endswith("Manager") and (site.where.scope.kind == CLASS or callee.arguments):
        return (Foreign("Manager", callee.arguments),)
    return None


def result(engine: Engine, receiver: Value | None, name: str, site: Site) -> Values | None:
    """Return what one of Django's `FUNCTIONS` gives, or None if it is not called as expected."""
    if name in _SHORTCUTS:
        models = union(_model_in(engine, each) for each in overloads.argument(engine, site, 0))
        return GUESSED, *((Foreign("list", (models,)),) if "list" in name else models)
    if name == "from_queryset" and isinstance(receiver, Type | Foreign):
        given = overloads.argument(engine, site, 0)
        made = tuple(Instance(each.of, exact=True) for each in given if isinstance(each, Type))
        return (replace(receiver, arguments=((), made)),)
    if name == "as_manager" and isinstance(receiver, Type | Foreign):
        made = (Instance(receiver.of, exact=True),) if isinstance(receiver, Type) else ()
        return (plain(engine, Kind.MANAGER, (), made),)
    if not isinstance(receiver, Instance | Foreign) or not kind(engine, receiver):
        return None
    return GUESSED, *_method_result(engine, receiver, name)


def _method_result(engine: Engine, rows: Rows, name: str) -> Values:
    if name == "db_manager":
        return (rows,)
    if name == "get_queryset":  # It is Django's, so an override has been passed over.
        return (_given_queryset(engine, rows),)
    if name in _CHAINED:
        return (_queryset(engine, rows),)
    if name in _WITHOUT_MODELS:
        queryset = of_model(_queryset(engine, rows), EXTERNAL)
        return (replace(queryset, is_self=False) if isinstance(queryset, Instance) else queryset,)
    model = model_of(engine, rows)
    if name in _ONE:
        return model
    if name in _PAIR:
        return (Foreign(TUPLE, (model, EXTERNAL)),)
    return (Foreign("dict", (EXTERNAL, model)) if name.endswith("in_bulk") else Foreign("list", (model,)),)


def _model_in(engine: Engine, value: Value) -> Values:
    """Return a value of a model, given the model itself, a manager or a queryset."""
    if isinstance(value, Instance | Foreign) and kind(engine, value):
        return model_of(engine, value)
    return row_of(value) if isinstance(value, Type) else (value,) if value is GUESSED else NOT_KNOWN


def row_of(model: Type | Instance) -> Values:
    """Return what a model's manager loads, which is never of a subclass."""
    return (Instance(model.of, is_self=model.is_self, exact=not model.is_self),)


def filled_in(engine: Engine, method: Function, results: Values) -> Values:
    """Put the receiver's model into what a method of a manager or a queryset gives."""
    rows, holder = method.receiver, method.of.parent
    if holder is None or not isinstance(rows, Instance) or not kind(engine, rows):
        return results
    return substitute(results, {Generic(holder, MODEL): model_of(engine, rows)})
