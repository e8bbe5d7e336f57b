"""The record of how a language runs code that no call names. Every pattern is a regular expression."""

from msgspec import Struct


class ReachRules(Struct, frozen=True, kw_only=True):
    constructors: str = ""  # Matches the name of a method that runs when an instance is made, beside its type's name.
    implicit_methods: str = ""  # Matches the name of a method that the language or its library calls.
    initializers: str = ""  # Matches the name of a function that runs as its file is loaded.
    type_context: str = ""  # Matches the end of a line's text before a type that is only named, and not made.
    # Found in a line whose indented lines may not run.
    branch: str = r"^[\s}]*+(?:if|elif|elsif|else|unless|case|when|default|except|catch|rescue|for|while)\b|=>"
    loop: str = r"^[\s}]*+(?:for|while)\b"  # Found in a branch whose lines nearly always run.
    imports_all_it_uses: bool = False  # A file sees nothing of another unless it imports that.

    # Test code
    holds_tests: str = ""  # Matches the start of a line of a file that can be run, if `TestRules` accept too much.
    fixture: str = ""  # Found in the head of a function that tests ask for by its name, or by the group `name`.
    fixture_files: str = ""  # Matches the name of a file whose fixtures serve every test in and below its folder.
    shared_setup: str = ""  # Found in the head of a function that runs for every test in and below its folder.

    # Other processes
    starts_process: tuple[str, ...] = ()  # A test that starts a process holds one of these words.
    started_program: str = ""  # Found in such a test, with one of the groups `module`, `script` and `command`.
    declared_command: str = ""  # Found in a manifest, with the groups `command`, `module` and `function`.
    package_front: str = ""  # The stem of the file that is loaded when its folder is imported.
    package_program: str = ""  # The stem of the file that runs when its folder is started.
