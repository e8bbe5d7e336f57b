"""Reads package clauses, imports and exports."""

from tree_sitter import Node

from satori.extract.expressions import Expression, Import, Member
from satori.extract.uses import CLASS, END, MODULE, Binding, Use
from satori.languages.scala.reading.walker import Walker, parts_of
from satori.languages.scala.terms import RENAMED, WILDCARD, Wildcard, package_key, package_object_key

_RENAMES = ("arrow_renamed_identifier", "as_renamed_identifier")
_NAMES = ("identifier", "operator_identifier")


def read_package(walker: Walker, node: Node, expected: Expression) -> Expression:
    """Read a clause. One without braces moves the scope that is open into its package."""
    name = node.child_by_field_name("name")
    body = node.child_by_field_name("body")
    if name is None:
        return None
    package = package_within(walker, ".".join(map(walker.text, parts_of(name))))
    if body is None:
        enter_package(walker, name, package)
        return None
    with walker.within(node, MODULE):
        enter_package(walker, name, package)
        walker.statements(parts_of(body))
    return None


def package_within(walker: Walker, name: str) -> str:
    outer = walker.scope.extra
    return f"{outer}.{name}" if outer else name


def enter_package(walker: Walker, name: Node, package: str) -> None:
    """Open a package in the open scope. Record that it exists, and so each one above it."""
    walker.scope.extra = package
    walker.scope.wildcards.append(Import(package))
    while package:
        walker.refer(Use.EXTENDED, name, Import(package), key=package_key(package))
        package = package.rpartition(".")[0]


def publish(walker: Walker, name: Node) -> None:
    """Let other files find a name that has just been bound, if it is a member of a package."""
    if walker.scope.kind == MODULE and not walker.block_start:
        walker.refer(Use.EXTENDED, name, walker.text(name))


def read_import(walker: Walker, node: Node, expected: Expression) -> Expression:
    """Read an import or an export, which has one or more clauses between commas."""
    path: list[Node] = []
    for part in (*node.children[1:], None):
        if part is None or part.type == ",":
            if path:
                _select(walker, node, path[:-1], path[-1:])
            path = []
        elif part.type in _NAMES:
            path.append(part)
        elif part.type in ("namespace_selectors", "namespace_wildcard", *_RENAMES):
            _select(walker, node, path, parts_of(part) if part.type == "namespace_selectors" else [part])
            path = []
    return None


def _select(walker: Walker, statement: Node, path: list[Node], selectors: list[Node]) -> None:
    owner = Import(".".join(map(walker.text, path)))
    is_export = statement.type == "export_declaration"
    hidden = []
    for selector in selectors:
        if selector.type in _NAMES or selector.type in _RENAMES:
            name, alias = (selector.children[0], selector.children[-1]) if selector.children else (selector, selector)
            hidden.append(walker.text(name))
            if alias.type != "wildcard":
                _import_one(walker, owner, name, alias, is_export)
        elif selector.type == "namespace_wildcard" and walker.text(selector) != "given":
            _bind(walker, WILDCARD, Wildcard(owner, tuple(hidden)), selector, is_export)
            if is_export and walker.scope.kind == MODULE:
                walker.refer(Use.EXTENDED, selector, owner, key=package_object_key(walker.scope.extra or ""))
    if path:
        # The owner's file is imported too. A package's files are, only if all of it is.
        is_whole = any(selector.type not in (*_NAMES, *_RENAMES) for selector in selectors)
        walker.refer(Use.IMPORT, path[-1], owner, arguments=[] if is_whole else None, key=walker.text(path[-1]))


def _import_one(walker: Walker, owner: Import, name: Node, alias: Node, is_export: bool) -> None:
    known, own = walker.text(name), walker.text(alias)
    imported = Member(owner, known) if owner.module else Import(known)
    binding = _bind(walker, own, imported, alias, is_export)
    walker.refer(Use.IMPORT, name, imported, key=known)
    if is_export:
        publish(walker, alias)
    if own != known:
        walker.alias(known, own, binding.at, walker.number)
        walker.refer(Use.EXTENDED, alias, known, arguments=[own], key=RENAMED)


def _bind(walker: Walker, name: str, value: Expression, written: Node, is_export: bool) -> Binding:
    """Bind what is exported as a member. What is imported ends before END, from where other files look."""
    if is_export and walker.scope.kind in (CLASS, MODULE):
        return walker.bind(name, Binding(value, written.start_byte, 0))
    return walker.bind(name, Binding(value, written.end_byte - 1, written.end_byte, min(walker.block_end, END - 1)))
