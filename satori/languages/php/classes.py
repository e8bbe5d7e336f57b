"""Reads classes, interfaces, traits and enums, with their properties and constants."""

import re

from tree_sitter import Node

from satori.extract.expressions import Apply, Expression, InstanceOf, Member, TypeNamed, last_name
from satori.extract.facts import NO_SYMBOL
from satori.extract.parsing import parts_of
from satori.extract.reader import Reader
from satori.extract.uses import CALLEE, CLASS, TYPE, VALUE, Binding
from satori.languages.php.comments import Comments
from satori.languages.php.expressions import NAMES, Expressions, last_part
from satori.languages.php.functions import declare_template, declared_type, with_doc
from satori.languages.php.phpdoc import tags, typed
from satori.languages.php.terms import (
    ABSTRACT,
    ASSIGNED,
    DOCUMENTED,
    ENUM,
    TRAIT,
    ClassFacts,
    TraitMethod,
    absolute,
    named,
)

_FLAGS = {"trait_declaration": TRAIT, "enum_declaration": ENUM}
_METHOD = re.compile(r"(?:static\s++(?=\S++\s++[^(\s]))?(?:(.*?)\s++)??(?!callable|Closure)(\w++)(?:<[^()]*>)?\s*+\(")
_TYPE_ALIAS = re.compile(r"(\w++)[\s=]++(.*)")
_IMPORTED_TYPE = re.compile(r"(\w++)\s++from\s++([\w\\]++)(?:\s++as\s++(\w++))?")
_REPOSITORY = re.compile(r"""repositoryClass\s*+[:=]\s*+(["']?)([\w\\]++)""")
_BASE_TAGS = ("extends", "implements", "use")
_MAX_METHOD_CHARS = 400


class Classes:
    def __init__(self, reader: Reader, expressions: Expressions, comments: Comments) -> None:
        self.reader = reader
        self.expressions = expressions
        self.comments = comments
        self._anonymous: dict[int, Node] = {}  # By the id of the body.
        self._applied: dict[str, Expression] = {}  # The bases to which `@extends` and its like give type arguments.

    def on_class(self, node: Node) -> None:
        name = node.child_by_field_name("name")
        comment = self.comments.before(node)
        self.reader.open(node, CLASS, name).flags = _FLAGS.get(node.type, 0)
        if any(part.type == "abstract_modifier" for part in node.children):
            self.reader.scope.flags |= ABSTRACT
        self._read_head(node, comment)

    def on_anonymous_class(self, node: Node) -> None:
        """Leave its scope for its body to open, since its arguments belong to the code around it."""
        self._anonymous[node.children[-1].id] = node

    def on_anonymous_body(self, body: Node) -> None:
        self.reader.open(body, CLASS)
        self._read_head(self._anonymous.pop(body.id), "")

    def _read_head(self, node: Node, comment: str) -> None:
        facts = self.reader.scope.extra = ClassFacts()
        self._applied = {}
        self._read_tags(comment, node.start_byte)
        for clause in node.children:
            if clause.type in ("base_clause", "class_interface_clause"):
                for name in parts_of(clause):
                    self._inherit(name)
            if clause.type == "base_clause" and node.type != "interface_declaration":
                facts.parent = self.reader.scope.bases[0]
            elif clause.type == "attribute_list":
                comment += self.reader.text(clause)
        if found := _REPOSITORY.search(comment):
            written = found[2].replace("\\\\", "\\")
            facts.repository = absolute(written) if found[1] and "\\" in written else named(written)

    def _inherit(self, name: Node) -> None:
        base = self.expressions.type(name)
        applied = self._applied.get(last_name(base))
        self.reader.inherit(last_part(name), Apply(base, applied.arguments) if type(applied) is Apply else base)

    def _read_tags(self, comment: str, at: int) -> None:
        scope = self.reader.scope
        for tag, text in tags(comment):
            if tag.removeprefix("template-") in _BASE_TAGS:
                if type(base := typed(text).value) is InstanceOf:
                    self._applied[last_name(base.type)] = base.type
            elif tag.startswith("template"):
                declare_template(scope, text)
            elif tag in ("property", "property-read") and (name := typed(text).variable):
                scope.names[name[1:]] = [Binding(typed(text).value, at, 0, spaces=VALUE)]
            elif tag == "method" and (method := _METHOD.match(text[:_MAX_METHOD_CHARS])):
                scope.names[DOCUMENTED + method[2]] = [Binding(typed(method[1] or "").value, at, 0, spaces=VALUE)]
            elif tag in ("mixin", "see"):  # A facade names its subject with `@see`.
                if tag == "mixin" or "@method static" in comment:
                    scope.extra.mixins.append(typed(text).value)
            elif tag == "type" and (alias := _TYPE_ALIAS.match(text)):
                scope.names[alias[1]] = [Binding(typed(alias[2]).value, at, 0, spaces=TYPE)]
            elif tag == "import-type" and (alias := _IMPORTED_TYPE.match(text)):
                imported = Member(TypeNamed(named(alias[2])), alias[1])
                scope.names[alias[3] or alias[1]] = [Binding(imported, at, 0, spaces=TYPE)]

    def on_traits(self, node: Node) -> None:
        """Read `use A, B { A::f insteadof B; B::f as g; }`."""
        scope = self.reader.scope
        if scope.kind != CLASS:
            return
        self._read_tags(self.comments.before(node), node.start_byte)
        for name in parts_of(node):
            if name.type in NAMES:
                self._inherit(name)
                scope.bases.insert(scope.extra.traits, scope.bases.pop())
                scope.extra.traits += 1
        for clause in parts_of(node.children[-1]) if node.children[-1].type == "use_list" else ():
            self._read_adaptation(clause, tuple(scope.bases[: scope.extra.traits]))

    def _read_adaptation(self, clause: Node, traits: tuple[Expression, ...]) -> None:
        reader = self.reader
        method, *_, last = parts_of(clause)
        if method.type != "name":
            traits = (self.expressions.type(method.children[0]),)
            method = method.children[-1]
        name = method if clause.type == "use_instead_of_clause" else last
        if name.type == "name":
            value = TraitMethod(traits, reader.text(method))
            reader.bind(reader.text(name), Binding(value, name.start_byte, 0, spaces=CALLEE))
            if name is not method:
                reader.alias(value.name, reader.text(name), name.start_byte, reader.number)

    def on_property(self, node: Node) -> None:
        value = with_doc(self._var(node), declared_type(self.reader, node.child_by_field_name("type")))
        for element in node.named_children:
            if element.type == "property_element":
                name = element.children[0].children[-1]
                self._declare(name, value)
                if default := element.child_by_field_name("default_value"):
                    held = Binding(self.expressions.value(default), default.start_byte, 0, spaces=VALUE)
                    self.reader.bind(ASSIGNED + self.reader.text(name), held)

    def on_constant(self, node: Node) -> None:
        if self.reader.scope.kind == CLASS:
            self._declare(node.children[0], self.expressions.value(node.children[-1]))

    def on_case(self, node: Node) -> None:
        if name := node.child_by_field_name("name"):
            self._declare(name, InstanceOf("self"))

    def _declare(self, name: Node, value: Expression) -> None:
        symbol = self.reader.layout.named.get(name.start_byte, NO_SYMBOL)
        self.reader.bind(self.reader.text(name), Binding(value, name.start_byte, 0, symbol=symbol, spaces=VALUE))

    def _var(self, node: Node) -> Expression:
        types = [typed(text).value for tag, text in tags(self.comments.before(node)) if tag == "var"]
        return types[-1] if types else None
