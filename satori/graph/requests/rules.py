"""What reading HTTP calls must know of each language."""

from msgspec import Struct

NEVER = "(?!)"
VERB = "(?P<verb>(?i:get|post|put|patch|delete|head|options))"


class ClientRules(Struct, frozen=True, kw_only=True):
    """Each field is a pattern. Those of calls match the end of a callee, of at most two names with a dot between."""

    # Calls that make a request
    verbs: str = rf"_*{VERB}"  # Its name says the method, in the group `verb`.
    senders: str = NEVER  # It takes the method as an argument or an option, or else sends GET.
    builders: str = NEVER  # It takes the URL, and another call of its chain says the method.
    annotations: str = NEVER  # It declares a request, in a file that has `declaring`. It may have the group `verb`.
    declaring: str = NEVER
    declared_base: str = NEVER  # An annotation of the type, whose arguments name the service or give a prefix.
    implies_post: str = NEVER  # It is found in a sender's call that has a body and names no method.

    # Clients
    libraries: str = NEVER  # The names of the modules, functions and types that are clients or make them.
    base: str = NEVER  # It stands before a client's base URL.
    mocks: str = NEVER  # In a file that has this, a call that is given a function serves requests.

    # Expressions
    joining: str = r"\+"  # The operator between strings.
    formatters: str = NEVER  # It takes a format and its values.
    wrappers: str = NEVER  # Its result is its first argument, as a URL.
    joiners: str = NEVER  # It joins its arguments with slashes.
    resolvers: str = NEVER  # It takes a path, and then the base.
    needs_brackets: bool = True  # Around a call's arguments.
