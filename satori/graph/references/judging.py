"""Says how sure it is that a word means the subject, given what the word is bound to."""

import re
from functools import cached_property

from satori.extract.expressions import Expression, Import, Member
from satori.extract.facts import NO_SYMBOL, unnumbered
from satori.extract.uses import FUNCTION
from satori.graph.files import ParsedFile, Vertex
from satori.graph.graph import Graph
from satori.graph.references.meaning import Meanings
from satori.graph.references.records import MEMBER_KINDS, Certainty, Form, Meaning, Occurrence, Role
from satori.graph.references.relatives import Relatives
from satori.graph.references.subject import Subject, subject_of
from satori.graph.relations import TYPE_KINDS
from satori.graph.rivals import as_seen_by, is_in_doubt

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
        # A variable of a module that is no symbol cannot be followed through imports.
        self._is_loose = subject.holder is not None and subject.holder.parent is None and not subject.symbols
        self._is_member = not self._is_loose and (subject.kind in MEMBER_KINDS or subject.holder is not None)
        self._needs_receiver = self._is_member and (subject.kind != "constant" or not self._is_only_global)
        holder = subject.holder
        is_in_type = holder is not None and self._is_member and not self._is_variable and holder.source.spec.is_resolved
        self._relatives = Relatives(graph, subject, holder) if holder and is_in_type else None
        self._verdicts: dict[Meaning, Certainty] = {}
        self._rivals: dict[str, Judge | None] = {}  # By the repository of the word.

    def verdict(self, source: ParsedFile, occurrence: Occurrence) -> tuple[Role, Certainty]:
        if self._source is None or source.top == self._source.top:
            return self._by_meaning(source, occurrence)
        return self._in_other_repository(source, self._source, occurrence)

    def _in_other_repository(
        self, source: ParsedFile, home: ParsedFile, occurrence: Occurrence
    ) -> tuple[Role, Certainty]:
        files, meaning = self._graph.files, occurrence.meaning
        role, certainty = self._for_rival(source)._by_meaning(source, occurrence)
        if certainty <= TEXT or meaning is None:
            return role, certainty
        is_user = files.can_refer(source, home)
        if certainty is POSSIBLE and not meaning.symbols:
            is_user = files.can_mean(source, self._subject.symbols[0] if self._subject.symbols else Vertex(home))
        # A library may call what its user overrides.
        is_used = bool(meaning.symbols or meaning.scopes) and home.spec.is_resolved and files.can_refer(home, source)
        if not (is_user or (is_used and source.family == home.family)):
            return role, TEXT if role is Role.STRING else OTHER
        return role, min(certainty, LIKELY) if is_in_doubt(files, source, home) else certainty

    def _for_rival(self, source: ParsedFile) -> "Judge":
        """Return the judge of the subject's twin, if a file is resolved against a rival of the subject's repository."""
        symbols = self._subject.symbols
        if not symbols or source.family != symbols[0].source.family:
            return self
        if source.top not in self._rivals:
            twin = as_seen_by(self._graph.files, source, symbols[0])
            self._rivals[source.top] = None if twin == symbols[0] else Judge(self._graph, subject_of(self._graph, twin))
        return self._rivals[source.top] or self

    def _by_meaning(self, source: ParsedFile, occurrence: Occurrence) -> tuple[Role, Certainty]:
        meaning, (role, _, form) = occurrence.meaning, occurrence.reading
        if meaning is None:
            return role, TEXT
        if self._source is None:
            return role, TEXT if form is Form.WORD or role is Role.STRING else POSSIBLE
        if source.family != self._source.family and not meaning.path:
            # Only a binding to that language's own code rules out a call across languages.
            is_bound = (meaning.symbols or meaning.scopes or meaning.is_bare) and not meaning.is_open
            is_other = is_bound or (meaning.is_bare and self._needs_receiver)
            return role, TEXT if role is Role.STRING else OTHER if is_other else POSSIBLE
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
        if self._relatives and self._relatives.overrides(meaning):
            return Role.OVERRIDE, EXACT
        if self._is_member and meaning.also and certainty >= LIKELY:  # It fills in the member, in a literal.
            return Role.OVERRIDE, LIKELY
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
        if (self._is_loose and not meaning.scopes) or not self._handed_on.isdisjoint(meaning.symbols):
            return POSSIBLE
        if meaning.is_bare and self._needs_receiver and not meaning.symbols:
            return OTHER
        related = self._of_relatives(meaning) if self._is_member else OTHER
        if related is OTHER and meaning.is_replaceable and self._is_member and not self._is_variable:
            return POSSIBLE
        if related > OTHER or not (meaning.is_open or meaning.is_guess) or self._is_variable:
            return related
        if meaning.is_bare and self._is_only_global:
            return LIKELY
        return LIKELY if meaning.is_dynamic and self._is_unique_constant and self._is_setting(meaning) else POSSIBLE

    def _of_relatives(self, meaning: Meaning) -> Certainty:
        """Only in a language that is resolved can another member be known not to replace the subject."""
        assert self._source
        if not self._source.spec.is_resolved or not all(each.source.spec.is_resolved for each in meaning.symbols):
            return POSSIBLE if any(symbol.kind in MEMBER_KINDS for symbol in meaning.symbols) else OTHER
        return self._relatives.certainty(meaning) if self._relatives else OTHER

    def _is_declared_in(self, meaning: Meaning) -> bool:
        """Overloads and a field and a method of one name share their type, so there the symbols alone decide."""
        if self._subject.holder not in meaning.scopes:
            return False
        assert self._source
        return not meaning.symbols or bool(self._source.spec.mentions.member_prefixes)

    def _of_macro(self, meaning: Meaning) -> Certainty:
        """A macro replaces its name wherever that stands, unless another file's macro of that name does."""
        return POSSIBLE if any(symbol.kind == "macro" for symbol in meaning.symbols) else LIKELY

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
        own = (other for other in named if other.source.top == self._subject.symbols[0].source.top)
        return all(other in self._symbols or other.is_test for other in own)

    def _is_setting(self, meaning: Meaning) -> bool:
        """A library's object or function must be named after the subject's file, as `override_settings` is."""
        assert self._source
        own = _PATH_SEPARATOR.split(self._source.local_path)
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
        folders = symbol.source.local_path.rpartition(".")[0].lower().split("/")
        written, ending = [part.lower() for part in parts[: -len(own) or None]], parts[len(parts) - len(own) :]
        if ending != own or len(written) < 2:
            return False
        is_named_after_type = bool(own) and folders[-1] == own[0].lower()
        return folders[: -1 if is_named_after_type else None][-len(written) :] == written
