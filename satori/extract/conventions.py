"""Records of how a language's projects name and lay out their files. Every pattern is a regular expression."""

from collections.abc import Callable, Mapping

from msgspec import Struct


class TestRules(Struct, frozen=True, kw_only=True):
    """Says which files a language's test runners collect."""

    names: str = ""  # Matches the name of a test file, without its extension.
    folders: str = "test"  # Matches the folders that are kept for tests, at any depth.
    defines: str = ""  # Matches the start of a line that shows a file to hold tests.
    ships_lib: bool = False  # What is under `lib/` is shipped, even in a folder such as lib/rack/test/.


class Manifest(Struct, frozen=True):
    """Says what a project's manifest tells about the project."""

    name: str
    command_list: str = ""  # Matches the line that opens a list of commands.
    entry_line: str = ""  # Matches a line that declares an entry point by itself.
    description_rank: int = 0  # Of those in a folder, the lowest describes the package. With 0 it has no description.


class Conventions(Struct, frozen=True, kw_only=True):
    """Says what the name of a file tells about it."""

    generated: str = ""  # Matches the end of a generated file's name.
    stub_suffixes: tuple[str, ...] = ()  # Such a file repeats another's definitions, so it ranks lower.

    # Stack frames
    compiled_suffixes: tuple[str, ...] = ()  # A frame in such a file may be in a compiler's output.
    compiled_from: tuple[str, ...] = ()  # The suffixes that the source of that output may have.
    platform_packages: tuple[str, ...] = ()  # A frame whose name starts with one of these is not the repository's.

    # Entry points
    programs: str = ""  # Matches the name of a file that is run as a program.
    likely_programs: str = ""  # Matches the name of a file that is one if it has a `program_line`.
    program_line: str = ""
    build_script: str = ""  # The name of a file whose `main` does not start the program.
    has_static_keyword: bool = True  # Without it, any method called `main` starts a program.
    fronts: str = ""  # Matches the name of a file that gathers a package's exports.
    folder_front: str = ""  # The name of a file that does so only for the folder that is asked about.
    manifests: tuple[Manifest, ...] = ()

    # What a package says about itself
    package_docs: str = ""  # Matches the name of a file whose first comment describes its folder.
    # By suffix, for files whose description is not an ordinary comment. It takes lines, and blanks all but that text.
    file_docs: Mapping[str, Callable[[list[str]], list[str]]] = {}
