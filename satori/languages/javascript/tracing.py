"""Traces the names from outside the repository to their imports, in JavaScript and TypeScript."""

from satori.graph.resolving.tracing import Tracing, result_of
from satori.graph.resolving.values import Foreign, Origin, Values
from satori.languages.javascript.policy import JavaScriptPolicy

_NODE_MODULES = frozenset((
    "assert", "async_hooks", "buffer", "child_process", "cluster", "console", "crypto", "dgram", "diagnostics_channel",
    "dns", "domain", "events", "fs", "http", "http2", "https", "inspector", "module", "net", "os", "path", "perf_hooks",
    "process", "querystring", "readline", "repl", "stream", "string_decoder", "timers", "tls", "tty", "url", "util",
    "v8", "vm", "worker_threads", "zlib",
))  # fmt: skip
_COMMON = frozenset(("apply", "bind", "call", "hasOwnProperty", "toString", "valueOf"))


class JavaScriptTracing(Tracing, JavaScriptPolicy):
    ecosystem = "npm"

    @classmethod
    def is_standard(cls, module: str) -> bool:
        return module.startswith(("node:", "bun:")) or module.partition("/")[0] in _NODE_MODULES

    def is_common(self, member: str) -> bool:
        return member in _COMMON

    def made_by(self, callee: Origin) -> Origin | None:
        """Take `axios.create()` and `express.Router()` for factories."""
        name = callee.names[-1] if callee.names else ""
        return result_of(callee) if name.startswith("create") or name == "Router" else None

    def as_member(self, found: Values, owner: Foreign, name: str) -> Values:
        """Let a default export stand for its module, as `module.exports` does."""
        if name == "default" and owner.origin and not owner.origin.names:
            return (owner,)
        return super().as_member(found, owner, name)
