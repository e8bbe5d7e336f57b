"""Treats the queueing of a Celery task as a call of it: `task.delay(…)` and its like, and `send_task("name")`."""

from satori.extract.expressions import Import, Member
from satori.extract.uses import Use
from satori.graph.files import Definition
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.values import EXTERNAL, GUESSED, NOT_KNOWN, Foreign, Function, Values
from satori.languages.python.terms import OWN_BASE, TASK, TASK_KEY, TaskNamed

# The last two are those of Django's own tasks.
QUEUEING = ("delay", "apply_async", "delay_on_commit", "apply_async_on_commit", "apply", "run", "s", "si", "signature",
            "subtask", "map", "starmap", "chunks", "enqueue", "aenqueue")  # fmt: skip
QUEUE = Foreign("queue")  # The receiver of a task that is being queued. The call does not give the task's result.


def member(task: Function, name: str) -> Values:
    """Return a member of the object that a decorator has made of a task's function."""
    if name in QUEUEING:
        return GUESSED, Function(task.of, QUEUE)
    return NOT_KNOWN if task.of.scope.flags & OWN_BASE else EXTERNAL


def keys_of(task: Definition) -> tuple[str, ...]:
    """Return the keys of the calls that may queue a task, besides its own name."""
    return (*QUEUEING, task.scope.extra.rpartition(".")[2]) if task.scope.extra else QUEUEING


def task_named(engine: Engine, node: TaskNamed, where: Definition, at: int, space: int) -> Values:
    """Find the task that is registered under a name. Unless its decorator gives one, that is its dotted path."""
    declared = engine.files.sites_named(TASK_KEY + node.name, Use.WRITE)
    tasks = [site.where for site in declared if site.where.scope.extra == node.name]
    module, _, name = node.name.rpartition(".")
    if not tasks and module.strip("."):
        found = engine.evaluate(Member(Import(module), name), where, at, space)
        tasks = [each.of for each in found if isinstance(each, Function) and not each.of.scope.extra]
    queued = [Function(task, QUEUE) for task in tasks if task.scope.flags & TASK]
    return (GUESSED, *queued) if queued else EXTERNAL
