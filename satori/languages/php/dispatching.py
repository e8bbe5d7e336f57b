"""Leads from a job, an event or a message that is dispatched to its handlers, as Laravel and Symfony do."""

from satori.extract.expressions import Member, last_name
from satori.extract.uses import CALLEE, VALUE
from satori.graph.edges import Confidence
from satori.graph.files import Definition, Site, Vertex
from satori.graph.resolving import members, overloads, targets
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.targets import Target
from satori.graph.resolving.values import Function, Instance, Type, Values
from satori.languages.php import hierarchy

_DISPATCHES = (
    "dispatch", "dispatchSync", "dispatchNow", "dispatchIf", "dispatchUnless", "dispatchAfterResponse", "dispatch_sync",
    "event",
)  # fmt: skip
_HANDLERS = ("handle", "__invoke")


def dispatched(engine: Engine, site: Site) -> list[Target]:
    """Return the handlers of `Job::dispatch()`, which also makes the job, or of `dispatch(new Job)`."""
    callee = site.expression
    if last_name(callee) not in _DISPATCHES:
        return []
    owners = engine.evaluate(callee.owner, site.where, site.at, VALUE) if type(callee) is Member else ()
    made = [each for each in owners if isinstance(each, Type) and _is_dispatchable(engine, each.of)]
    found = [target for each in made for target in targets.constructed(engine, each)]
    for job in made or overloads.argument(engine, site, 0):
        if isinstance(job, Type | Instance):
            found += [each for handler in _handlers(engine, job) for each in engine.policy.targets(handler, site)]
    return targets.at_most(found, Confidence.LIKELY)


def _handlers(engine: Engine, job: Type | Instance) -> Values:
    """A job handles itself. An event or a message goes to the handlers that declare it as their first parameter."""
    own = (members.find_member(engine, job, name, CALLEE) for name in _HANDLERS)
    return next(filter(None, own), ()) or tuple(engine.kept(_listeners, engine).get(job.of, ()))


def _listeners(engine: Engine) -> dict[Definition, list[Function]]:
    found: dict[Definition, list[Function]] = {}
    for method in (each for name in _HANDLERS for each in hierarchy.methods_named(engine, name)):
        for event in () if method.vertex.is_test else overloads.parameter(engine, Function(method), 0):
            if isinstance(event, Instance):
                found.setdefault(event.of, []).append(Function(method))
    return found


def _is_dispatchable(engine: Engine, of: Definition) -> bool:
    above = hierarchy.ancestor_names(engine, of)
    return any(name.startswith("Illuminate\\") and name.endswith(("\\Dispatchable", "\\Queueable")) for name in above)


def names_of(engine: Engine, symbol: Vertex) -> tuple[str, ...]:
    """Return the names under which a job or a handler is called."""
    own = symbol.definition
    is_job = symbol.kind == "class" and own is not None and _is_dispatchable(engine, own)
    return _DISPATCHES if is_job or symbol.name in _HANDLERS else ()
