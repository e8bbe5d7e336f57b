"""Binds the members of classes, interfaces and objects, and joins a function with its overloads."""

from tree_sitter import Node

from satori.extract.expressions import NOTHING, Defined, Expression
from satori.extract.facts import NO_SYMBOL
from satori.extract.reader import Reader
from satori.extract.uses import CLASS, END, GETTER, Binding
from satori.languages.javascript.nodes import member_value, parts
from satori.languages.javascript.terms import OBJECT, OWN, SIGNATURE, ValueOf, writable_facts


class Members:
    def __init__(self, reader: Reader) -> None:
        self.reader = reader
        self.receivers: dict[int, Expression] = {}  # What `this` will be in a function, by the id of its node.
        self.component: Defined | None = None  # The last object that holds the options of a Vue component.
        self._settled: set[int] = set()

    def settle(self, binding: Binding) -> None:
        """Keep assignments from adding other values to a binding, which may also be that of a variable."""
        self._settled.add(id(binding))

    def is_settled(self, binding: Binding) -> bool:
        return id(binding) in self._settled

    def new_object(self, node: Node, sources: list[Expression]) -> Defined:
        """Make an object that has the members of each source. Its scope is never opened, since it has no variables."""
        made = self.reader.definition(node)
        scope = self.reader.scopes[made.scope]
        scope.kind = CLASS
        scope.flags = OBJECT
        scope.bases = [ValueOf(source) for source in sources if source and source != NOTHING]
        return made

    def add(self, holder: int, key: str, name: Node, value: Expression) -> Binding:
        """Bind a member in the scope of that number. Its key is its name behind OWN or STATIC."""
        symbol = self.reader.layout.named.get(name.start_byte, NO_SYMBOL)
        return self.reader.bind(key, Binding(value, name.start_byte, 0, END, False, symbol), holder)

    def add_method(self, holder: int, key: str, method: Node, name: Node, this: Expression) -> None:
        self.receivers[method.id] = this
        words = modifiers(method, name)
        own = self.reader.definition(method, name)
        if "get" in words or "static get" in words:
            self.reader.scopes[own.scope].flags |= GETTER
        if "set" not in words and not self.join_overloads(holder, key, method, name):
            self.settle(self.add(holder, key, name, own))

    def join_overloads(self, holder: int, key: str, function: Node, name: Node) -> bool:
        """Join a function to the signatures of its name before it, and tell whether there are any.

        They all have one binding, which is that of the implementation, or else of the first signature.
        """
        scopes = self.reader.scopes
        own = self.reader.definition(function, name)
        if function.child_by_field_name("body") is None:
            scopes[own.scope].flags |= SIGNATURE
        earlier = scopes[holder].names.get(key)
        first = earlier[-1].value if earlier else None
        if not earlier or type(first) is not Defined or not scopes[first.scope].flags & SIGNATURE:
            return False
        facts = writable_facts(scopes[first.scope])
        signatures = facts.overloads or [first.scope]
        if scopes[own.scope].flags & SIGNATURE:
            signatures.append(own.scope)
            facts.overloads = signatures
        else:
            facts.overloads = []
            writable_facts(scopes[own.scope]).overloads = signatures
            earlier[-1].value = own
            earlier[-1].symbol = self.reader.layout.named.get(name.start_byte, NO_SYMBOL)
        return True

    def join_vue_options(self, options: Defined, members: list[Node]) -> None:
        """If an object has `methods`, give all functions among its options one `this`, which has those methods."""
        scope = self.reader.scopes[options.scope]
        methods = scope.names.get(f"{OWN}methods")
        if methods is None:
            return
        self.component = options
        scope.bases.append(ValueOf(methods[0].value))
        for group in map(member_value, members):
            if group.type != "object":
                continue
            for function in map(member_value, parts(group)):
                if function.id in self.receivers:
                    self.receivers[function.id] = options


def modifiers(member: Node, name: Node) -> list[str]:
    """Return the keywords before a member's name."""
    return [child.type for child in member.children if child.end_byte <= name.start_byte]
