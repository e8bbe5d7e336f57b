"""Traces Python's names from outside the repository to their imports."""

import re
import sys
from itertools import takewhile

from satori.graph.resolving.tracing import Tracing, result_of
from satori.graph.resolving.values import Foreign, Origin, Values
from satori.languages.python.policy import PythonPolicy

_FACTORIES = ("create_", "getLogger", "get_logger")
_OF_BUILT_INS = frozenset((*dir(str), *dir(dict), *dir(list)))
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
        """Leave out what is most likely a method of a built-in type, as in `httpx.__version__.split()`."""
        origin = owner.origin
        if origin and origin.is_instance:
            is_built_in = origin.module in _ONLY_TYPES
        else:
            is_built_in = (owner.name.isupper() or owner.name.startswith("__")) and name in _OF_BUILT_INS
        return found if is_built_in else super().as_member(found, owner, name)
