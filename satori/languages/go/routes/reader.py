"""Reads `net/http`, gin and chi together, since `s.router.Handle` does not show whose the router is."""

import re

from tree_sitter import Node

from satori.extract.routes.facts import ANY_METHOD, METHODS, Local, Name, Parameter, Path, Router
from satori.extract.routes.nodes import enclosing, field, part, parts
from satori.languages.go.routes.values import FUNCTIONS, GoValues

_VERBS = {**{verb: verb for verb in METHODS}, **{verb.title(): verb for verb in METHODS}, "Any": ANY_METHOD}
_WITH_VERB = ("Method", "MethodFunc", "Match")
_STATIC = {"Static": "/*filepath", "StaticFS": "/*filepath", "StaticFile": "", "StaticFileFS": ""}
_APPLICATIONS = ("http.NewServeMux", "gin.New", "gin.Default")
_MAKERS = ("chi.NewRouter", "chi.NewMux", "mux.NewRouter")
_ROUTER_TYPE = re.compile(
    r"\*?(?:http\.ServeMux|gin\.(?:Engine|RouterGroup|IRouter|IRoutes)|chi\.Mux|(?:\w+\.)?Router)"
)
_ROUTER_NAME = re.compile(r"(?i)(?:router|mux|engine|group|routes)$")
_HANDLER_TYPE = re.compile(r"http\.ResponseWriter|gin\.Context|chi\.Router")
_HINT = re.compile(
    rb"\.(?:Handle(?:Func)?\(|(?:New)?ServeMux|ListenAndServe|Server\{|MethodFunc\(|(?:Route|Mount|Group)\(\"/"
    rb"|(?:GET|POST|PUT|PATCH|DELETE|Get|Post|Put|Patch|Delete)\(\"/[^\"\n]*+\",)|gin-gonic/gin\"|go-chi/chi"
)
_PATTERN = re.compile(r"(?:([A-Z]+)[ \t]+)?(?:[\w.:-]+(?=/))?(.*)", re.DOTALL)  # A method, a host and a path.


