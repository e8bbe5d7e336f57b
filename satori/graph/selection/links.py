"""Finds what may make a symbol run: its users in the graph, and the class, function or module that holds it."""

import re
from collections.abc import Iterator
from functools import cache

from satori.extract.expressions import last_name
from satori.extract.facts import NO_SYMBOL, unnumbered
from satori.extract.uses import FUNCTION, Use
from satori.graph.edges import Confidence, Edge
from satori.graph.files import ParsedFile, Vertex
from satori.graph.impact.changes import parent_of
from satori.graph.impact.dependents import AT_OWN_NAME, Dependents
from satori.graph.impact.mentions import is_read
from satori.graph.relations import TYPE_KINDS, callers, heirs
from satori.graph.selection import steps
from satori.graph.selection.imports import links_from_importers
from satori.graph.selection.lines import Lines
from satori.graph.selection.steps import Link, Step
from satori.graph.selection.suite import Suite, is_case, is_fixture_file
from satori.graph.selection.unnamed import UnnamedUses

_MAX_BRANCHES = 3
_MAX_NAMESAKES = 2


class Links:
    def __init__(self, dependents: Dependents, suite: Suite) -> None:
        self._graph = dependents.graph
        self._mentions = dependents.mentions
        self._suite = suite
        self._lines = cache(Lines)
        self._unnamed = UnnamedUses(self._graph, self._lines)
        self._is_private: dict[ParsedFile, bool] = {}

    def of(self, head: Vertex) -> list[Link]:
        """Return the cheapest link from each tail. They are kept with the graph."""
        key = Links, head
        if key not in self._graph.found:
            self._graph.check_deadline()
            cheapest: dict[object, Link] = {}
            with self._graph.losses.recording(key):
                found = sorted(self._find(head), key=lambda link: link.cost)
            for link in found:
                if link.tail != head:
                    cheapest.setdefault((link.tail, link.needs), link)
            self._graph.found[key] = list(cheapest.values())
        self._graph.losses.replay(key)
        links: list[Link] = self._graph.found[key]
        return links

    def ends_at(self, test: Vertex) -> bool:
        """Tell whether no other test file can use a vertex of this one, so that it need not be followed."""
        source = test.source
        if is_case(test) and parent_of(test).kind in ("file", "module"):
            return True
        if source not in self._is_private:
            needs_import = source.spec.reach.imports_all_it_uses
            self._is_private[source] = needs_import and not links_from_importers(self._graph, source)
        return self._is_private[source]

    def _find(self, head: Vertex) -> Iterator[Link]:
        if not head.source.spec.has_references:
            return
        if head.symbol == NO_SYMBOL:
            yield from self._of_top_level(head)
        elif head.kind == "test" or (self._suite.runs(head) and is_case(head)):
            yield Link(parent_of(head), steps.PART)  # Another file may inherit its class or call its function.
        else:
            yield from self._of_symbol(head)

    def _of_top_level(self, head: Vertex) -> Iterator[Link]:
        source = head.source
        imports = links_from_importers(self._graph, source)
        yield from imports
        if is_fixture_file(source):
            yield from (Link(Vertex(test), steps.FIXTURE) for test in self._suite.below(source))
        elif not source.spec.reach.imports_all_it_uses:
            yield from (Link(Vertex(test), steps.IMPORT) for test in self._suite.beside(source) if not head.is_test)
        elif head.is_test and not imports and not self._suite.runs(head):  # The runner's settings may load it.
            yield from (Link(Vertex(test), steps.UNSEEN_SETUP) for test in self._suite.below(source))

    def _of_symbol(self, head: Vertex) -> Iterator[Link]:
        holder = self._holder_of(head)
        users = [link for link in self._of_users(head, holder) if not link.tail.is_within(head)]
        users += self._of_namesakes(head)
        is_used = any(not link.tail.is_test for link in users)
        yield from users
        yield Link(holder, self._step_from_holder(head, holder, users))
        for link in users:
            yield from self._of_registries(link)
        if head.is_test:
            yield from self._of_fixture(head)
        elif head.name:
            yield from self._of_decorators(head)
            yield from self._unnamed.of(head, self._need_of(holder), is_used)

    def _of_users(self, head: Vertex, holder: Vertex) -> Iterator[Link]:
        need = self._need_of(holder)
        for edge in callers(self._graph, head):
            step = _step_of_call(edge)
            is_certain = edge.confidence == Confidence.EXACT or step is steps.CALLBACK
            yield self._use(edge.tail, edge.at, step, None if is_certain else need)
        if head.kind in TYPE_KINDS:
            yield from (Link(edge.tail, steps.HEIR, edge.at) for edge in heirs(self._graph, head))
        if not head.name or _is_constructor(head, holder):
            return
        for edge in self._mentions.of(head):
            if edge.confidence == Confidence.POSSIBLE:
                yield self._use(edge.tail, edge.at, steps.SAME_NAME, need)
            elif edge.tail.kind != "interface" and not self._registers_in(edge):
                yield self._use(edge.tail, edge.at, self._step_of_mention(edge), None)
        if head.kind == "method":
            yield from self._of_unresolved_passes(head, need)

    def _registers_in(self, edge: Edge) -> bool:
        """Tell whether a variable is named as a decorator. That stores the function, which does not read it."""
        return edge.head.kind == "constant" and self._lines(edge.source).before(edge.at).strip() == b"@"

    def _of_namesakes(self, head: Vertex) -> Iterator[Link]:
        """Yield the getter of a setter, since the uses of a property lead to only one of the two."""
        first = head.source.find_symbol(unnumbered(head.qualified)) if "#" in head.qualified else None
        if first is not None and head.kind == "method" and is_read(getter := Vertex(head.source, first)):
            yield Link(getter, steps.PART)

    def _of_unresolved_passes(self, method: Vertex, need: Vertex | None) -> Iterator[Link]:
        """Yield the places that hand on a member of this name, as in `map(thing.parse, lines)`."""
        for site in self._graph.files.sites_named(method.name, Use.PASS):
            is_member = not isinstance(site.expression, str) and last_name(site.expression) == method.name
            if is_member and site.source.family == method.source.family and not self._graph.resolve(site).targets:
                yield self._use(Vertex(site.source, site.owner), site.at, steps.SAME_NAME, need)

    def _use(self, tail: Vertex, at: int, step: Step, needs: Vertex | None) -> Link:
        """Make the link for a use. The conditions in a test are taken to hold."""
        if step is steps.SAME_NAME and tail.is_test:
            step = steps.SAME_NAME_IN_TEST
        branches = 0 if tail.is_test else self._lines(tail.source).branches_around(at, tail)
        return Link(tail, step, at, min(branches, _MAX_BRANCHES), needs)

    def _step_of_mention(self, edge: Edge) -> Step:
        if edge.head.kind not in TYPE_KINDS:
            return steps.READ if is_read(edge.head) else steps.VALUE
        before = self._lines(edge.source).before(edge.at)
        own = edge.tail.definition
        is_in_signature = own and own.scope.kind == FUNCTION and edge.at < own.scope.start
        context = edge.source.spec.reach.type_context
        if (is_in_signature and b"=" not in before) or (context and re.search(context.encode(), before)):
            return steps.TYPE_NAMED
        return steps.VALUE

    def _step_from_holder(self, head: Vertex, holder: Vertex, users: list[Link]) -> Step:
        if holder.symbol == NO_SYMBOL:
            return steps.REGISTERED if head.facts.start_line < head.line and not users else steps.IN_MODULE
        if head.is_test or _is_constructor(head, holder):
            return steps.PART
        if _matches(head.source.spec.reach.implicit_methods, head.name):
            return steps.IMPLICIT
        if holder.kind not in TYPE_KINDS:
            return steps.USED_PART if users else steps.PART
        if head.kind != "method":
            return steps.MEMBER if users else steps.UNUSED_FIELD
        if any(not link.tail.is_test for link in users):
            return steps.MEMBER
        return steps.TESTED_MEMBER if users else steps.UNCALLED_MEMBER

    def _of_registries(self, use: Link) -> Iterator[Link]:
        """Yield what a statement that runs on loading may store a symbol in, as `table["a"] = symbol` does."""
        tail = use.tail
        is_loading = tail.symbol == NO_SYMBOL or _matches(tail.source.spec.reach.initializers, tail.qualified)
        if is_loading and not tail.is_test and use.at != AT_OWN_NAME:
            name = self._lines(tail.source).first_name_of_statement(use.at, tail)
            yield from (Link(registry, steps.STORED) for registry in self._registries_called(name, tail.source))

    def _of_decorators(self, head: Vertex) -> Iterator[Link]:
        for name in self._lines(head.source).decorator_names(head):
            yield from (Link(registry, steps.STORED) for registry in self._registries_called(name, head.source))

    def _registries_called(self, name: str, near: ParsedFile) -> Iterator[Vertex]:
        """Yield the variable or class of a name. For a function, yield the variables of its file that it names."""
        named = [symbol for symbol in self._graph.symbols_named(name, near) if symbol.qualified == name]
        named = [symbol for symbol in named if symbol.source is near] or named
        for symbol in named if len(named) <= _MAX_NAMESAKES else ():
            if symbol.kind != "function":
                yield symbol
                continue
            source = symbol.source
            words = self._lines(source).names_within(symbol)
            others = (Vertex(source, other) for other in range(source.symbol_count))
            yield from (other for other in others if other.kind == "constant" and other.qualified in words)

    def _of_fixture(self, head: Vertex) -> Iterator[Link]:
        source = head.source
        rules = source.spec.reach
        declaration = self._lines(source).head_of(head)
        is_shared = is_fixture_file(source) or not rules.fixture_files
        if is_shared and rules.shared_setup and re.search(rules.shared_setup.encode(), declaration):
            yield from (Link(Vertex(test), steps.FIXTURE) for test in self._suite.below(source))
        elif rules.fixture and (fixture := re.search(rules.fixture.encode(), declaration)):
            folder = f"{source.folder}/" if source.folder and is_fixture_file(source) else ""
            name = fixture["name"] or head.name.encode()
            for other in [source] if self._suite.runs(head) else self._graph.files.holding(name):
                if other.path.startswith(folder) and Vertex(other).is_test and other.family == source.family:
                    yield from self._unnamed.asking_for(name, other)

    def _holder_of(self, member: Vertex) -> Vertex:
        """Return the type, function or file that holds a symbol. A method's type may be defined elsewhere."""
        if member.kind == "method":
            holder = self._graph.resolver(member.source).holder(member)
            if holder and holder.vertex.kind in TYPE_KINDS:
                return holder.vertex
        parent = parent_of(member)
        return Vertex(member.source) if parent.kind == "module" else parent

    def _need_of(self, holder: Vertex) -> Vertex | None:
        """Return what a test must reach for a doubtful use to mean something in this holder."""
        is_free = holder.symbol == NO_SYMBOL and not holder.source.spec.reach.imports_all_it_uses
        return None if is_free else holder


def _matches(pattern: str, name: str) -> bool:
    return bool(pattern and re.fullmatch(pattern, name))


def _is_constructor(head: Vertex, holder: Vertex) -> bool:
    is_named_so = head.name == holder.name or _matches(head.source.spec.reach.constructors, head.name)
    return is_named_so and holder.kind in TYPE_KINDS


def _step_of_call(edge: Edge) -> Step:
    if edge.confidence == Confidence.POSSIBLE:
        return steps.SAME_NAME
    if edge.kind == "callback":
        return steps.CALLBACK
    return steps.CALL if edge.confidence == Confidence.EXACT else steps.DISPATCH
