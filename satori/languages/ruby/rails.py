"""Says what Rails and Sidekiq make of the repository's models, jobs, mailers and helpers."""

from satori.graph.files import Definition
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.library import LibraryCall, Rule, builtin, element_of, external, table
from satori.graph.resolving.values import GUESSED, NOT_KNOWN, Foreign, Function, Instance, Type, Value, Values, union
from satori.languages.ruby import ancestry, library
from satori.languages.ruby.ancestry import Side
from satori.languages.ruby.terms import ARRAY, INSTANCE, IS_MODULE, LENT, OBJECT, RELATION

ENQUEUES = ("perform_later", "perform_now", "perform_async", "perform_in", "perform_at", "perform_inline")

_MODELS = frozenset(("ActiveRecord::Base", "ApplicationRecord", "Mongoid::Document"))
_MAILERS = frozenset(("ActionMailer::Base", "ApplicationMailer", "Devise::Mailer"))
_record = element_of(library.receiver)


def _found(call: LibraryCall) -> Values:
    """Give the record that has an id, or with several ids an array."""
    arguments = call.site.arguments or []
    is_many = len(arguments) > 1 or any(getattr(each, "name", "") == ARRAY for each in arguments)
    return builtin(ARRAY, _record)(call) if is_many else _record(call)


_OF_RELATIONS = table({
    "all where not or and order reorder limit offset joins left_joins left_outer_joins includes preload eager_load"
    " references select group having distinct none unscoped unscope merge readonly lock rewhere reverse_order from"
    " except only extending reload load find_each in_batches strict_loading excluding": library.receiver,
    "find": _found,
    "first last take": library.one_or_some,
    "find_by find_by! first! last! take! sole find_sole_by second third new build create create! first_or_create"
    " first_or_create! first_or_initialize find_or_create_by find_or_create_by! find_or_initialize_by"
    " create_or_find_by create_or_find_by! instantiate": _record,
    "count exists? sum pluck ids minimum maximum update_all delete_all table_name to_sql": external,
})  # fmt: skip


def rule_for(name: str) -> Rule | None:
    """Return the rule for what a method of a relation gives."""
    return _record if name.startswith("find_by_") and name != "find_by_sql" else _OF_RELATIONS.get(name)


def model_of(value: Foreign) -> Values:
    """Return the records of a relation, and nothing for any other value."""
    return union(value.arguments) if value.name == RELATION and value.owner is None else ()


def _inherits(engine: Engine, side: Side, bases: frozenset[str]) -> bool:
    return any(each.path in bases for each in ancestry.chain(engine, Side(side.path, INSTANCE)))


def runs_on_instance(engine: Engine, side: Side, name: str) -> str:
    """Return the instance method that runs when this method is called on a job's or a mailer's class."""
    if name in ENQUEUES:
        return "perform"
    is_mailer = name != "with" and _inherits(engine, side, _MAILERS)
    return name if is_mailer and not library.method_of_any(Foreign(), name) else ""


def library_method(engine: Engine, owner: Instance | Type, side: Side, name: str) -> Values:
    """Return a method that a framework gives a class or its instances, if its result is known."""
    if isinstance(owner, Instance):
        is_reloaded = name in ("reload", "lock!") and _inherits(engine, side, _MODELS)
        return library.method(owner, "itself", OBJECT) if is_reloaded else ()
    record = Instance(owner.of, is_self=owner.is_self)
    if rule_for(name) and (side.kind == LENT or _inherits(engine, side, _MODELS)):
        return library.method(Foreign(RELATION, ((record,),)), name, RELATION)
    if name == "instance" and _inherits(engine, side, frozenset(("Singleton",))):
        return library.method(record, "itself", OBJECT)
    is_configured = name == "with" and _inherits(engine, side, _MAILERS)
    if is_configured or (name == "set" and str(side.path).endswith(("Job", "Worker"))):
        return library.method(owner, "itself", OBJECT)
    return ()


def among_helpers(engine: Engine, of: Definition, name: str) -> Values:
    """Find what a helper calls in another, since every view includes them all."""
    if not _is_helper(of):
        return NOT_KNOWN
    methods = engine.files.definitions_named(name, "ruby")
    found: list[Value] = [Function(each) for each in methods if each.parent and _is_helper(each.parent)]
    return (GUESSED, *found) if len(found) == 1 else NOT_KNOWN


def _is_helper(body: Definition) -> bool:
    return bool(body.scope.flags & IS_MODULE) and "app/helpers/" in body.source.local_path
