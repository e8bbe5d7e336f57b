"""What people and tools do to a work tree, as a hypothesis strategy. Few names, so that edits keep colliding."""

import os
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path

from harness import git, write
from hypothesis import strategies as st

WORDS = ["fly", "dig", "hop", "run"]  # Of one length.
FOLDERS = ["", "a", "b", "a/b", "a/b/c", "b/a", "build", "a/env", "node_modules", "m.py"]
NAMES = ["m.py", "n.py", "g.js", "r.md", "c.json", "tool", "x.log", "b", ".env"]
MARKERS = ["pyvenv.cfg", "package.json"]  # They change the verdict on their folder, or on `build` beside them.
PATTERNS = ["a", "/b", "b/", "*.py", "!m.py", "a/*", "!a/b", "**/c", "n.py", "*", "!*/", "[", "!build"]
SETTINGS = [
    "",
    'profile = "minimal"',
    'profile = "all-text"',
    'exclude = ["b/"]',
    'include = ["node_modules/", "a/b/m.py"]',
    'include = ["*.log"]\nexclude = ["/a"]',
    "max_file_bytes = 60",
    '[languages]\n".py" = "ruby"',
    "profile = 3",
]


def source(word, kind=0):
    return [
        f"def {word}():\n    return '{word} it'\n",
        f"#!/usr/bin/env python\ndef {word}(): pass\n",
        f"class Big:\n    def {word}(self):\n        return '{word} it'\n\n\ndef rest(): pass\n",
        f"function {word}() {{ return '{word} it' }}\n",
        f"\0\0\0\0{word}\0\0\0\0",
        "",
    ][kind]


def make_tree(folder):
    """With a place beside it for what is moved out."""
    names = ["m.py", "n.py", "tool", "a/m.py", "a/r.md", "a/b/m.py", "a/b/c/n.py", "b/n.py", "b/c.json", "build/m.py"]
    root = write(Path(folder, "root"), {name: source(WORDS[at % len(WORDS)]) for at, name in enumerate(names)})
    git(root, "init", "-q", "--template=")
    git(root, "add", "m.py", "a/b")
    return root


def entries(root):
    found = []
    for folder, folders, files in os.walk(root):
        folders[:] = [name for name in folders if name != ".git"]
        found += (Path(folder, name) for name in (*folders, *files))
    return sorted(found)


def pick(root, at, test=lambda _: True):
    if not (paths := [path for path in entries(root) if test(path) and path.name != "satori.toml"]):
        raise FileNotFoundError
    return paths[at % len(paths)]


def is_file(path):
    return path.is_file() and not path.is_symlink()


def is_folder(path):
    return path.is_dir() and not path.is_symlink()


def remove(path):
    shutil.rmtree(path) if is_folder(path) else path.unlink(missing_ok=True)


def place(root, path):
    """Whatever stands where one of its folders should be becomes a folder."""
    for folder in reversed(Path(path).parents):
        if not is_folder(root / folder):
            remove(root / folder)
            (root / folder).mkdir()
    return root / path


def create(root, path, text):
    if not is_file(target := place(root, path)):
        remove(target)
    target.write_text(text)


def overwrite(root, at, text):
    pick(root, at, is_file).write_text(text)


def save_by_rename(root, at, text):
    target = pick(root, at, is_file)
    target.with_name("save.tmp").write_text(text)
    target.with_name("save.tmp").rename(target)


def edit_keeping_size_and_times(root, at):
    before = (target := pick(root, at, is_file)).stat()
    text = target.read_text()
    if word := next((word for word in WORDS if word in text), None):
        with target.open("r+") as file:
            file.write(text.replace(word, WORDS[WORDS.index(word) - 1]))
    os.utime(target, ns=(before.st_atime_ns, before.st_mtime_ns))


def delete(root, at):
    remove(pick(root, at))


def move(root, at, path):
    pick(root, at).rename(place(root, path))


def move_folder(root, at, path):
    pick(root, at, is_folder).rename(place(root, path))


def swap(root, at, other, folders):
    first, second = (pick(root, n, is_folder) if folders else pick(root, n) for n in (at, other))
    if not (first.is_relative_to(second) or second.is_relative_to(first)):
        aside = first.rename(root.with_name("aside"))
        second.rename(first)
        aside.rename(second)


def edit_outside(root, at, text):
    """The folder leaves the tree, is changed there, and comes back."""
    folder = pick(root, at, is_folder)
    create(folder.rename(root.with_name("outside")), "m.py", text)
    root.with_name("outside").rename(folder)


def make_anew(root, at, text):
    """A file becomes a folder, or a folder a new one that may get the same inode."""
    remove(target := pick(root, at))
    write(target, {"m.py": text})


def become_file(root, at, text):
    remove(target := pick(root, at, lambda path: not is_file(path)))
    target.write_text(text)


def become_link(root, at, other):
    target, pointed = pick(root, at), pick(root, other)
    remove(target)
    target.symlink_to(pointed)


def ignore(root, path, patterns):
    create(root, path, "".join(f"{pattern}\n" for pattern in patterns))


def ignore_everywhere(_, patterns):
    ignore(Path.home(), ".config/git/ignore", patterns)


def configure(root, settings):
    create(root, "satori.toml", f"[index]\n{settings}\n") if settings else remove(root / "satori.toml")


def track(root, at):
    git(root, "add", "-f", pick(root, at))


def untrack(root, at):
    git(root, "rm", "-rfq", "--cached", pick(root, at))


def toggle_repository(root, at):
    folder = pick(root, at, is_folder) if at % 3 else root
    remove(folder / ".git") if (folder / ".git").exists() else git(folder, "init", "-q", "--template=")


def apply(root, edits):
    for name, *arguments in edits:
        with suppress(OSError, subprocess.CalledProcessError):  # Such as moving a folder into itself.
            globals()[name](root, *arguments)


def _paths(names, folders=FOLDERS):
    return st.sampled_from([os.path.join(folder, name) for folder in folders for name in names])


AT, PATHS = st.sampled_from(range(60)), _paths(NAMES)
_TEXT = st.sampled_from([source(word, kind) for kind in range(6) for word in WORDS])
_PATTERNS = st.lists(st.sampled_from(PATTERNS), max_size=3)
_KINDS = [
    (create, PATHS, _TEXT),
    (create, _paths(NAMES[:2]), _TEXT),
    (create, _paths(MARKERS), st.just("{}\n")),
    (overwrite, AT, _TEXT),
    (save_by_rename, AT, _TEXT),
    (edit_keeping_size_and_times, AT),
    (delete, AT),
    (move, AT, PATHS),
    (move_folder, AT, st.sampled_from(FOLDERS[1:])),
    (swap, AT, AT, st.booleans()),
    (edit_outside, AT, _TEXT),
    (make_anew, AT, _TEXT),
    (become_file, AT, _TEXT),
    (become_link, AT, AT),
    (ignore, _paths([".gitignore", ".satoriignore"], FOLDERS[:4]), _PATTERNS),
    (ignore, st.sampled_from([".gitignore", ".git/info/exclude"]), _PATTERNS),
    (ignore_everywhere, _PATTERNS),
    (configure, st.sampled_from(SETTINGS)),
    (track, AT),
    (untrack, AT),
    (toggle_repository, AT),
]
EDITS = st.lists(st.one_of(st.tuples(st.just(edit.__name__), *rest) for edit, *rest in _KINDS), min_size=1, max_size=4)