class GoRoutes(GoValues):
    @classmethod
    def wants(cls, source: bytes, path: str) -> bool:
        return bool(_HINT.search(source))

    def read(self) -> None:
        assignments = self.bind_variables()
        self._router_fields = {
            self.text(name)
            for node in self.nodes("field_declaration", "var_spec")
            if _ROUTER_TYPE.fullmatch(self.text(field(node, "type")))
            for name in node.children_by_field_name("name")
        }
        for target, value in assignments:
            if self._store(self.name(target), value):
                self._router_fields.add(self.text(field(target, "field") or target))
        for call in self.calls("call_expression"):
            self._read_call(call)
        for literal in self.nodes("composite_literal"):
            self._read_literal(literal)
        for statement in self.nodes("return_statement"):
            self._read_return(statement)

    def evaluate(self, node: Node) -> Router | None:
        if node.type == "call_expression":
            return self._result(node)
        if node.type in ("unary_expression", "parenthesized_expression"):
            return self.router(parts(node)[-1])
        if node.type == "composite_literal":
            return self.new_router(is_application=True) if self.text(field(node, "type")) == "http.ServeMux" else None
        if node.parent is not None and node.parent.type in ("parameter_declaration", "var_spec"):
            return self._declared(node, node.parent)
        if held := self.held(node):
            return self.router(held)
        if self.text(node) in ("http", "http.DefaultServeMux"):
            return None
        if self.text(field(node, "field")) == "RouterGroup":
            return self.router(field(node, "operand"))
        return self.name(node) if self.text(field(node, "field") or node) in self._router_fields else None

    def _result(self, call: Node) -> Router | None:
        function = self.text(field(call, "function"))
        if function in _APPLICATIONS or function in _MAKERS:
            return self.new_router(is_application=function in _APPLICATIONS)
        receiver, called = self.callee(call)
        arguments = self.arguments(call)
        if receiver is None:
            return None
        if called in ("Group", "Route", "PathPrefix") and arguments and self._is_router(receiver, arguments):
            is_bare = called == "Group" and not self._is_path(arguments[0]) and self._is_function(arguments[0])
            group = self.group(self._required(receiver), () if is_bare else self.path(arguments[0]))
            if (is_bare or called == "Route") and (setup := self.name(arguments[-1])):
                self.mount(group, Parameter(setup, 0))
            return group
        if called == "With" and self._is_router(receiver, []):
            return self._required(receiver)
        return self.router(receiver) if called in ("Use", "Subrouter", "StrictSlash", "Handler", *_VERBS) else None

    def _is_function(self, node: Node) -> bool:
        """Tell chi's `Group(setup)` from gin's `Group(prefix)`."""
        return node.type == "func_literal" or (
            b"go-chi/chi" in self.file.source and b"gin-gonic" not in self.file.source
        )

    def _declared(self, name: Node, declaration: Node) -> Router | None:
        kind = self.text(field(declaration, "type"))
        if not _ROUTER_TYPE.fullmatch(kind):
            return None
        listed = declaration.parent
        function = listed.parent if listed else None
        if kind.endswith("Engine") or declaration.type == "var_spec" or function is None:
            return self.new_router(is_application=True)
        if function.type == "func_literal":
            call = function.parent.parent if function.parent else None
            is_group = call is not None and self.callee(call)[1] in ("Route", "Group")
            return (self.router(call) if is_group else None) or self.new_router()
        names = [each for one in parts(listed) for each in one.children_by_field_name("name")]
        own = self.defined(function)
        return Parameter(own, names.index(name)) if own and listed == field(function, "parameters") else None

    def _is_path(self, node: Node) -> bool:
        first = self.path(node)[0]
        return isinstance(first, str) and first.startswith("/")

    def _is_router(self, receiver: Node, arguments: list[Node]) -> bool:
        """Tell a router from an HTTP client or a map, which have a `Get` too."""
        if self.router(receiver):
            return True
        if arguments and not self._is_path(arguments[0]):
            return False
        if arguments and _HANDLER_TYPE.search(self.text(field(arguments[-1], "parameters"))):
            return True
        values = (receiver, self.value_of(receiver))
        return any(_ROUTER_NAME.search(self.text(field(each, "function") or each)) for each in values if each)

    def _required(self, node: Node) -> Router:
        """Return the router that an expression must be, by the way in which it is used."""
        if known := self.router(node):
            return known
        if value := self.value_of(node):
            return self.assume(node, self._required(value))
        return self.assume(node, self.name(field(node, "function") or node) or self.new_router())

    def _read_call(self, call: Node) -> None:
        receiver, called = self.callee(call)
        arguments = self.arguments(call)
        self.router(call)
        if called.startswith(("ListenAndServe", "Serve")) and self.text(receiver) == "http" and len(arguments) > 1:
            self._serve(arguments[1] if called.startswith("Serve") else arguments[-1])
        elif receiver is not None and called == "ServeHTTP" and self._is_router(receiver, []):
            self._serve(receiver)
        elif receiver is None or len(arguments) < 2 or not self._read_route(call, receiver, called, arguments):
            for position, argument in enumerate(arguments):
                is_named = self.text(argument).replace(".", "_").isidentifier() and self._is_router(argument, [])
                if (is_named or self.router(argument)) and (function := self.name(field(call, "function"))):
                    self.mount(self._required(argument), Parameter(function, position))

    def _read_route(self, call: Node, receiver: Node, called: str, arguments: list[Node]) -> bool:
        if called == "HandleFunc" or (called == "Handle" and len(arguments) == 2):
            return self._handle(call, receiver, arguments)
        has_verb = called in (*_WITH_VERB, "Handle")
        rest = arguments[1:] if has_verb else arguments
        if not (has_verb or called in (*_VERBS, *_STATIC, "Mount")) or len(rest) < 2:
            return False
        is_gin = called.isupper() and b"gin-gonic/gin" in self.file.source and self._is_path(rest[0])
        if not is_gin and not self._is_router(receiver, rest):
            return False
        router, path = self._required(receiver), self.path(rest[0])
        if (
            isinstance(path[0], str)
            and path[0][:1].isalpha()
            and called.istitle()
            and called in _VERBS
            and called != "Any"
        ):
            return False  # It is a key. Only gin takes a path without a slash.
        if called in _STATIC:
            whole = (*path, _STATIC[called]) if path != ("/",) else (_STATIC[called],)
            self.add_route(("GET", "HEAD"), whole, router, call)
        elif called == "Mount" and not self.text(self.unwrapped(rest[1])).startswith("http."):
            self.mount(router, self._required(self._inner(rest[1])[1]), path)
        elif called == "Mount":
            self._add([ANY_METHOD], ("*",), self.group(router, path), call, rest[1])
        else:
            verbs = self.verbs(arguments[:1]) or [ANY_METHOD] if has_verb else [_VERBS[called]]
            self._add(verbs, path, router, call, rest[-1])
        return True

    def _handle(self, call: Node, receiver: Node, arguments: list[Node]) -> bool:
        """Read `Handle` or `HandleFunc`, whose pattern may have a method and a host, and whose handler may be a mux."""
        pieces = list(self.path(arguments[0]))
        head = ""
        while pieces and isinstance(pieces[0], str):
            head += str(pieces.pop(0))
        pattern = _PATTERN.fullmatch(head)
        is_default = self.text(receiver) in ("http", "http.DefaultServeMux")
        is_sure = not head and (self.router(receiver) or self.callee(call)[1] == "HandleFunc")
        if pattern is None or len(arguments) != 2 or not (is_sure or pattern[1] or pattern[2].startswith("/")):
            return False
        router = None if is_default else self._required(receiver)
        stripped, inner = self._inner(arguments[1])
        if child := self.router(inner):
            self.mount(router, child, stripped)
            return True
        if (stripped or head.endswith("/")) and self.callee(call)[1] == "Handle":  # It may be a mux of another file.
            self.mount(router, self._required(inner), stripped)
        verbs = [pattern[1]] if pattern[1] else self._chained_verbs(call) or [ANY_METHOD]
        self._add(verbs, (pattern[2], *pieces), router, call, arguments[1])
        return True

    def _chained_verbs(self, call: Node) -> list[str]:
        """Read gorilla's `.Methods(...)`, without which its routes would seem to take any method."""
        while call.parent is not None and call.parent.type == "selector_expression" and call.parent.parent is not None:
            call = call.parent.parent
            if self.callee(call)[1] == "Methods":
                return self.verbs(self.arguments(call))
        return []

    def _inner(self, handler: Node) -> tuple[Path, Node]:
        """Look through middleware for a router. Return the prefix that is stripped on the way, and what is inside."""
        if self.router(handler):
            return (), handler
        value = self.value_of(handler) or handler
        arguments = self.arguments(value)
        if self.callee(value)[1] == "StripPrefix" and len(arguments) == 2:
            stripped, inner = self._inner(arguments[1])
            return self.path(arguments[0]) + stripped, inner
        for argument in arguments:
            stripped, inner = self._inner(argument)
            if stripped or self.router(inner):
                return stripped, inner
        return (), self.unwrapped(handler)

    def _add(self, verbs: list[str], path: Path, router: Router | None, call: Node, handler: Node) -> None:
        handler = self.unwrapped(handler)
        value = self.value_of(handler) or handler
        literal = field(value, "operand") if value.type == "unary_expression" else value
        name = self.name(field(handler, "function") or handler)
        if name and literal is not None and literal.type == "composite_literal":
            name = Name(f"{name.dotted}.ServeHTTP", name.at)
        self.add_route(verbs, path, router, call, [name] if name else [], is_inline=handler.type == "func_literal")

    def _serve(self, handler: Node) -> None:
        if self.text(handler) != "nil":
            self.file.facts.applications.append(self._required(self._inner(handler)[1]))

    def _store(self, name: Name | None, value: Node) -> bool:
        """Record that a field or a package's variable holds a router, if it does."""
        router = self.router(value)
        if name is None or router is None:
            return False
        if isinstance(router, Local):
            self.publish(router, name)
        else:
            self.mount(router, name)
        return True

    def _read_literal(self, literal: Node) -> None:
        kind = self.text(field(literal, "type"))
        for element in parts(field(literal, "body"), "keyed_element"):
            key, value = (part(each) for each in parts(element))
            if key is None or value is None or key.type != "identifier":
                continue
            if kind == "http.Server" and self.text(key) == "Handler":
                self._serve(value)
            else:
                self._store(Name(f"{kind}.{self.text(key)}", key.end_byte - 1), value)

    def _read_return(self, statement: Node) -> None:
        value = part(part(statement))
        function = enclosing(statement, *FUNCTIONS)
        result = self.text(field(function, "result"))
        if value is None or not ("http.Handler" in result or _ROUTER_TYPE.search(result)):
            return
        stripped, inner = self._inner(value)
        own, router = self.defined(function), self.router(inner)
        if own and router and not stripped:
            self.publish(router, own)
        elif own and (router or inner.type in ("call_expression", "selector_expression")):
            self.mount(own, self._required(inner), stripped)
