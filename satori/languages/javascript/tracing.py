"""Traces the names from outside the repository to their imports, in JavaScript and TypeScript."""

import re

from msgspec.structs import replace

from satori.extract.expressions import Expression, Import, Member, Node
from satori.graph.files import Definition
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.evaluation import Evaluator
from satori.graph.resolving.tracing import RESULT, Tracing, result_of, traced
from satori.graph.resolving.values import Foreign, Module, Origin, Values
from satori.languages.javascript.policy import JavaScriptPolicy

_NODE_MODULES = frozenset((
    "assert", "async_hooks", "buffer", "child_process", "cluster", "console", "crypto", "dgram", "diagnostics_channel",
    "dns", "domain", "events", "fs", "http", "http2", "https", "inspector", "module", "net", "os", "path", "perf_hooks",
    "process", "querystring", "readline", "repl", "stream", "string_decoder", "timers", "tls", "tty", "url", "util",
    "v8", "vm", "worker_threads", "zlib",
))  # fmt: skip
_INVOKERS = ("apply", "call")
_COMMON = frozenset(("apply", "bind", "call", "hasOwnProperty", "toString", "valueOf"))
# A factory may give a string, an array or a promise.
_OF_BUILT_INS = frozenset((
    "catch", "concat", "endsWith", "every", "filter", "finally", "find", "forEach", "includes", "indexOf", "join",
    "map", "match", "pop", "push", "reduce", "replace", "shift", "slice", "some", "sort", "split", "startsWith",
    "substring", "then", "toLowerCase", "toUpperCase", "trim",
))  # fmt: skip


class _File(Node, frozen=True):
    """The module at a path. It is never stored."""

    path: str


class _Declarations(Node, frozen=True):
    """The file that declares a module's types. It is never stored."""

    module: str


class JavaScriptTracing(Tracing, JavaScriptPolicy):
    ecosystem = "npm"
    qualified_names = (
        re.compile(r"(?P<module>(?:@[\w.-]+/)?[\w-]+(?:/[\w-]+)*)(?P<members>.*)"),
        re.compile(r"(?P<module>[\w-]+\.[\w-]+(?:/[\w-]+)*)(?P<members>.*)"),  # Such as `socket.io`.
    )

    @classmethod
    def is_standard(cls, module: str) -> bool:
        return module.startswith(("node:", "bun:")) or module.partition("/")[0] in _NODE_MODULES

    @classmethod
    def entries(cls, module: str) -> list[Expression]:
        """Prefer source to what is built from it. Types, and what is put together at run time, are only declared."""
        parts = module.split("/")
        size = 2 if module.startswith("@") else 1
        package = "/".join(parts[:size])
        source = "/".join((package, "src", *parts[size:]))
        types = "/".join(("@types", package.removeprefix("@").replace("/", "__"), *parts[size:]))
        written = [_File(f"{source}/index.ts"), _File(f"{source}.ts"), _File(f"{module}/index.js")]
        declared = [_File(f"{module}/index.d.ts"), _File(f"{types}/index.d.ts"), _File(f"{types}.d.ts")]
        return [*written, Import(module), _Declarations(module), *declared]

    @classmethod
    def readings(cls, owner: Expression, name: str) -> list[Expression]:
        found = super().readings(owner, name)
        if isinstance(owner, Import | _File | _Declarations):
            found.append(Member(Member(owner, "default"), name))
        return found

    def is_common(self, member: str) -> bool:
        return member in _COMMON

    def made_by(self, callee: Origin) -> Origin | None:
        """Take `express()`, `express.Router()` and `axios.create()` for factories."""
        is_factory = not callee.names or callee.names[-1].startswith("create") or callee.names[-1] == "Router"
        return result_of(callee) if is_factory else None

    def as_member(self, found: Values, owner: Foreign, name: str) -> Values:
        """Let a default export stand for its module, as `module.exports` does, and a prototype for an instance."""
        if name == "default" and owner.origin and not owner.origin.names:
            return (owner,)
        if name in _INVOKERS and owner.origin and owner.origin.names and not owner.origin.is_instance:
            return (owner,)
        if name == "prototype" and owner.origin:
            return traced(found, replace(owner.origin, is_instance=True))
        if name in _OF_BUILT_INS and owner.origin and owner.origin.names[-1:] == (RESULT,):
            return found
        return super().as_member(found, owner, name)

    def evaluators(self) -> dict[type, Evaluator]:
        return super().evaluators() | {_File: self._file, _Declarations: self._declarations}

    def _file(self, engine: Engine, node: _File, where: Definition, at: int, space: int) -> Values:
        source = engine.files.at(node.path)
        return (Module(source.module),) if source else ()

    def _declarations(self, engine: Engine, node: _Declarations, where: Definition, at: int, space: int) -> Values:
        source = self.project.found(node.module, where.source).types
        return (Module(source.module),) if source else ()
