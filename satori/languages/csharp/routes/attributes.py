"""Reads the routes that attributes give to ASP.NET's controllers."""

import re
from typing import NamedTuple

from msgspec.structs import replace
from tree_sitter import Node

from satori.extract.routes.controllers import ControllerReader
from satori.extract.routes.facts import ANY_METHOD, METHODS, Joining, Path, Router, Words
from satori.extract.routes.nodes import field, part, parts
from satori.languages.csharp.routes.values import CSharpValues

_HINT = re.compile(rb"AspNetCore\.Mvc|System\.Web\.(?:Mvc|Http)|ActionResult|\[(?:Http[A-Z]|Route|ApiController)")
_DERIVED = re.compile(rb"class \w+Controller\b[^{;]{0,400}:\s*\w*Controller")
_VERBS = {f"Http{method.title()}": method for method in METHODS}
_TOKEN = re.compile(r"\[(?:controller|action|area)\]", re.IGNORECASE)


class _Attribute(NamedTuple):
    name: str
    arguments: Node | None
    node: Node


class _Controller(NamedTuple):
    routes: Router
    bare_routes: Router
    words: Words
    has_actions: bool  # Its public methods are served even without an attribute.


class AttributeRoutes(CSharpValues, ControllerReader):
    joining = Joining.TRIMMED

    @classmethod
    def wants(cls, source: bytes, path: str) -> bool:
        return b"Controller" in source and bool(_HINT.search(source) or _DERIVED.search(source))

    def read(self) -> None:
        for node in self.nodes("class_declaration"):
            controller = self._controller(node)
            for method in parts(field(node, "body"), "method_declaration"):
                if controller:
                    self._read_action(method, controller)

    def _controller(self, node: Node) -> _Controller | None:
        own = self.own_name(field(node, "name"))
        if own is None:
            return None
        attributes = self._attributes(node)
        prefixes = [self._template(each) or () for each in attributes if each.name in ("Route", "RoutePrefix")]
        prefixes = [_from_root(prefix) or prefix for prefix in prefixes]
        base = self.name(part(part(node, "base_list")))
        bases = [replace(base, at=node.start_byte, is_type=True)] if base else []
        short = own.last.removesuffix("Controller")
        areas = [self.path(self.argument(each.arguments, 0)) for each in attributes if each.name == "Area"]
        area = tuple(("[area]", path[0]) for path in areas if path and isinstance(path[0], str))
        words = (("[controller]", short), *area)
        is_hidden = any(each.name == "NonController" for each in attributes)
        is_served = not (is_hidden or "abstract" in self._modifiers(node) or part(node, "type_parameter_list"))
        # With no prefix, an action that has no template is served by convention. This is the usual one.
        usual = ("/".join((*(name for _, name in area), short, "[action]")),)
        self.set_prefixes(own, bases, prefixes, area)
        routes = self.routes_of(own, bases, is_served, prefixes[0] if prefixes else (), words)
        bare_routes = self.bare_routes_of(own, bases, is_served, prefixes[0] if prefixes else usual, words)
        has_actions = is_served and base is not None and "Controller" in base.last
        return None if is_hidden else _Controller(routes, bare_routes, words, has_actions)

    def _read_action(self, method: Node, controller: _Controller) -> None:
        attributes = self._attributes(method)
        modifiers = self._modifiers(method)
        if "public" not in modifiers or "static" in modifiers or any(each.name == "NonAction" for each in attributes):
            return
        selectors = self._selectors(attributes)
        if not selectors and controller.has_actions and "override" not in modifiers:
            returns_result = re.search(r"(?:Action|View|Json|File)Result", self.text(field(method, "returns")))
            selectors = [([ANY_METHOD], None, method)] if returns_result else []
        name = field(method, "name")
        renamed = [self._template(each) for each in attributes if each.name == "ActionName"]
        given = next((path[0] for path in renamed if path and isinstance(path[0], str)), "")
        words: Words = (("[action]", given or self.text(name).removesuffix("Async")),)
        for verbs, template, node in selectors:
            whole = _from_root(template or ())
            router = None if whole else controller.bare_routes if template is None else controller.routes
            for route in self.add_route(verbs, whole or template or (), router, node, decorates=name):
                route.words = words + controller.words if whole else words

    def _selectors(self, attributes: list[_Attribute]) -> list[tuple[list[str], Path | None, Node]]:
        """Pair methods with templates. A verb that has no template applies to each `Route`, or else to the prefix."""
        selectors: list[tuple[list[str], Path | None, Node]] = []
        bare: list[tuple[str, Node]] = []
        for each in attributes:
            if each.name in _VERBS or each.name == "AcceptVerbs":
                verbs = [_VERBS[each.name]] if each.name in _VERBS else self.verbs(each.arguments)
                template = self._template(each)
                if template is None:
                    bare += [(verb, each.node) for verb in verbs]
                else:
                    selectors.append((verbs, template, each.node))
        bare_verbs = [verb for verb, _ in bare]
        routes = [each for each in attributes if each.name == "Route"]
        selectors += [(bare_verbs or [ANY_METHOD], self._template(each), each.node) for each in routes]
        if bare and not routes:
            selectors.append((bare_verbs, None, bare[0][1]))
        return selectors

    def _template(self, attribute: _Attribute) -> Path | None:
        position = None if attribute.name == "AcceptVerbs" else 0
        value = self.argument(attribute.arguments, position, "template", "Route")
        if value is None:
            return None
        path = self.path(value)
        return tuple(
            _TOKEN.sub(lambda token: token[0].lower(), each) if isinstance(each, str) else each for each in path
        )

    def _attributes(self, node: Node) -> list[_Attribute]:
        return [
            _Attribute(name.removesuffix("Attribute"), part(attribute, "attribute_argument_list"), attribute)
            for listed in parts(node, "attribute_list")
            for attribute in parts(listed, "attribute")
            if (name := self.text(field(attribute, "name")).rpartition(".")[2])
        ]

    def _modifiers(self, node: Node) -> list[str]:
        return [self.text(modifier) for modifier in parts(node, "modifier")]


def _from_root(template: Path) -> Path:
    """Return the whole path of a template that starts at the root, and else nothing."""
    if template and isinstance(template[0], str) and template[0].startswith(("/", "~/")):
        return template[0].removeprefix("~"), *template[1:]
    return ()
