"""Reads the JavaScript values that routes are made of: paths, names, handlers, and the variables that hold them."""

import re
from functools import cached_property

from tree_sitter import Node

from satori.extract.routes.facts import Name, Path, Router, unknown
from satori.extract.routes.nodes import enclosing
from satori.extract.routes.reader import RouteFile, RouteReader, Variables
from satori.extract.uses import END
from satori.languages.javascript.nodes import FUNCTIONS, key_name, member_value, parts

ANY_FUNCTION = FUNCTIONS | {"function_declaration", "method_definition"}
FIELDS = ("field_definition", "public_field_definition")
_TRANSPARENT = ("parenthesized_expression", "as_expression", "satisfies_expression", "non_null_expression")
_WRAPPER = re.compile(r"(?i)async|wrap|catch|^try|^safe|^with[A-Z_]|^(?:handler?|memo|ah)$")
_MAX_PARTS = 32
_MAX_PATHS = 200


def bare(node: Node) -> Node:
    """Return the value behind parentheses, casts, `await`, assignments, and the `(0, f)` that compilers write."""
    while inner := parts(node):
        if node.type in ("sequence_expression", "assignment_expression", "await_expression"):
            node = inner[-1]
        elif node.type in _TRANSPARENT:
            node = inner[0]
        else:
            break
    return node


def receiving(value: Node) -> Node | None:
    """Return the node that a value stands in, past parentheses and casts."""
    outer = value.parent
    while outer is not None and outer.type in _TRANSPARENT:
        outer = outer.parent
    return outer


def arguments(call: Node | None) -> list[Node]:
    given = None if call is None else call.child_by_field_name("arguments")
    return [bare(each) for each in parts(given)] if given is not None and given.type == "arguments" else []


def entries(literal: Node | None) -> dict[str, Node]:
    """Return the values of an object literal by their keys."""
    members = parts(literal) if literal is not None and literal.type == "object" else []
    return {key_name(member.child_by_field_name("key") or member): bare(member_value(member)) for member in members}


def value_of(binding: Node) -> Node | None:
    value = binding.child_by_field_name("value") or binding.child_by_field_name("right")
    return None if value is None else bare(value)


