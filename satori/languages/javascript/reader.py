"""The readers of JavaScript and of the languages that are built on it."""

from collections.abc import Sequence
from typing import ClassVar

from satori.extract.reader import Reader
from satori.extract.uses import Binding, Use
from satori.languages.javascript.assignments import Assignments
from satori.languages.javascript.callbacks import Callbacks
from satori.languages.javascript.calls import Calls
from satori.languages.javascript.declarations import Declarations
from satori.languages.javascript.expressions import Expressions
from satori.languages.javascript.jsdoc import Comments
from satori.languages.javascript.keys import keys_behind
from satori.languages.javascript.members import Members
from satori.languages.javascript.modules import Modules
from satori.languages.javascript.terms import OWN, STATIC


class JavaScriptReader(Reader):
    is_typed: ClassVar[bool] = False  # In TypeScript, comments give no types and assignments declare no members.

    def parts(self) -> Sequence[object]:
        comments = Comments(self)
        members = Members(self)
        expressions = Expressions(self, members)
        callbacks = Callbacks(self, expressions)
        modules = Modules(self, expressions, callbacks)
        assignments = Assignments(self, modules, comments, self.is_typed)
        declarations = Declarations(self, expressions, modules, comments, self.is_typed)
        calls = Calls(self, expressions, callbacks, modules, assignments, self.is_typed)
        return self.with_markup((calls, assignments, declarations, modules, callbacks, comments), members)

    def with_markup(self, parts: Sequence[object], members: Members) -> Sequence[object]:
        """Add the parts that read the markup of a component."""
        return parts

    def note_aliases(self, name: str, binding: Binding, number: int) -> None:
        """Record the other names that a binding stands for.

        A member is seen from other files, even one of a function. So its row stands in the module, and has the number
        of its holder for an argument.
        """
        if binding.value is None or type(binding.value) is int:
            return
        is_member = name.startswith((OWN, STATIC))
        for known in dict.fromkeys(keys_behind(binding.value)):
            if is_member and known != name[1:]:
                self.rows.append((known, Use.ALIAS, binding.at + 1, (0, binding.at, name, (number,))))
            elif not is_member and known != name:
                self.alias(known, name, binding.at, number)


class TypeScriptReader(JavaScriptReader):
    is_typed = True
