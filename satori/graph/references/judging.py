"""Says how sure it is that a word means the subject, given what the word is bound to."""

import re
from functools import cached_property

from satori.extract.expressions import Expression, Import, Member
from satori.extract.facts import NO_SYMBOL, unnumbered
from satori.extract.uses import CLASS, FUNCTION
from satori.graph.edges import Confidence
from satori.graph.files import Definition, ParsedFile, Vertex
from satori.graph.graph import Graph
from satori.graph.references.meaning import ANY_TYPE, MEMBER_KINDS, Meanings
from satori.graph.references.records import Certainty, Form, Meaning, Occurrence, Role
from satori.graph.references.subject import Subject
from satori.graph.relations import TYPE_KINDS
from satori.graph.resolving.resolver import Resolver
from satori.graph.resolving.targets import Target
from satori.graph.resolving.values import Foreign, Type

EXACT, LIKELY, POSSIBLE, TEXT, OTHER = sorted(Certainty, reverse=True)

_PATH_SEPARATOR = re.compile(r"[.:\\/#$]+")
_CONSTANT = re.compile(r"[A-Z][A-Z0-9]*+(?:_[A-Z0-9]++)+")
_NOT_TYPED = (Role.READ, Role.WRITE)


class Judge:
    def __init__(self, graph: Graph, subject: Subject) -> None:
        self._graph = graph
        self._subject = subject
        self._source = subject.source
        self._symbols = frozenset(subject.symbols)
        self._is_type = subject.kind in TYPE_KINDS
        self._is_member = subject.kind in MEMBER_KINDS or subject.holder is not None
        self._needs_receiver = self._is_member and (subject.kind != "constant" or not self._is_only_global)
        self._verdicts: dict[Meaning, Certainty] = {}

    def verdict(self, source: ParsedFile, occurrence: Occurrence) -> tuple[Role, Certainty]:
        meaning, (role, _, form) = occurrence.meaning, occurrence.reading
        if meaning is None:
            return role, TEXT
        if self._source is None:
            return role, TEXT if form is Form.WORD or role is Role.STRING else POSSIBLE
        if source.family != self._source.family and not meaning.path:
            # Only a binding to that language's own code rules out a call across languages.
            is_bound = (meaning.symbols or meaning.scopes or meaning.is_bare) and not meaning.is_open
            return role, TEXT if role is Role.STRING else OTHER if is_bound else POSSIBLE
        certainty = self._verdicts.get(meaning)
        if certainty is None:
            certainty = self._verdicts[meaning] = self._certainty(meaning)
        if role is Role.DEFINITION and certainty > OTHER and form is not Form.VARIABLE:
            return self._of_definition(meaning, certainty)
        if role is Role.STRING and certainty is OTHER and not (meaning.symbols or meaning.scopes):
            return role, TEXT
        if certainty is POSSIBLE and source is self._source and self._is_surely_near(source, occurrence):
            certainty = LIKELY
        return Role.TYPE if self._is_type and role in _NOT_TYPED else role, certainty

    def _of_definition(self, meaning: Meaning, certainty: Certainty) -> tuple[Role, Certainty]:
        is_constructor = self._is_type and certainty is EXACT and meaning.symbols[0].kind == "method"
        if is_constructor or not self._symbols.isdisjoint(meaning.symbols[:1]):
            return Role.DEFINITION, EXACT
        if self._is_member and (self._overrides(meaning) or (meaning.also and certainty >= LIKELY)):
            return Role.OVERRIDE, EXACT if self._overrides(meaning) else LIKELY
        return Role.DEFINITION, min(certainty, LIKELY)

    def _certainty(self, meaning: Meaning) -> Certainty:
        if meaning.path:
            return self._of_path(meaning.path)
        own = self._of_code(meaning)
        return max(own, self._of_code(meaning.also)) if meaning.also else own

    def _of_code(self, meaning: Meaning) -> Certainty:
        subject = self._subject
        if not self._symbols.isdisjoint(meaning.symbols) or self._is_declared_in(meaning):
            if meaning.is_open and not meaning.scopes and not meaning.receivers:
                return POSSIBLE if not meaning.symbols[0].source.spec.is_resolved else LIKELY
            is_doubtful = meaning.is_guess or meaning.is_open or meaning.is_foreign or len(meaning.scopes) > 1
            return LIKELY if is_doubtful else EXACT
        if subject.kind == "macro" and subject.symbols[0].source.spec.has_preprocessor:
            return self._of_macro(meaning)
        if not self._handed_on.isdisjoint(meaning.symbols):
            return POSSIBLE
        if meaning.is_bare and self._needs_receiver and not meaning.symbols:
            return OTHER
        related = self._of_relatives(meaning) if self._is_member else OTHER
        if related > OTHER or not (meaning.is_open or meaning.is_guess) or self._is_variable:
            return related
        if meaning.is_bare and self._is_only_global:
            return LIKELY
        return LIKELY if meaning.is_dynamic and self._is_unique_constant and self._is_setting(meaning) else POSSIBLE

    def _is_declared_in(self, meaning: Meaning) -> bool:
        """Overloads and a field and a method of one name share their type, so there the symbols alone decide."""
        if self._subject.holder not in meaning.scopes:
            return False
        assert self._source
        return not meaning.symbols or bool(self._source.spec.mentions.member_prefixes)

    def _of_macro(self, meaning: Meaning) -> Certainty:
        """A macro replaces its name wherever that stands, unless another file's macro of that name does."""
        return POSSIBLE if any(symbol.kind == "macro" for symbol in meaning.symbols) else LIKELY

    # Members that replace each other

    def _of_relatives(self, meaning: Meaning) -> Certainty:
        """Judge another member of the same name, which may override the subject or be overridden by it."""
        subject = self._subject
        assert self._source
        if not self._source.spec.is_resolved or not all(each.source.spec.is_resolved for each in meaning.symbols):
            return POSSIBLE if any(symbol.kind in MEMBER_KINDS for symbol in meaning.symbols) else OTHER
        if subject.holder is None or self._is_variable or subject.name == self._resolver.constructor_name:
            return OTHER
        rules = self._source.spec.mentions
        if self._overrides(meaning):
            return LIKELY
        if self._is_overridden_by_subject(meaning):
            may_dispatch = all(self._is_subtype(subject.holder, receiver) for receiver in meaning.receivers[:1])
            return LIKELY if may_dispatch or rules.checks_overrides else POSSIBLE
        if self._is_sibling(meaning):
            return LIKELY if rules.checks_overrides else POSSIBLE
        if not self._library_bases(subject.holder).isdisjoint(meaning.library_types):
            return POSSIBLE
        if ANY_TYPE in meaning.library_types and subject.kind == "method":
            return POSSIBLE
        is_member = meaning.library_types or self._holders(meaning)
        if is_member and subject.name in rules.universal_members:
            return POSSIBLE
        return POSSIBLE if any(map(self._may_stand_in, self._holders(meaning))) else OTHER

    def _holders(self, meaning: Meaning) -> list[Definition]:
        holders = (self._resolver.holder(symbol) for symbol in meaning.symbols if symbol.kind in MEMBER_KINDS)
        return [scope for scope in meaning.scopes or filter(None, holders) if scope.scope.kind == CLASS]

    def _overrides(self, meaning: Meaning) -> bool:
        holder = self._subject.holder
        if holder is None or self._source is None or not self._source.spec.is_resolved:
            return False
        if self._source.spec.mentions.member_prefixes:
            return any(self._is_subtype(other, holder) for other in self._holders(meaning))
        return any(self._replaces(other, own) for other in meaning.symbols for own in self._subject.symbols)

    def _is_overridden_by_subject(self, meaning: Meaning) -> bool:
        holder = self._subject.holder
        assert self._source and holder
        if self._source.spec.mentions.member_prefixes:
            return any(self._is_subtype(holder, other) for other in self._holders(meaning))
        return any(self._replaces(own, other) for other in meaning.symbols for own in self._subject.symbols)

    def _replaces(self, method: Vertex, other: Vertex) -> bool:
        if method.kind != "method" or other.kind != "method" or method.source.family != other.source.family:
            return False
        if not (method.source.spec.is_resolved and other.source.spec.is_resolved):
            return False
        return self._resolver.overrides(method, Target(other, Confidence.EXACT, self._resolver.holder(other)))

    def _is_sibling(self, meaning: Meaning) -> bool:
        """Tell whether a member overrides one that the subject overrides too."""
        assert self._source
        if self._source.spec.mentions.member_prefixes:
            return any(self._is_subtype(other, root) for root in self._roots for other in self._holders(meaning))
        return any(self._replaces(other, root) for root in self._overridden for other in meaning.symbols)

    def _may_stand_in(self, other: Definition) -> bool:
        """Tell whether a type may fit the subject's by its shape alone, or by a base from outside the repository."""
        holder = self._subject.holder
        assert self._source and holder
        rules = self._source.spec.mentions
        if other is holder:
            return False
        if rules.is_structural(holder.scope) or rules.is_structural(other.scope):
            return True
        return rules.checks_overrides and not self._library_bases(holder).isdisjoint(self._library_bases(other))

    def _library_bases(self, of: Definition) -> set[str]:
        return {each.name for each in self._resolver.ancestors(of) if type(each) is Foreign}

    @cached_property
    def _overridden(self) -> list[Vertex]:
        assert self._source
        named = self._graph.symbols_named(self._subject.name, self._source)
        return [other for other in named if any(self._replaces(own, other) for own in self._subject.symbols)]

    @cached_property
    def _roots(self) -> list[Definition]:
        """Return the ancestors of the subject's type that declare its name too."""
        subject = self._subject
        assert self._source and subject.holder
        meanings = Meanings(self._graph, self._source)
        ancestors = [each.of for each in self._resolver.ancestors(subject.holder) if type(each) is Type]
        return [ancestor for ancestor in ancestors if meanings.bindings(ancestor, subject.name)]

    def _is_subtype(self, heir: Definition, base: Definition) -> bool:
        return heir is base or any(type(each) is Type and each.of is base for each in self._resolver.ancestors(heir))

    @cached_property
    def _resolver(self) -> Resolver:
        assert self._source
        return self._graph.resolver(self._source, keeps_slots=True)

    # Weaker evidence

    @cached_property
    def _handed_on(self) -> set[Vertex]:
        """Return the namesakes that the subject is set to, or whose import it stands in for."""
        if self._source is None or self._is_member or not self._source.spec.is_resolved:
            return set()
        meanings = Meanings(self._graph, self._source)
        own = (each for each in self._symbols if each.symbol != NO_SYMBOL and each.source is self._source)
        return {other for symbol in own for other in meanings.of_definition(symbol).symbols}

    @cached_property
    def _is_variable(self) -> bool:
        holder = self._subject.holder
        return holder is not None and not self._symbols and holder.scope.kind == FUNCTION

    @cached_property
    def _is_unique_constant(self) -> bool:
        """Tell whether it is a constant such as `MAX_AGE` whose name no other code defines, as a setting is."""
        subject = self._subject
        if subject.kind != "constant" or not _CONSTANT.fullmatch(subject.name):
            return False
        return self._is_unique

    @cached_property
    def _is_only_global(self) -> bool:
        """Tell whether all files share one space of names, and nothing else has the subject's."""
        return bool(self._source and self._source.spec.mentions.is_linked and self._symbols and self._is_unique)

    @cached_property
    def _is_unique(self) -> bool:
        named = self._graph.symbols_named(self._subject.name, self._subject.symbols[0].source)
        return all(other in self._symbols or other.is_test for other in named)

    def _is_setting(self, meaning: Meaning) -> bool:
        """A library's object or function must be named after the subject's file, as `override_settings` is."""
        assert self._source
        own = _PATH_SEPARATOR.split(self._source.path)
        return all(any(word in own for word in name.split("_")) for name in meaning.library_types)

    def _is_surely_near(self, source: ParsedFile, occurrence: Occurrence) -> bool:
        """In a language that is not resolved, a name is likely the one symbol of its own file that has it."""
        if source.spec.is_resolved or occurrence.reading.form is not Form.NAME:
            return False
        expression = occurrence.reading.expression
        receivers = source.spec.mentions.receivers.values()
        if type(expression) is Member and expression.owner not in receivers and not self._names_holder(expression):
            return False
        named = self._graph.symbols_named(self._subject.name, source)
        return all(other in self._symbols for other in named if other.source is source)

    def _names_holder(self, member: Member) -> bool:
        owner = getattr(member.owner, "type", member.owner)
        return self._subject.symbols[0].qualified.split(".")[-2:-1] == [owner]

    def _of_path(self, path: str) -> Certainty:
        """Judge a dotted path in a string or in config. It is likely the subject if it leads there."""
        source = self._source
        assert source
        parts = _PATH_SEPARATOR.split(path)
        if source.spec.mentions.imports_by_path:
            expression: Expression = Import(parts[0])
            for part in parts[1:]:
                expression = Member(expression, part)
            meaning = Meanings(self._graph, source).of_expression(expression, source.module, 0)
            if self._of_code(meaning._replace(is_dynamic=False)) >= LIKELY:
                return LIKELY
        return LIKELY if self._ends_like(parts) else TEXT

    def _ends_like(self, parts: list[str]) -> bool:
        """Tell whether a path is the subject's qualified name, after at least two names from the path of its file."""
        if not self._subject.symbols:
            return False
        symbol = self._subject.symbols[0]
        own = [] if symbol.symbol == NO_SYMBOL else unnumbered(symbol.qualified).split(".")
        folders = symbol.source.path.rpartition(".")[0].lower().split("/")
        written, ending = [part.lower() for part in parts[: -len(own) or None]], parts[len(parts) - len(own) :]
        if ending != own or len(written) < 2:
            return False
        is_named_after_type = bool(own) and folders[-1] == own[0].lower()
        return folders[: -1 if is_named_after_type else None][-len(written) :] == written
