"""Reads a file: its package, its imports, and then its declarations."""

from satori.extract.expressions import Import, Member
from satori.extract.reader import Anchor
from satori.extract.uses import Binding, Use, Uses
from satori.languages.kotlin.reading import statements, types
from satori.languages.kotlin.reading.cursor import Cursor, Name


class KotlinReader(Cursor):
    def read(self, anchors: list[Anchor], has_errors: bool) -> Uses:
        self.read_scopes()
        return super().read([], has_errors)

    def read_scopes(self) -> None:
        self.scope.extra = ""
        self.each_until(len(self.words), _top_level)
        if any(closer == len(self.words) - 2 for closer in self.closers.values()):  # A bracket is never closed.
            self.unread.append((0, len(self.source)))


def _top_level(cursor: Cursor) -> None:
    if cursor.word == "@" and cursor.peek() == "file":
        cursor.scope.name = types.modifiers(cursor).jvm_name
        if cursor.scope.name:
            cursor.add_reference(Use.EXTENDED, 0, cursor.scope.name)
    elif cursor.take("package"):
        names = _dotted(cursor)
        cursor.scope.extra = package = _joined(names)
        cursor.add_reference(Use.EXTENDED, names[-1].at, Import(package), key=package)
    elif cursor.word == "import" and cursor.peek() not in ("(", "{", ".", "="):
        _import(cursor)
    else:
        statements.statement(cursor)


def _import(cursor: Cursor) -> None:
    cursor.advance()
    names = _dotted(cursor)
    last = names[-1]
    if cursor.take("."):
        cursor.expect("*")
        cursor.scope.wildcards.append(Import(_joined(names)))
        cursor.add_reference(Use.IMPORT, last.at, Import(_joined(names)), key=last.text)
        return
    imported = Member(Import(_joined(names[:-1])), last.text)
    bound = cursor.name() if cursor.take("as") else last
    cursor.bind(bound.text, Binding(imported, bound.at, 0))
    cursor.add_reference(Use.IMPORT, last.at, imported)
    if len(names) > 1 and names[-2].text[:1].isupper():  # The file of a member is found by its class.
        cursor.add_reference(Use.IMPORT, last.at, imported.owner, key=names[-2].text)


def _dotted(cursor: Cursor) -> list[Name]:
    names = [cursor.name()]
    while cursor.word == "." and cursor.peek() != "*":
        cursor.advance()
        names.append(cursor.name())
    return names


def _joined(names: list[Name]) -> str:
    return ".".join(name.text for name in names)
