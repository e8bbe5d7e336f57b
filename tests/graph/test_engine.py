"""The engine under a policy of its own, with functions that belong to no file."""

import gc
import weakref
from types import SimpleNamespace

import pytest

from satori.extract.expressions import Builtin
from satori.extract.uses import END, FUNCTION, VALUE, VARIADIC, Scope
from satori.graph.files import Definition
from satori.graph.losses import Losses
from satori.graph.resolving import overloads
from satori.graph.resolving.engine import Family
from satori.graph.resolving.overloads import CONVERTED, NEVER, SAME, UNTOLD, Argument, Ranking
from satori.graph.resolving.policy import Policy
from satori.graph.resolving.resolver import Resolver
from satori.graph.resolving.values import EXTENDED, Foreign, Function

SOURCE = SimpleNamespace(language="numbers", top="", realm="numbers")
WIDER = {"int": ("long", "object"), "long": ("object",), "string": ("object",)}


class Numbers(Policy):
    def fit(self, argument, parameter):
        have, want = argument[0].name, parameter[0].name
        if have == "?":
            return UNTOLD
        if have == want:
            return SAME
        if want not in WIDER.get(have, ()):
            return NEVER
        return SAME if self.ranking is Ranking.MOST_SPECIFIC else CONVERTED - WIDER[have].index(want)

    def variadic_types(self, declared):
        return declared, (Foreign(f"{declared[0].name}[]"),)


class Files:
    top = ""

    def seen_from(self, top, language):
        return self


def engine_of(policy):
    return Family(Files(), lambda language: policy, keeps_slots=False).engine(SOURCE.language)


def function(signature, receiver=None):
    """Make a function of words such as `int long= string...`. Its parameters are called a, b and c."""
    words = signature.split()
    scope = Scope(FUNCTION, -1, 0, END, signature, flags=VARIADIC if signature.endswith("...") else 0)
    scope.parameters = [Builtin(word.rstrip("=.")) for word in words]
    scope.required = sum(word[-1] not in "=." for word in words)
    scope.labels = list("abc"[: len(words)])
    return Function(Definition(SOURCE, 0, scope, -1), receiver)


def chosen(ranking, signatures, call):
    engine = engine_of(type("Ranked", (Numbers,), {"ranking": ranking}))
    words = [word.rpartition(":") for word in call.split()]
    arguments = [Argument((Foreign(name),), label, name == "?") for label, _, name in words]
    labels = [argument.label for argument in arguments]
    taking = [each for each in map(function, signatures) if overloads.positions(each, labels) is not None]
    return [each.function.of.scope.name for each in overloads.best(engine, taking, arguments) if each.fit != NEVER]


@pytest.mark.parametrize(
    ("ranking", "signatures", "call", "expected"),
    [
        (Ranking.FIXED_FIRST, ["object", "int..."], "int", ["object"]),
        (Ranking.FIXED_FIRST, ["string", "int..."], "int", ["int..."]),
        (Ranking.FIXED_FIRST, ["string", "long"], "object", []),
        (Ranking.BEST_TOTAL, ["object", "int..."], "int", ["int..."]),
        (Ranking.BEST_TOTAL, ["int long=", "int", "int..."], "int", ["int"]),
        (Ranking.BEST_TOTAL, ["int", "string long="], "?", ["int", "string long="]),
        (Ranking.BEST_TOTAL, ["int string", "string int"], "b:int a:string", ["string int"]),
        (Ranking.BEST_TOTAL, ["int...", "string..."], "int[]", ["int..."]),
        (Ranking.MOST_SPECIFIC, ["object", "long", "int..."], "int", ["long"]),
        (Ranking.MOST_SPECIFIC, ["long object", "object long"], "int int", ["long object", "object long"]),
        (Ranking.MOST_SPECIFIC, ["object", "long"], "?", ["object", "long"]),
        (Ranking.MOST_SPECIFIC, ["int...", "string"], "", ["int..."]),
        (Ranking.MOST_SPECIFIC, ["int...", "string..."], "string[]", ["string..."]),
    ],
)
def test_overloads_are_ranked_as_the_language_says(ranking, signatures, call, expected):
    assert chosen(ranking, signatures, call) == expected


def test_the_receiver_of_an_extension_method_is_not_among_its_arguments():
    extension = function("string int", EXTENDED)
    assert [count for count in range(3) if overloads.takes(extension, count)] == [1]
    assert overloads.positions(extension, ["b"]) == [0]
    assert overloads.positions(extension, ["a"]) is None
    assert overloads.parameter(engine_of(Numbers), extension, 0) == (Foreign("int"),)


def test_a_resolver_lets_go_of_its_files_without_the_collector():
    files = Files()
    held = weakref.ref(files)
    resolver = Resolver(files, SOURCE, lambda language: Numbers, Losses())
    where = function("int").of
    assert resolver.evaluate(Builtin("int"), where, 0, VALUE) == (Foreign("int"),)
    gc.disable()
    try:
        del files, resolver
        assert held() is None
    finally:
        gc.enable()
