"""Follows routers through Python's variables, lists, parameters and results."""

from bisect import bisect_left

from msgspec.structs import replace
from tree_sitter import Node

from satori.extract.routes.facts import Local, Name, Parameter, Router
from satori.extract.routes.nodes import enclosing, parts
from satori.extract.routes.reader import RouteFile
from satori.extract.uses import END
from satori.languages.python.routes.values import HTTP_MEMBERS, SEQUENCES, PythonValues

_ADDING = frozenset(("append", "extend", "insert"))


class PythonRouters(PythonValues):
    """The base of a framework's reader, which says what calls mean in `is_maker`, `make`, `add_entry` and `on_call`."""

    def __init__(self, file: RouteFile) -> None:
        super().__init__(file)
        self.calls = self.nodes("call")
        self._routers: dict[int, Router | None] = {}
        self._entered: set[int] = set()
        self._published: dict[str, tuple[Router, Name]] = {}
        self._makers = [call.start_byte for call in self.calls if self.is_maker(call) or self.is_entry(call)]

    def is_maker(self, call: Node) -> bool:
        """Tell whether a call makes a router."""
        raise NotImplementedError

    def make(self, call: Node) -> Router:
        raise NotImplementedError

    def is_entry(self, call: Node) -> bool:
        """Tell whether a call makes an entry for a list of routes."""
        raise NotImplementedError

    def add_entry(self, router: Router, call: Node) -> None:
        raise NotImplementedError

    def on_call(self, call: Node) -> bool:
        """Read a call that acts on a router. Return False if it is none."""
        raise NotImplementedError

    def is_router_name(self, name: str) -> bool:
        """Tell whether a variable of this name holds routes, whatever it is given."""
        return False

    def read(self) -> None:
        for node in self.bindings:
            if node.type == "assignment" and self._holds_routes(node):
                self._held(node)
        for node in self.nodes("augmented_assignment", "return_statement"):
            self._on_statement(node)
        for call in self.calls:
            if not self.on_call(call) and not self.is_maker(call) and not self.is_entry(call):
                self._on_other_call(call)
        for call in self.calls:
            if self.is_entry(call) and call.id not in self._entered:
                self.fill(self.new_router(), call)
        for router, name in self._published.values():
            self.publish(router, name)

    def _has_maker(self, node: Node) -> bool:
        at = bisect_left(self._makers, node.start_byte)
        return at < len(self._makers) and self._makers[at] < node.end_byte

    def _holds_routes(self, assignment: Node) -> bool:
        right = assignment.child_by_field_name("right")
        return right is not None and (self._has_maker(right) or self.is_router_name(self.text(assignment.children[0])))

    def _is_known(self, node: Node) -> bool:
        """Tell whether an expression is plainly a router, or has one in it."""
        if self._has_maker(node):
            return True
        if node.type in SEQUENCES or node.type == "binary_operator":
            return any(map(self._is_known, parts(node)))
        binding = self.binding_of(node) if node.type in ("identifier", "attribute") else None
        return binding is not None and isinstance(self._routers.get(binding.id), Local)

    def _on_statement(self, node: Node) -> None:
        value = next(reversed(parts(node)), None)
        if value is None:
            return
        if node.type == "augmented_assignment":
            left = node.children[0]
            is_wanted = self._is_known(left) or self._is_known(value) or self.is_router_name(self.text(left))
            if is_wanted and (router := self.router(left)):
                self.fill(router, value)
        elif self._is_known(value) and (function := enclosing(node, "function_definition")):
            self.fill(self._function_name(function), value)

    def _on_other_call(self, call: Node) -> None:
        receiver, called = self.callee(call)
        given = self.positional(call)
        if receiver is not None and called in _ADDING and given:
            is_wanted = self._is_known(given[-1]) or self._is_known(receiver)
            if (is_wanted or self.is_router_name(self.text(receiver))) and (router := self.router(receiver)):
                self.fill(router, given[-1])
            return
        for position, argument in enumerate(given):
            if argument.type == "identifier" and self._is_known(argument):
                function = self.name(call.child_by_field_name("function"))
                if function:
                    self.mount(self.router(argument), Parameter(function, position))

    def _function_name(self, function: Node) -> Name:
        name = self.text(function.child_by_field_name("name"))
        outer = enclosing(function, "function_definition", "class_definition")
        if outer is not None and outer.type == "class_definition":
            name = f"{self.text(outer.child_by_field_name('name'))}.{name}"
        return Name(name, function.end_byte - 1)

    def router(self, node: Node | None) -> Router | None:
        """Return the router that an expression stands for."""
        if node is None:
            return None
        if node.type in ("identifier", "attribute"):
            binding = self.binding_of(node)
            if binding is None:
                return self.name(node)
            return self._parameter(binding, self.text(node)) if binding.type == "parameters" else self._held(binding)
        if node.id not in self._routers:
            self._routers[node.id] = self._made(node)
        return self._routers[node.id]

    def _made(self, node: Node) -> Router:
        if node.type == "call" and self.is_maker(node):
            return self.make(node)
        router = self.new_router()
        self.fill(router, node)
        return router

    def _parameter(self, parameters: Node, name: str) -> Router | None:
        names = [each for each in self.parameter_names(parameters) if each not in ("self", "cls")]
        function = parameters.parent
        return Parameter(self._function_name(function), names.index(name)) if function and name in names else None

    def _held(self, binding: Node) -> Router | None:
        """Return the router that an assignment or a loop gives its variable."""
        if binding.id in self._routers:
            return self._routers[binding.id]
        left, right = binding.child_by_field_name("left"), binding.child_by_field_name("right")
        router = self._routers[binding.id] = self.router(right)
        if router is None or left is None or binding.type != "assignment":
            return router
        name = self.text(left)
        earlier = self.binding_of(left)
        is_a_branch = binding.parent is not None and binding.parent.type == "block" and name not in self.text(right)
        if is_a_branch and earlier and self.is_router_name(name) and (other := self._routers.get(earlier.id)):
            self.mount(router, other)
        if left.type == "attribute":
            self._published[f"{name}@{left.start_byte}"] = router, Name(name, left.end_byte - 1)
        elif enclosing(binding, "function_definition", "class_definition") is None:
            self._published[name] = router, Name(name, END - 1)
        return router

    def fill(self, router: Router, node: Node) -> None:
        """Put into a router the routes that an expression holds."""
        if node.type in SEQUENCES or node.type == "binary_operator":
            for part in parts(node):
                self.fill(router, part)
        elif node.type == "conditional_expression":
            self.fill(router, parts(node)[0])
            self.fill(router, parts(node)[-1])
        elif node.type in ("list_comprehension", "generator_expression"):
            self.fill(router, parts(node)[0])
        elif node.type == "call" and not self.is_maker(node):
            self._fill_from_call(router, node)
        elif node.type in ("call", "identifier", "attribute"):
            for child in self.routers_in(node):
                self.mount(router, child)

    def routers_in(self, node: Node) -> list[Router]:
        """Return the routers that a name or a maker's call may stand for."""
        router = self.router(node)
        return [router] if router else []

    def _fill_from_call(self, router: Router, call: Node) -> None:
        if call.id in self._entered:
            return
        self._entered.add(call.id)
        if self.is_entry(call):
            self.add_entry(router, call)
            return
        if function := self.name(call.child_by_field_name("function")):
            self.mount(router, function)
        for argument in self.positional(call):  # It may be a wrapper, such as `format_suffix_patterns`.
            if self._is_known(argument) and not self._is_application(argument):
                self.fill(router, argument)

    def _is_application(self, node: Node) -> bool:
        return node.type == "identifier" and self.router(node) in self.file.facts.applications

    def view(self, node: Node | None) -> tuple[Name | None, Node | None]:
        """Return the name of the function or class behind any wrappers, and its `as_view` call if it has one."""
        value = self.assigned(node)
        if value is not None and value.type == "call" and "as_view" in self.text(value):
            node = value
        while node is not None and node.type == "call":
            receiver, called = self.callee(node)
            if called in ("as_view", "as_asgi"):
                return self.name(receiver), node
            wrapped = (each for each in self.positional(node) if each.type in ("call", "identifier", "attribute"))
            node = next(wrapped, None) or node.child_by_field_name("function")
        return self.name(node), None


def member_of(owner: Name, member: str) -> Name:
    return replace(owner, dotted=f"{owner.dotted}.{member}")


def with_http_members(view: Name) -> list[Name]:
    """Return a class, and each method of it that may answer an HTTP method."""
    return [view, *(member_of(view, member) for member in HTTP_MEMBERS)]
