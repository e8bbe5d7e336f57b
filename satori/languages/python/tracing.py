"""Traces Python's names from outside the repository to their imports."""

import re
import sys
from itertools import takewhile

from satori.graph.resolving.tracing import Tracing, result_of
from satori.graph.resolving.values import Foreign, Origin, Values
from satori.languages.python.policy import PythonPolicy

_FACTORIES = ("create_", "getLogger", "get_logger")
_ONLY_TYPES = ("typing", "typing_extensions", "collections.abc")  # What they describe is mostly built in.


class PythonTracing(Tracing, PythonPolicy):
    ecosystem = "python"
    qualified_names = (re.compile(r"(?P<module>\w+)(?P<members>\..+)"),)

    @classmethod
    def is_standard(cls, module: str) -> bool:
        return module.partition(".")[0] in sys.stdlib_module_names

    @classmethod
    def imported_name(cls, origin: Origin) -> str:
        """Keep the names that may be modules, since packages share a namespace such as `google.cloud`."""
        return ".".join((origin.module, *takewhile(str.islower, origin.names)))

    def made_by(self, callee: Origin) -> Origin | None:
        """Take a name with a capital for a class."""
        name = callee.names[-1] if callee.names else ""
        if name[:1].isupper():
            return callee
        return result_of(callee) if name.startswith(_FACTORIES) else None

    def as_member(self, found: Values, owner: Foreign, name: str) -> Values:
        if owner.origin and owner.origin.is_instance and owner.origin.module in _ONLY_TYPES:
            return found
        return super().as_member(found, owner, name)
