"""Finds the bindings that a bare name may mean, without evaluating any of them."""

from satori.extract.expressions import Await, Defined, Expression, Import, Member
from satori.extract.facts import NO_SYMBOL
from satori.extract.uses import ANY, CLASS, Binding
from satori.graph.files import Definition
from satori.graph.resolving.names import visible


def bindings_in_sight(name: str, where: Definition, at: int) -> tuple[Definition | None, list[Binding], int]:
    """Find the scope that binds a bare name, and those of its bindings that are in sight.

    A binding that only narrows the name's type is passed over: the position returned is then before it.
    """
    scope: Definition | None = where
    while scope is not None:
        bindings = scope.scope.names.get(name)
        if bindings and (scope is where or scope.scope.kind != CLASS):
            narrowing = [each for each in bindings if _narrows(each)]
            at = min([at, *(each.at for each in narrowing if each.start <= at < each.end)])
            declaring = [each for each in bindings if not _narrows(each)] if narrowing else bindings
            if seen := visible(declaring, at, ANY, True):
                is_one_variable = scope.parent is None or declaring[0].assigned
                return scope, declaring if is_one_variable else [declaring[each] for each in seen], at
        scope = scope.parent
    return None, [], at


def _narrows(binding: Binding) -> bool:
    return binding.start > binding.at + 1 and not binding.assigned


def leads_further(binding: Binding) -> bool:
    """Tell whether a binding is more than a variable: a symbol, a definition or an import."""
    return binding.symbol != NO_SYMBOL or type(binding.value) is Defined or is_import(binding.value)


def is_import(value: Expression) -> bool:
    while isinstance(value, Member | Await):
        value = value.owner if isinstance(value, Member) else value.of
    return type(value) is Import
