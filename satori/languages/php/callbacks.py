"""Reads the callbacks that strings name, and the hooks by which WordPress runs them."""

import re

from tree_sitter import Node

from satori.extract.expressions import SELF, Expression, Member, TypeNamed, last_name
from satori.extract.reader import Reader
from satori.extract.uses import Use
from satori.languages.php.expressions import CALLS, STRINGS, Expressions, is_first_class
from satori.languages.php.terms import HOOK, HOOKED, OWN_TYPES, ClassOf, absolute, named

# By the position of the callback: PHP's functions, and then WordPress's.
_TAKING = {
    0: "call_user_func call_user_func_array array_map spl_autoload_register ob_start register_shutdown_function "
    "set_error_handler set_exception_handler fromCallable",
    1: "usort uasort uksort array_filter array_walk array_walk_recursive array_reduce preg_replace_callback "
    "array_find array_find_key array_any array_all "
    "add_action add_filter add_shortcode register_activation_hook register_deactivation_hook register_uninstall_hook",
    2: "add_meta_box add_settings_field add_settings_section wp_add_dashboard_widget",
    4: "add_menu_page add_options_page add_theme_page add_management_page add_dashboard_page add_plugins_page "
    "add_users_page",
    5: "add_submenu_page",
}
_POSITIONS = {name: position for position, names in _TAKING.items() for name in names.split()}
_TAKES_OPTIONS = frozenset((
    "register_rest_route", "register_rest_field", "register_block_type", "register_setting", "register_meta",
    "register_post_meta",
))  # fmt: skip
_ADDS_TO_HOOK = frozenset(("add_action", "add_filter"))
_RUNS_HOOK = frozenset(("do_action", "do_action_ref_array", "apply_filters", "apply_filters_ref_array"))
TAKES_CALLBACK = frozenset((*_POSITIONS, *_TAKES_OPTIONS, *_RUNS_HOOK))

_CALLBACK = rb"""(?:(__NAMESPACE__|__CLASS__|self::class|static::class)\s*+\.\s*+)?['"]([\w\\]*+)(?:::(\w++))?['"]"""
_WHOLE_CALLBACK = re.compile(_CALLBACK)
_OPTION = re.compile(rb"""callback['"]\s*+=>\s*+""" + _CALLBACK + rb"(?!\s*+\.)")
_LISTENER = re.compile(rb"""['"](\w++)['"](?!\s*+=>)""")

_Callback = tuple[int, Expression]  # Where its name starts, and what that names.


class Callbacks:
    def __init__(self, reader: Reader, expressions: Expressions) -> None:
        self.reader = reader
        self.expressions = expressions

    def read(self, name: str, given: list[Node]) -> None:
        """Read the arguments of a function in `TAKES_CALLBACK`."""
        reader = self.reader
        if name in _RUNS_HOOK:
            if hook := self.expressions.string(given[0]):
                reader.refer(Use.PASS, given[0], HOOK + hook)
        elif name in _TAKES_OPTIONS:
            for found in _OPTION.finditer(reader.source, given[0].start_byte, given[-1].end_byte):
                _pass(reader, _spelled(found))
        elif _POSITIONS[name] < len(given):
            argument = given[_POSITIONS[name]]
            callback = self._in_string(argument)
            if name in _ADDS_TO_HOOK:
                callback = callback or self._beside_object(given)
                self._add_to_hook(given[0], callback[1] if callback else self._in_code(argument))
            _pass(reader, callback)

    def _in_string(self, node: Node) -> _Callback | None:
        found = _WHOLE_CALLBACK.fullmatch(self.reader.source, node.start_byte, node.end_byte)
        return _spelled(found) if found else None

    def _beside_object(self, given: list[Node]) -> _Callback | None:
        """Read `$loader->add_action('init', $object, 'method')`, as the usual skeleton of a plugin writes it."""
        method = self.expressions.string(given[2]) if len(given) > 2 else ""
        if not method.isidentifier() or given[1].type in STRINGS:
            return None
        return given[2].start_byte + 1, Member(ClassOf(self.expressions.value(given[1])), method)

    def _in_code(self, node: Node) -> Expression:
        """Return what `[$a, 'f']` or `f(...)` names. These are callbacks wherever they stand."""
        found = None
        if node.type == "array_creation_expression":
            found = self.expressions.method_in(node)
        elif node.type in CALLS and is_first_class(node):
            found = self.expressions.callee(node)
        return found[1] if found else None

    def _add_to_hook(self, name: Node, callee: Expression) -> None:
        """Record it twice: for the way from the hook to its callbacks, and for the way back."""
        if callee and (hook := self.expressions.string(name)):
            self.reader.refer(Use.EXTENDED, name, callee, key=HOOK + hook)
            self.reader.refer(Use.EXTENDED, name, HOOK + hook, key=HOOKED + last_name(callee).lower())


def read_listeners(reader: Reader, body: Node) -> None:
    """Record the methods that Symfony's `getSubscribedEvents` names."""
    for found in _LISTENER.finditer(reader.source, body.start_byte, body.end_byte):
        _pass(reader, (found.start(1), Member(SELF, found[1].decode())))


def _spelled(found: re.Match[bytes]) -> _Callback | None:
    """Read `'f'` and `'A::f'`, whose start `__NAMESPACE__` or `__CLASS__` may give."""
    start, path, method = (part.decode().replace("\\\\", "\\") for part in found.groups(b""))
    if start == "__NAMESPACE__" and path.startswith("\\"):
        meant = named("namespace" + path)
    elif start and start != "__NAMESPACE__" and method and not path:
        meant = "self"
    elif path and not start:
        meant = path if path in OWN_TYPES else absolute(path)
    else:
        return None
    callee = Member(TypeNamed(meant), method) if method else meant
    name = last_name(callee)
    return (found.end() - 1 - len(name), callee) if name else None


def _pass(reader: Reader, callback: _Callback | None) -> None:
    if callback:
        at, callee = callback
        name = last_name(callee)
        reader.rows.append((name, Use.PASS, at + len(name.encode()) + 1, (reader.number, at, callee, None)))
