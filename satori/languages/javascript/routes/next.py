"""Reads the routes of Next.js, whose paths are those of their files."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from satori.extract.routes.facts import ANY_METHOD, METHODS, Joining, Name, Path, Shared
from satori.languages.javascript.nodes import parts
from satori.languages.javascript.routes.values import JavaScriptValues, bare

_SUFFIX = r"\.[cm]?[jt]sx?"
_APP = re.compile(rf"(?:(.*?/|)src/|(.*?/|))app/((?:[^/]++/)*)(route|page){_SUFFIX}")
_PAGES = re.compile(rf"(?:(.*?/|)src/|(.*?/|))pages/((?:[^/]++/)*)((?:[^/.]|\.\.\.)++){_SUFFIX}")
_CONFIG = re.compile(rf"(.*/|)next\.config{_SUFFIX}")
_NOT_IN_URL = re.compile(r"\([^/]*\)|@.*")  # A group or a slot.
_USES_NEXT = re.compile(rb"""["']next[/"']|getServerSideProps|getStaticProps""")
_SPECIAL_PAGES = frozenset(("_app", "_document", "_error", "_middleware", "404", "500"))


def place_of(path: str) -> tuple[Shared, str, str] | None:
    """Return a file's application, its URL path, and whether it is a `route`, a `page`, an `api` or one of `pages`."""
    if found := _APP.fullmatch(path):
        folders = [each for each in found[3].split("/")[:-1] if not _NOT_IN_URL.fullmatch(each)]
        is_served = not any(each.startswith(("_", "(.")) for each in folders)
        return (_application(found[1] or found[2]), "/".join(folders), found[4]) if is_served else None
    found = _PAGES.fullmatch(path)
    if found is None or found[4] in _SPECIAL_PAGES:
        return None
    url = found[3] + ("" if found[4] == "index" else found[4])
    return _application(found[1] or found[2]), url, "api" if found[3].startswith("api/") else "pages"


def _application(folder: str | None) -> Shared:
    return Shared(f"next/{folder or ''}")


class NextRoutes(JavaScriptValues):
    joining = Joining.TRIMMED

    @classmethod
    def wants(cls, source: bytes, path: str) -> bool:
        return "next.config." in path or (("app/" in path or "pages/" in path) and place_of(path) is not None)

    def read(self) -> None:
        if config := _CONFIG.fullmatch(self.file.path):
            self._read_config(_application(config[1]))
        place = place_of(self.file.path)
        if place is None:
            return
        application, url, kind = place
        self.file.facts.applications.append(application)
        for export in parts(self.file.root):
            for exported, node in self._exports(export):
                if kind == "route" and exported in METHODS:
                    self._add(exported, (url,), application, export, node)
                elif kind != "route" and exported == "default":
                    self._add(ANY_METHOD if kind == "api" else "GET", (url,), application, export, node)
        if kind == "pages" and not _USES_NEXT.search(self.file.source):  # Many other projects have such a folder.
            for written in self.file.written:
                if written.route.router == application:
                    written.route.needs = "package.json", '"next"'

    def _read_config(self, application: Shared) -> None:
        for pair in self.nodes("pair"):
            if self.text(pair.child_by_field_name("key")).strip("\"'") == "basePath":
                self.mount(None, application, self.path(pair.child_by_field_name("value")))

    def _exports(self, export: Node) -> Iterator[tuple[str, Node]]:
        """Yield each name that a statement exports, with the name of its definition or else its value."""
        if export.type != "export_statement":
            assignment = next(iter(parts(export)), export)
            if assignment.type == "assignment_expression" and self.bound_name(assignment) == "module.exports":
                name = parts(assignment.children[0])[-1]
                yield "default", name if name.start_byte in self.file.layout.named else bare(assignment)
            return
        words = {child.type: child for child in export.children}
        declaration = export.child_by_field_name("declaration")
        if "default" in words:
            value = bare(parts(export)[-1])
            is_symbol = words["default"].start_byte in self.file.layout.named
            yield "default", words["default"] if is_symbol else value.child_by_field_name("name") or value
        elif "export_clause" in words:
            for specifier in parts(words["export_clause"]):
                yield self.text(specifier.children[-1]), specifier.children[0]
        elif declaration is not None:
            named = (each.child_by_field_name("name") for each in (declaration, *parts(declaration)))
            for target in filter(None, named):
                for name in parts(target) if target.type == "object_pattern" else [target]:
                    name = name.child_by_field_name("value") or name
                    yield self.text(name), name

    def _add(self, method: str, path: Path, application: Shared, export: Node, node: Node) -> None:
        if node.start_byte in self.file.layout.named:
            self.add_route([method], path, application, export, decorates=node)
        elif module := self.text(export.child_by_field_name("source"))[1:-1]:
            self.add_route([method], path, application, export, [Name(self.text(node), node.end_byte - 1, module)])
        else:
            self.add_served(method, path, application, (export, export), node)
