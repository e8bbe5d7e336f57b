"""Records Lombok's annotations in the scope of the class that they add to."""

from tree_sitter import Node

from satori.extract.expressions import Expression, Import, Member
from satori.extract.facts import NO_SYMBOL
from satori.extract.parsing import parts_of
from satori.extract.reader import Reader
from satori.extract.uses import CLASS, Use
from satori.languages.java.terms import LOMBOK_CLASS, LOMBOK_PREFIX, Annotated, Annotations, Builder, Field

_LOGS = ("Slf4j", "XSlf4j", "Log", "Log4j", "Log4j2", "CommonsLog", "JBossLog", "Flogger")
# The names that a wildcard import of each package brings, as far as they matter here.
_BY_PACKAGE = {
    "lombok": {
        *("Getter", "Setter", "With", "Data", "Value", "Builder", "Singular", "NonNull", "CustomLog", "val"),
        *("NoArgsConstructor", "RequiredArgsConstructor", "AllArgsConstructor", "ToString", "EqualsAndHashCode"),
    },
    "lombok.experimental": {
        *("Accessors", "SuperBuilder", "FieldDefaults", "NonFinal", "Tolerate", "Wither", "ExtensionMethod"),
    },
    **{
        f"lombok.extern.{package}": set(_LOGS)
        for package in ("slf4j", "java", "log4j", "apachecommons", "jbosslog", "flogger")
    },
}


class LombokReading:
    def __init__(self, reader: Reader) -> None:
        self.reader = reader
        self.is_used = b"lombok" in reader.source

    def own_name(self, written: str) -> str:
        """Return the simple name of a type if it is Lombok's, and else the empty string. Spring has a `@Value` too."""
        if written.startswith("lombok."):
            return written.rpartition(".")[2]
        first, _, nested = written.partition(".")
        file = self.reader.scopes[0]
        if first in file.names:
            imported = file.names[first][0].value
            owner = imported.owner if isinstance(imported, Member) else None
            is_own = isinstance(owner, Import) and owner.module.partition(".")[0] == "lombok"
        else:
            is_own = any(first in _BY_PACKAGE.get(getattr(each, "module", ""), ()) for each in file.wildcards)
        return (nested or first) if is_own else ""

    def note_class(self, node: Node, name: Node) -> None:
        """Record the annotations of the class whose scope is open."""
        if annotations := self._annotations(node):
            self._annotated(self.reader.number, name).annotations = annotations

    def note_field(self, declaration: Node, name: Node, value: Expression, has_value: bool) -> None:
        """Record a field or a record's component. Lombok passes over those whose name starts with `$`."""
        reader = self.reader
        annotations = self._annotations(declaration)
        written = reader.text(name)
        if reader.scope.kind != CLASS or written.startswith("$"):
            return
        modifiers = {modifier.type for modifier in declaration.children[0].children}
        symbol = reader.layout.named.get(name.start_byte, NO_SYMBOL)
        field = Field(written, symbol, value, annotations, "static" in modifiers, "final" in modifiers, has_value)
        self._annotated(reader.number, name).fields.append(field)

    def note_method(self, node: Node, name: Node, parameters: list[tuple[Node, Expression]]) -> None:
        """Record what the annotations of the method or constructor whose scope is open add to its class."""
        reader = self.reader
        annotations = self._annotations(node)
        if not annotations or reader.scopes[reader.scope.parent].kind != CLASS:
            return
        holder = self._annotated(reader.scope.parent, name)
        if "Tolerate" in annotations:
            holder.tolerated.append(reader.number)
        if "Builder" in annotations:
            fields = [
                Field(reader.text(parameter), NO_SYMBOL, value, self._annotations(parameter.parent or parameter))
                for parameter, value in parameters
            ]
            holder.builders.append(Builder(reader.number, annotations["Builder"], fields))

    def _annotated(self, number: int, name: Node) -> Annotated:
        scope = self.reader.scopes[number]
        if scope.extra is None:
            scope.extra = Annotated({}, [], [], [])
            self.reader.refer(Use.EXTENDED, name, None, key=LOMBOK_CLASS)
        found: Annotated = scope.extra
        return found

    def _annotations(self, declaration: Node) -> Annotations:
        found: Annotations = {}
        first = declaration.children[0] if declaration.children else None
        for annotation in parts_of(first) if first and first.type == "modifiers" else ():
            written = annotation.child_by_field_name("name")
            if written is None or not (name := self.own_name(self.reader.text(written))):
                continue
            found[name] = dict(map(self._argument, parts_of(annotation.child_by_field_name("arguments"))))
            for prefix in found[name].get("prefix", ()):
                self.reader.refer(Use.EXTENDED, written, prefix, key=LOMBOK_PREFIX)
        return found

    def _argument(self, argument: Node) -> tuple[str, list[str]]:
        """Return an argument's name and its values: strings without their quotes, and constants without their type."""
        text = self.reader.text
        is_named = argument.type == "element_value_pair"
        value = argument.children[-1] if is_named else argument
        listed = parts_of(value) if value.type == "element_value_array_initializer" else [value]
        values = [text(each).removesuffix(".class").strip('"').rpartition(".")[2] for each in listed]
        return text(argument.children[0]) if is_named else "value", values
