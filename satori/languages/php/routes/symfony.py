"""Reads Symfony's `#[Route]` attributes, and the `@Route` annotations that came before them."""

import re
from typing import NamedTuple

from tree_sitter import Node

from satori.extract.routes.facts import ANY_METHOD, METHODS, Path, Router
from satori.extract.routes.nodes import field, part, parts
from satori.languages.php.routes.values import PhpValues
from satori.languages.php.terms import INVOKE

_ANNOTATION = re.compile(r'@Route\(((?:"[^"]*+"|[^")])*+)\)')
_PATH = re.compile(r'(?:\A[\s*]*+|\bpath\s*+=\s*+)"([^"]*+)"')
_VERBS = re.compile(r'\bmethods\s*+=\s*+(\{[^}]*+\}|"\w++")')
_INLINE_RULE = re.compile(r"\{!?(\w++)(?::[\w.]++)?(?:<.*?>)?(\?)?[^}]*+\}")  # As in `{page<\d+>?1}`.


class _Mapping(NamedTuple):
    paths: list[Path]  # One for each locale.
    verbs: list[str]
    node: Node


class SymfonyRoutes(PhpValues):
    @classmethod
    def wants(cls, source: bytes, path: str) -> bool:
        return b"Route(" in source and (
            b"Symfony\\Component\\Routing\\A" in source or b"Configuration\\Route" in source
        )

    def read(self) -> None:
        for node in self.nodes("class_declaration"):
            if not part(node, "abstract_modifier"):
                self._read_class(node)

    def _read_class(self, node: Node) -> None:
        """A class's route is a prefix for those of its methods. If they have none, it leads to `__invoke`."""
        own = self._mappings(node)
        methods = {method: self._mappings(method) for method in parts(field(node, "body"), "method_declaration")}
        if not any(methods.values()):
            for method in methods:
                if self.text(field(method, "name")) == INVOKE:
                    self._add(method, [each._replace(node=method) for each in own], None, [])
            return
        router = self.group(None, own[0].paths[0]) if own else None
        for method, mappings in methods.items():
            self._add(method, mappings, router, own[0].verbs if own else [])

    def _add(self, method: Node, mappings: list[_Mapping], router: Router | None, class_verbs: list[str]) -> None:
        for paths, verbs, node in mappings:
            for path in paths:
                plain = tuple(_INLINE_RULE.sub(r"{\1\2}", each) if isinstance(each, str) else each for each in path)
                self.add_route(
                    class_verbs + verbs or [ANY_METHOD], plain, router, node, decorates=field(method, "name")
                )

    def _mappings(self, definition: Node) -> list[_Mapping]:
        attributes = (each for group in parts(field(definition, "attributes")) for each in parts(group))
        found = [self._attribute(each) for each in attributes if self.text(part(each)).rpartition("\\")[2] == "Route"]
        comment = definition.prev_named_sibling
        if comment and comment.type == "comment":
            for written in _ANNOTATION.findall(self.text(comment)):
                verbs = _verbs_in("".join(_VERBS.findall(written)))
                found.append(_Mapping([tuple(_PATH.findall(written)[:1])], verbs, definition))
        return found

    def _attribute(self, attribute: Node) -> _Mapping:
        arguments = reversed(parts(field(attribute, "parameters"), "argument"))
        given = {self.text(field(each, "name")): parts(each)[-1] for each in arguments}
        paths = [self.path(each) for each in self.items(given.get("path") or given.get(""))]
        return _Mapping(paths or [()], _verbs_in(self.text(given.get("methods"))), attribute)


def _verbs_in(text: str) -> list[str]:
    """Find the methods in a list of strings, or of constants such as `Request::METHOD_GET`."""
    return [word for word in re.findall(r"[A-Z]+", text.upper()) if word in METHODS]