class JavaScriptValues(RouteReader):
    def __init__(self, file: RouteFile) -> None:
        super().__init__(file)
        self._paths: dict[int, Path] = {}

    @cached_property
    def bindings(self) -> list[Node]:
        """Return what gives names their values: declarations, assignments, fields, loops and functions."""
        return self.nodes("variable_declarator", "assignment_expression", "for_in_statement", *FIELDS, *ANY_FUNCTION)

    @cached_property
    def _variables(self) -> Variables[Node]:
        variables: Variables[Node] = Variables()
        for node in self.bindings:
            name = self.bound_name(node)
            if node.type in ANY_FUNCTION:
                for parameter in self.parameter_names(node):
                    variables.bind(parameter, node, node)
            elif node.type == "for_in_statement":
                variables.bind(name, node, node.child_by_field_name("body"))
            elif value_of(node) is None:
                continue
            elif name.startswith("this."):
                variables.bind(name, node, enclosing(node, "class_body"))
            else:
                is_block_scoped = node.parent is not None and node.parent.type == "lexical_declaration"
                within = enclosing(node, "statement_block") if is_block_scoped else enclosing(node, *ANY_FUNCTION)
                variables.bind(name, node, within, after=node.end_byte)
        return variables

    def bound_name(self, binding: Node) -> str:
        target = binding.child_by_field_name("name") or binding.child_by_field_name("left")
        name = self.text(target or binding.child_by_field_name("property"))
        return f"this.{name}" if binding.type in FIELDS else name

    def parameters(self, function: Node) -> list[Node]:
        single = function.child_by_field_name("parameter")
        return [single] if single else parts(function.child_by_field_name("parameters"))

    def parameter_names(self, function: Node) -> list[str]:
        written = (each.child_by_field_name("pattern") or each for each in self.parameters(function))
        return [self.text(each.child_by_field_name("left") or each) for each in written]

    def binding_of(self, node: Node) -> Node | None:
        is_name = node.type in ("identifier", "shorthand_property_identifier", "member_expression")
        return self._variables.get(self.text(node), node.start_byte) if is_name else None

    def assigned(self, node: Node) -> Node:
        """Return the value that a variable was given in this file, and any other expression as it is."""
        binding = self.binding_of(node)
        if binding is None or binding.type in ANY_FUNCTION or binding.type == "for_in_statement":
            return node
        return value_of(binding) or node

    def callee(self, call: Node) -> tuple[Node | None, str]:
        """Return a call's receiver, if it has one, and the name that is called."""
        function = call.child_by_field_name("function") or call.child_by_field_name("constructor")
        function = None if function is None else bare(function)
        if function is not None and function.type == "member_expression":
            return bare(parts(function)[0]), self.text(function.child_by_field_name("property"))
        return None, self.text(function) if function is not None and function.type == "identifier" else ""

    def required(self, node: Node) -> str:
        """Return the module that a call of `require` or `import` names, or else the empty string."""
        is_import = node.type == "call_expression" and self.text(node.children[0]) in ("require", "import")
        given = arguments(node) if is_import else []
        return key_name(given[0]) if given and given[0].type == "string" else ""

    def name(self, node: Node | None) -> Name | None:
        """Return the name that a node is, if it is `a`, `a.b`, `a().b` or `require("a")`."""
        if node is None:
            return None
        words: list[str] = []
        inner, at = bare(node), node.end_byte - 1
        while inner.type == "member_expression":
            words.insert(0, self.text(inner.child_by_field_name("property")))
            inner = bare(parts(inner)[0])
        if module := self.required(inner):
            return Name(".".join(words) or "default", at, module)
        if inner.type in ("identifier", "shorthand_property_identifier", "this"):
            return Name(".".join((self.text(inner), *words)), at)
        is_result = words and inner.type in ("call_expression", "new_expression")
        return Name(".".join(words), at, call=inner.end_byte) if is_result else None

    def publish_held(self, router: Router, binding: Node) -> None:
        """Let other files name the router that a binding gives to a top-level variable, a field or an export."""
        name = self.bound_name(binding)
        if name.startswith("this."):
            self.publish(router, Name(name, binding.end_byte - 1))
        elif name == "module.exports":
            self.publish(router, Name(".=", END - 1))
        elif name.startswith(("exports.", "module.exports.")):
            self.publish(router, Name(f".{name.rpartition('.')[2]}", END - 1))
        elif binding.type == "export_statement":
            self.publish(router, Name(".default", END - 1))
        elif binding.type == "assignment_expression" or enclosing(binding, "statement_block") is None:
            self.publish(router, Name(name, binding.end_byte))

    def add_served(self, method: str, path: Path, router: Router | None, span: tuple[Node, Node], by: Node) -> None:
        """Add a route whose handler is an expression: a function, a name, or a call that wraps or makes one."""
        handler = self._behind_wrappers(by)
        first, last = span
        if handler.type not in FUNCTIONS:
            name = self.name(handler)
            self.add_route([method], path, router, first, [name] if name else [], last=last)
            return
        own = handler.child_by_field_name("name")
        is_symbol = own is not None and own.start_byte in self.file.layout.named
        decorates = own if is_symbol else None
        self.add_route([method], path, router, first, last=last, decorates=decorates, is_inline=not is_symbol)

    def _behind_wrappers(self, node: Node) -> Node:
        while node.type == "call_expression" and not self.required(node):
            receiver, called = self.callee(node)
            given = arguments(node)
            inline = next((each for each in reversed(given) if each.type in FUNCTIONS), None)
            if called == "bind" and receiver is not None:
                node = receiver
            elif inline is not None:
                return inline
            else:
                node = given[0] if given and _WRAPPER.search(called) else bare(node.children[0])
        return node

    def options(self, node: Node) -> list[Node]:
        """Return the items of an array, the branches of `a ? b : c`, or the sides of `a || b`."""
        is_choice = self.text(node.child_by_field_name("operator")) in ("||", "??")
        if node.type == "ternary_expression":
            return [bare(each) for each in parts(node)[1:]]
        return [bare(each) for each in parts(node)] if node.type == "array" or is_choice else []

    def paths(self, node: Node | None) -> list[Path]:
        """Read each path that an expression gives, or may give."""
        waiting, found = [node], []
        for each in waiting:
            options = self.options(self.assigned(each)) if each and len(waiting) < _MAX_PATHS else []
            waiting += options
            found += [] if options else [self.path(each)]
        return list(dict.fromkeys(found))

    def path(self, node: Node | None) -> Path:
        if node is None:
            return ()
        if node.id not in self._paths:
            self._paths[node.id] = (unknown(""),)  # A field may be given its own value.
            found = self._path(bare(node))
            self._paths[node.id] = found if len(found) <= _MAX_PARTS else (unknown(""),)
        return self._paths[node.id]

    def _path(self, node: Node) -> Path:
        if node.type == "string":
            return (self.text(node)[1:-1].replace("\\\\", "\\"),)
        if node.type == "regex":
            pattern = self.text(node.child_by_field_name("pattern"))
            return (pattern.replace("\\/", "/").removeprefix("^").removesuffix("$"),)
        if node.type == "template_string":
            return tuple(part for each in parts(node) for part in self._in_template(each))
        if node.type == "binary_expression" and self.text(node.child_by_field_name("operator")) == "+":
            return tuple(part for each in parts(node) for part in self.path(each))
        if (value := self.assigned(node)) != node:
            known = self.path(value)
            return (unknown(self.text(node)),) if known == (unknown(""),) else known
        if node.type == "member_expression":
            members = entries(self.assigned(bare(parts(node)[0])))
            if (member := members.get(self.text(node.child_by_field_name("property")))) is not None:
                return self.path(member)
        name = self.name(node)
        return (name,) if name and self.binding_of(node) is None else (unknown(self.text(node)),)

    def _in_template(self, part: Node) -> Path:
        return self.path(parts(part)[0]) if part.type == "template_substitution" else (self.text(part),)
