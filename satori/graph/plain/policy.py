"""The policy for a language that has only a plain reader: a file's own symbols, and the rest by name."""

from collections.abc import Iterable

from satori.extract.expressions import SELF, SUPER, Expression, Import, Member, last_name
from satori.extract.facts import NO_SYMBOL
from satori.extract.uses import Use
from satori.graph.edges import Confidence
from satori.graph.files import ParsedFile, Site, Vertex
from satori.graph.plain.habits import Reach
from satori.graph.plain.imports import find_import
from satori.graph.plain.names import FUNCTIONS, TYPES, FileNames, holder_of
from satori.graph.resolving.policy import Policy
from satori.graph.resolving.project import ProjectModel
from satori.graph.resolving.targets import Resolution, Target


class PlainProject(ProjectModel):
    def import_names(self, source: ParsedFile) -> Iterable[str]:
        symbols = (symbol for symbol in source.symbols if symbol.kind != "test")
        types = (symbol.name for symbol in symbols if symbol.kind in TYPES or symbol.parent == NO_SYMBOL)
        return *super().import_names(source), source.folder.rpartition("/")[2], *types

    def imported(self, module: Import, importer: ParsedFile) -> list[Vertex]:
        """No dependencies are known, so what the repository lacks is looked for in all others."""
        found = self.kept(find_import, self.files, importer, module.module)
        if found or not self.files.tops:
            return found
        return self.kept(find_import, self.kept(self.files.everywhere), importer, module.module)


class PlainPolicy(Policy):
    """Works on symbols and their qualified names. A plain reader records no bindings, so nothing is evaluated."""

    project_model = PlainProject
    project: PlainProject

    def resolve(self, site: Site) -> Resolution:
        """Look in the site's own file. Where overloads leave a choice, each of them is only possible."""
        found = self._in_file(site)
        callable_ = [symbol for symbol in found if self._is_callable(symbol)]
        fitting = [symbol for symbol in callable_ if _accepts(symbol, site)]
        if not fitting:
            return Resolution(open=not found or bool(callable_))
        fitting = [symbol for symbol in fitting if not symbol.facts.prototype] or fitting
        confidence = Confidence.LIKELY if fitting[0].facts.prototype else Confidence.EXACT
        confidence = confidence if len(fitting) == 1 else Confidence.POSSIBLE
        targets = [Target(symbol, confidence) for symbol in fitting]
        made = self._constructors(fitting[0], site)
        confidence = confidence if len(made) == 1 else Confidence.POSSIBLE
        return Resolution((*targets, *(Target(constructor, confidence, implied=True) for constructor in made)))

    def could_be(self, site: Site, symbol: Vertex) -> bool:
        source, habits = symbol.source, symbol.source.habits
        if source is not site.source and habits.private.search(symbol.facts.signature):
            return False
        if site.kind in (Use.BASE, Use.NEW):
            return symbol.kind in TYPES
        if not self._is_callable(symbol) or self.engine.kept(FileNames, source).is_local(symbol.symbol):
            return False
        is_member = bool(holder_of(symbol.qualified, symbol.name)) and not habits.all_global
        if isinstance(site.expression, str):
            return (habits.reach != Reach.NONE or not is_member) and _accepts(symbol, site)
        return _accepts(symbol, site) and self._could_hold(site, symbol)

    def inheritance(self, site: Site) -> Iterable[tuple[Vertex, Vertex]]:
        heir = Vertex(site.source, site.owner)
        return [(heir, base) for base in self._in_file(site)[:1] if base != heir]

    def imported(self, site: Site) -> Iterable[Vertex]:
        return self.project.imported(site.expression, site.source) if isinstance(site.expression, Import) else ()

    def exports(self, source: ParsedFile) -> Iterable[tuple[str, Vertex]]:
        """Yield what the top level defines, and the functions of a module, without what is marked private."""
        private = source.habits.private
        for at, symbol in enumerate(source.symbols):
            is_outermost = symbol.parent == NO_SYMBOL or source.kind_of(symbol.parent) == "module"
            if is_outermost and symbol.kind not in ("field", "test") and not private.search(symbol.signature):
                yield symbol.qualified, Vertex(source, at)

    def _in_file(self, site: Site) -> list[Vertex]:
        names = self.engine.kept(FileNames, site.source)
        name = last_name(site.expression)
        receiver = _receiver(site)
        if isinstance(site.expression, str):
            found = names.bare(name, site.owner) if site.kind == Use.CALL else names.types(name, site.owner)
        elif isinstance(receiver, str):
            found = names.member(receiver, name, site.owner) if receiver else []
        elif receiver in (SELF, SUPER):
            own = names.own_type(site.owner)
            found = names.members(own, name, receiver == SUPER) if own else []
            if not found and site.source.habits.reach == Reach.NEAREST:
                found = names.bare(name, site.owner)
        else:
            found = []
        return [Vertex(site.source, at) for at in found if site.kind == Use.CALL or site.source.kind_of(at) in TYPES]

    def _is_callable(self, symbol: Vertex) -> bool:
        return symbol.kind in (*FUNCTIONS, "class") or (
            symbol.kind not in ("type", "test") and symbol.source.habits.values_are_called
        )

    def _constructors(self, made: Vertex, site: Site) -> list[Vertex]:
        if made.kind != "class":
            return []
        found = self.engine.kept(FileNames, made.source).members(made.qualified, made.name)
        return [each for at in found if (each := Vertex(made.source, at)).kind == "method" and _accepts(each, site)]

    def _could_hold(self, site: Site, member: Vertex) -> bool:
        """Tell whether the receiver may have this member. A module or a type from outside the repository does not."""
        receiver = _receiver(site)
        habits = site.source.habits
        if not isinstance(receiver, str):
            return not isinstance(receiver, Import) or bool(self.project.imported(receiver, site.source))
        name = _last(receiver)
        if name in holder_of(member.qualified, member.name).split(".")[-2:]:
            return True
        if receiver.partition(".")[0] in habits.builtins:
            return False
        if not habits.capitals_are_types or not name[:1].isupper():
            return True
        return not _is_closed(member) and self.engine.kept(self._is_defined, name, member.source.language)

    def _is_defined(self, name: str, language: str) -> bool:
        return any(symbol.source.language == language for symbol in self.engine.files.symbols_named(name))


def _receiver(site: Site) -> Expression:
    return site.expression.owner if isinstance(site.expression, Member) else None


def _last(dotted: str) -> str:
    return dotted.rpartition(".")[2]


def _is_closed(member: Vertex) -> bool:
    """Tell whether it is a module's function, which is not inherited and so is called by that module's name."""
    parent = member.facts.parent
    return member.kind != "method" and parent != NO_SYMBOL and member.source.kind_of(parent) == "module"


def _accepts(function: Vertex, site: Site) -> bool:
    if site.arguments is None or (own := function.definition) is None:
        return True
    has_default: list[bool] = own.scope.extra
    return has_default.count(False) <= len(site.arguments) <= len(has_default)
