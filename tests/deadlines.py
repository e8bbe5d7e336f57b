"""Extends the deadlines after which Satori answers with what it has, so that no test depends on the machine's speed.

A test of a deadline sets that deadline itself. Hosts and hooks that a test starts load this module through
`sitecustomize`, so it changes each of their modules only when that is imported.
"""

import sys
from importlib.machinery import PathFinder

SECONDS = 60

# A constant is listed under each module that reads it.
DEADLINES = {
    "satori.api.context": ["RESOLVE_SECONDS", "SURVEY_SECONDS"],
    "satori.api.graph": ["RESOLVE_SECONDS", "WALK_SECONDS"],
    "satori.api.commit_symbols": ["COMPARING_SECONDS", "FOLLOWING_SECONDS"],
    "satori.api.impact": ["FURTHER_SECONDS", "TESTS_SECONDS", "TOTAL_SECONDS"],
    "satori.api.leftovers": ["SECONDS"],
    "satori.api.notes.mentions": ["ASIDE_SECONDS"],
    "satori.api.notes.notes": ["ASIDE_SECONDS"],
    "satori.api.paths": ["OFFER_SECONDS", "SEARCH_SECONDS"],
    "satori.api.references": ["RESOLVE_SECONDS"],
    "satori.frontends.cli.hook": ["BRIEF_SECONDS"],
    "satori.frontends.mcp.client_input": ["ROOTS_SECONDS"],
    "satori.graph.impact.commands": ["_SECONDS"],
    "satori.graph.paths": ["_FURTHER_SECONDS"],
    "satori.graph.selection.choice": ["_GUESSING_SECONDS"],
    "satori.history.tracing": ["MAX_SECONDS"],
    "satori.models.served": ["QUERY_SECONDS"],
    "satori.notes.folder": ["_WRITER_SECONDS"],
    "satori.store.vector_stores.lance.store": ["SEARCH_SECONDS"],
}
_ROLES = "satori.api.actor"  # It has the hook's waits, which no variable sets.


def extend_here():
    """Extend the deadlines of this process: those of loaded modules now, and the others as they are imported."""
    for name in (*DEADLINES, _ROLES):
        if name in sys.modules:
            _extend(sys.modules[name])
    sys.meta_path.insert(0, _ExtendingFinder)


def extend_in_processes(folder):
    """Extend the deadlines of each host and hook that has this folder as its PYTHONPATH."""
    call = f"import runpy; runpy.run_path({__file__!r})['extend_here']()"
    with open(folder / "sitecustomize.py", "a") as file:
        file.write(f"import sys\nif {{'satori.host.main', 'hook'}} & set(sys.orig_argv):\n    {call}\n")


def _extend(module):
    if module.__name__ == _ROLES:
        module.HOOK = module.Role(module.HOOK.permissions, SECONDS, SECONDS, SECONDS, module.HOOK.indexing_seconds)
    for name in DEADLINES.get(module.__name__, ()):
        if hasattr(module, name):  # `test_deadlines.py` reports one that has been renamed.
            setattr(module, name, SECONDS)


class _ExtendingFinder:
    @staticmethod
    def find_spec(name, path, _target=None):
        if name not in DEADLINES and name != _ROLES:
            return None
        spec = PathFinder.find_spec(name, path)
        load = spec.loader.exec_module

        def load_and_extend(module):
            load(module)
            _extend(module)

        spec.loader.exec_module = load_and_extend
        return spec
