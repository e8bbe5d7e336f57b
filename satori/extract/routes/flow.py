"""The base of readers that follow routers through a file's variables, arguments and results."""

from tree_sitter import Node

from satori.extract.routes.facts import Name, Router
from satori.extract.routes.reader import RouteFile, RouteReader, Variables


class FlowReader(RouteReader):
    """A subclass binds `variables` and writes `evaluate`."""

    def __init__(self, file: RouteFile) -> None:
        super().__init__(file)
        self.variables: Variables[Node] = Variables()  # Each holds its value, or else its declaration.
        self._routers: dict[int, Router | None] = {}

    def evaluate(self, node: Node) -> Router | None:
        """Work out which router an expression is known to be. It is called once for each node."""
        raise NotImplementedError

    def router(self, node: Node | None) -> Router | None:
        if node is None:
            return None
        if node.id not in self._routers:
            self._routers[node.id] = None
            self._routers[node.id] = self.evaluate(node)
        return self._routers[node.id]

    def assume(self, node: Node, router: Router) -> Router:
        """Record that an expression is a router, which its use has shown."""
        self._routers[node.id] = router
        return router

    def held(self, node: Node | None) -> Node | None:
        """Return what a local variable holds."""
        if node is None or node.type != "identifier":
            return None
        return self.variables.get(self.text(node), node.start_byte)

    def calls(self, kind: str) -> list[Node]:
        """Return the calls in the order in which they run. A long chain then needs no deep recursion."""
        return sorted(self.nodes(kind), key=lambda call: call.end_byte)

    def defined(self, definition: Node | None) -> Name | None:
        """Return the name of a function that this file defines."""
        return self.own_name(None if definition is None else definition.child_by_field_name("name"))
