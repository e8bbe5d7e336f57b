"""Finds the names of the distributions that a repository declares as dependencies."""

import re

from satori.graph.file_index import FileIndex

_LISTS = re.compile(r"pyproject\.toml|setup\.(?:cfg|py)|Pipfile|environment\.ya?ml|.*requirements.*\.(?:txt|in)")
# A name leads a line, a list's item or a string. Other words that do so are harmless, since only offers are looked up.
_NAME = re.compile(
    r"""(?:^[ \t-]*+|["']|\begg=|_requires *= *)([A-Za-z0-9][\w.-]*+)(?=[ \t]*+(?:$|[\[<>=!~@;#"'(]))""", re.M
)
_CLONED = re.compile(r"\bgit\+\S*/([\w-]++)(?:\.git)?(?![\w/-])")
_NO_DEPENDENCY = re.compile(r"^[ \t]*+(?:#|(?:name|packages|known.first.party|source|include|testpaths) *=).*", re.M)


def normalized(name: str) -> str:
    """Spell a distribution's name as package indexes compare it."""
    return re.sub(r"[-_.]+", "-", name).lower()


def required_names(files: FileIndex) -> set[str]:
    found: set[str] = set()
    for suffix in (".toml", ".cfg", "setup.py", "Pipfile", ".yml", ".yaml", ".txt", ".in"):
        for path in files.paths_with_suffix(suffix):
            is_list = _LISTS.fullmatch(path.rpartition("/")[2]) or "/requirements/" in f"/{path[len(files.top) :]}"
            if is_list and (source := files.at(path)):
                text = _NO_DEPENDENCY.sub("", source.text.decode(errors="replace").replace("\r", ""))
                found.update(map(normalized, _NAME.findall(text) + _CLONED.findall(text)))
    return found
