"""Finds what may make a symbol run: its users in the graph, and the class, function or module that holds it."""

import re
from collections.abc import Iterator
from functools import cache

from satori.extract.facts import NO_SYMBOL, unnumbered
from satori.extract.uses import Use
from satori.graph.files import ParsedFile, Vertex
from satori.graph.graph import Graph
from satori.graph.impact.changes import parent_of
from satori.graph.impact.dependents import AT_OWN_NAME
from satori.graph.impact.mentions import is_read
from satori.graph.impact.scope import can_depend
from satori.graph.relations import CALLS, TYPE_KINDS, bases
from satori.graph.selection import steps
from satori.graph.selection.imports import links_from_importers
from satori.graph.selection.lines import Lines
from satori.graph.selection.processes import links_from_processes
from satori.graph.selection.steps import Link, Step
from satori.graph.selection.suite import Suite, is_case, is_fixture_file
from satori.graph.selection.unnamed import UnnamedUses
from satori.graph.selection.users import Users
from satori.source.filetypes import ROLES

_MAX_NAMESAKES = 2
_SEVERAL_WORDS = re.compile(r"[a-z](?:_[a-z]|[A-Z])")


class Links:
    def __init__(self, graph: Graph, suite: Suite) -> None:
        self._graph = graph
        self._suite = suite
        self._lines = cache(Lines)
        self._users = Users(graph, self._lines)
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
                if link.tail != head and self._is_in_one_program(link, head):
                    cheapest.setdefault((link.tail, link.needs), link)
            self._graph.found[key] = list(cheapest.values())
        self._graph.losses.replay(key)
        links: list[Link] = self._graph.found[key]
        return links

    def work_for(self, head: Vertex) -> int:
        """Estimate the work of finding a vertex's links, as the number of calls and imports that have its name."""
        if head.symbol == NO_SYMBOL or (Links, head) in self._graph.found or (head.is_test and is_case(head)):
            return 0
        name = parent_of(head).name if _is_constructor(head, parent_of(head)) else head.name
        return len(self._graph.files.uses_named(name, *CALLS, Use.IMPORT)[0])

    def standing_in(self, head: Vertex) -> list[Link]:
        """Return the links that are assumed for a vertex until its own are found."""
        holder = self._holder_of(head)
        return [Link(holder, steps.CROWDED_MEMBER)] if holder.kind in TYPE_KINDS else []

    def ends_at(self, test: Vertex) -> bool:
        """Tell whether no other test file can use a vertex of this one, so that it need not be followed."""
        source = test.source
        if is_case(test) and parent_of(test).kind in ("file", "module"):
            return True
        if source not in self._is_private:
            needs_import = source.spec.reach.imports_all_it_uses
            self._is_private[source] = needs_import and not links_from_importers(self._graph, source)
        return self._is_private[source]

    def _is_in_one_program(self, link: Link, head: Vertex) -> bool:
        """A library may call a service's override, so a link may lead either way between related repositories.

        A name or a URL says nothing of another repository's tests and examples, which are not installed with it.
        """
        files, tail = self._graph.files, link.tail
        if tail.source.top == head.source.top:
            return True
        if link.step.basis is steps.Basis.NAME and ROLES[head.source.role] in ("test", "example"):
            return False
        return can_depend(files, tail, head) or files.can_refer(head.source, tail.source)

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
        yield from links_from_processes(self._graph, head, self._lines)
        if is_fixture_file(source):
            yield from (Link(Vertex(test), steps.FIXTURE) for test in self._suite.below(source))
        elif not source.spec.reach.imports_all_it_uses:
            yield from (Link(Vertex(test), steps.IMPORT) for test in self._suite.beside(source) if not head.is_test)
        elif head.is_test and not imports and not self._suite.runs(head):  # The runner's settings may load it.
            yield from (Link(Vertex(test), steps.UNSEEN_SETUP) for test in self._suite.below(source))

    def _of_symbol(self, head: Vertex) -> Iterator[Link]:
        holder = self._holder_of(head)
        links = [link for link in self._of_users(head, holder) if not link.tail.is_within(head)]
        if self._has_a_rare_name(head):
            links = list(map(_trusted_in_tests, links))
        uses = [link for link in links if link.step is not steps.QUOTED and link.step is not steps.IN_TEST_STRING]
        yield from links
        if all(link.tail.is_test for link in uses) and head.kind in ("function", "method") and not head.is_test:
            unseen = [*self._unnamed.computing(head, _need_of(holder)), *self._of_declarations(head, holder)]
            uses += unseen
            yield from unseen
        yield Link(holder, self._step_from_holder(head, holder, uses))
        for link in uses:
            yield from self._of_registries(link)
        yield from self._of_fixture(head) if head.is_test else self._of_decorators(head)

    def _of_users(self, head: Vertex, holder: Vertex) -> Iterator[Link]:
        if head.kind == "route":
            requests = self._unnamed.requesting(head)  # A path alone says too little in another service's tests.
            yield from (link for link in requests if self._graph.files.can_refer(link.tail.source, head.source))
            if self._graph.files.tops:
                yield from self._users.calling(head, None)
            return
        yield from links_from_processes(self._graph, head, self._lines)
        yield from self._users.calling(head, _need_of(holder))
        if head.name and not _is_constructor(head, holder):
            yield from self._users.naming(_getter_of(head) or head, _need_of(holder))

    def _has_a_rare_name(self, member: Vertex) -> bool:
        """Tell whether a member's name has several words, which a library's seldom shares, and few other bearers."""
        if member.kind != "method" or not _SEVERAL_WORDS.search(member.name):
            return False
        named = self._graph.symbols_named(member.name, member.source)
        return sum(other.kind == "method" and not other.is_test for other in named) <= _MAX_NAMESAKES

    def _of_declarations(self, head: Vertex, holder: Vertex) -> Iterator[Link]:
        """Yield the members of interfaces that it may fulfil without saying so. Calls lead to those."""
        if holder.kind not in ("file", "interface"):
            for other in self._graph.symbols_named(head.name, head.source):
                if parent_of(other).kind in ("interface", "type") and self._holder_of(other) != holder:
                    yield Link(other, steps.DECLARATION, needs=holder)

    def _step_from_holder(self, head: Vertex, holder: Vertex, uses: list[Link]) -> Step:
        if holder.symbol == NO_SYMBOL:
            is_registered = head.kind == "route" or (head.facts.start_line < head.line and not uses)
            return steps.REGISTERED if is_registered else steps.IN_MODULE
        if head.is_test or _is_constructor(head, holder):
            return steps.PART
        if _matches(head.source.spec.reach.implicit_methods, head.name):
            return steps.IMPLICIT
        if holder.kind not in TYPE_KINDS:
            return steps.MEMBER if uses else steps.PART
        if head.kind != "method":
            return steps.MEMBER if uses or holder.kind != "class" else steps.UNCALLED_MEMBER
        if holder.kind == "interface" or any(not link.tail.is_test for link in uses):
            return steps.MEMBER
        if self._extends_a_library(holder) and not is_read(head):
            return steps.HOOK
        return steps.TESTED_MEMBER if uses else steps.UNCALLED_MEMBER

    def _extends_a_library(self, heir: Vertex) -> bool:
        """Tell whether a type has an ancestor outside the repository, whose code may call any of its methods."""
        ancestors = [heir]
        for each in ancestors:
            own = each.definition
            found = {edge.head: None for edge in bases(self._graph, each)} if own and own.scope.bases else {}
            if own and len(found) < len(own.scope.bases):
                return True
            ancestors += [base for base in found if base not in ancestors]
        return False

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
        """Yield the variable or class of a name. For a function, yield the variables of its file that it may fill."""
        named = [symbol for symbol in self._graph.symbols_named(name, near) if symbol.qualified == name]
        named = [symbol for symbol in named if symbol.source is near] or named
        for symbol in named if len(named) <= _MAX_NAMESAKES else ():
            if symbol.kind != "function":
                yield symbol
                continue
            source = symbol.source
            words = self._lines(source).containers_within(symbol)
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
            holding = [source] if self._suite.runs(head) else self._graph.files.holding(name)
            tests = (other for other in holding if Vertex(other).is_test and other.family == source.family)
            yield from self._unnamed.asking_for(name, (test for test in tests if test.path.startswith(folder)))

    def _holder_of(self, member: Vertex) -> Vertex:
        """Return the type, function or file that holds a symbol. A method's type may be defined elsewhere."""
        if member.kind == "method":
            holder = self._graph.resolver(member.source).holder(member)
            if holder and holder.vertex.kind in TYPE_KINDS:
                return holder.vertex
        parent = parent_of(member)
        return Vertex(member.source) if parent.kind == "module" else parent


def _trusted_in_tests(link: Link) -> Link:
    is_trusted = link.step is steps.SAME_NAME and link.tail.is_test
    return link._replace(step=steps.RARE_NAME, needs=None) if is_trusted else link


def _getter_of(setter: Vertex) -> Vertex | None:
    """Return the first method of a property, to which all its uses lead."""
    is_repeat = setter.kind == "method" and "#" in setter.qualified
    first = setter.source.find_symbol(unnumbered(setter.qualified)) if is_repeat else None
    getter = None if first is None else Vertex(setter.source, first)
    return getter if getter and is_read(getter) else None


def _need_of(holder: Vertex) -> Vertex | None:
    """Return what a test must reach for a doubtful use to mean something in this holder."""
    is_free = holder.symbol == NO_SYMBOL and not holder.source.spec.reach.imports_all_it_uses
    return None if is_free else holder


def _matches(pattern: str, name: str) -> bool:
    return bool(pattern and re.fullmatch(pattern, name))


def _is_constructor(head: Vertex, holder: Vertex) -> bool:
    is_named_so = head.name == holder.name or _matches(head.source.spec.reach.constructors, head.name)
    return is_named_so and holder.kind in TYPE_KINDS
