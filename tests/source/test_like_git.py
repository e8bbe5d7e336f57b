"""Ignore rules give the files that git itself lists."""

import pytest
from harness import git, write
from hypothesis import example, given, settings
from hypothesis import strategies as st

from satori.source.patterns import Patterns
from satori.source.scan import Scanner

FOLDERS = ["", "a/", "a/a/", "a/b/", "a/b/a/", "b/", "ab/", "é/"]
NAMES = ["c", "ac", "c.x", "C.x", "a.b.x", "!c", "#c", "c ", "[c]", "*", "ü"]
FILES = [folder + name for folder in FOLDERS for name in NAMES]

STEPS = ["a", "b", "c", "*", "**", "?", "??", "a*", "*c", "*.x", "*.b.*", "c.?", "é", "[ab]", "[!a]", "[^/]", "[a-c]*"]
STEPS += ["[c-a]", "[]c]", "[[:upper:]].x", "[[:nope:]]", "[c", r"\[c]", r"\!c", r"\#c", "#c", r"c\ ", r"\*", r"a\/b"]
LINES = st.builds(
    lambda start, steps, end: start + "/".join(steps) + end,
    st.sampled_from(["", "", "/", "!", "!/"]),
    st.lists(st.sampled_from(STEPS), min_size=1, max_size=3),
    st.sampled_from(["", "", "", "/", " ", "\r", "\\"]),
)


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    files = dict.fromkeys(FILES, "") | {"satori.toml": '[index]\nprofile = "all-text"\n'}
    return write(tmp_path_factory.mktemp("ignoring"), files)


@settings(max_examples=200)
@given(top=st.lists(LINES, max_size=6), inner=st.lists(LINES, max_size=3))
@example(top=["?"], inner=[])
@example(top=["a/[^/]"], inner=[r"b\/c"])
@example(top=["*", "!*/", "!*.x"], inner=["/**/a/"])
@example(top=["a/**", "!a/**/", "!a/**/a/**/c"], inner=[])
def test_the_same_files_as_git(root, top, inner):
    if not (root / ".git").exists():
        git(root, "init", "-q")
    write(root, {".gitignore": "\n".join(top), "a/.gitignore": "\n".join(inner)})
    listed = git(root, "ls-files", "-z", "--others", "--exclude-standard").split("\0")[:-1]
    (scanner := Scanner(str(root), watch=False)).scan()
    assert set(scanner.files) == set(listed)


def test_many_wildcards_do_not_hang():
    patterns = Patterns(["*a" * 40 + "b", "**/a/" * 40 + "b"])
    assert patterns.match("a/" * 200 + "a" * 200, "a" * 200, False) is None
    assert patterns.match("a/" * 200 + "b", "b", False).line == 2
