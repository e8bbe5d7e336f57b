"""Decides which files of a root are indexed. A scan and a question about one file go through the same steps."""

import os
import re
from collections.abc import Callable

from msgspec import Struct
from msgspec.structs import replace

from satori import profiles
from satori.core.errors import Invalid
from satori.launcher.state import state_root
from satori.source import git
from satori.source.absolute import anchored_at_root
from satori.source.config import FILE_NAME, Config, load_config
from satori.source.denylist import denylist
from satori.source.filetypes import OTHER, categories, language_of, language_of_script
from satori.source.ignore_files import IgnoreFile, deciding_rule, load_ignore_file
from satori.source.patterns import Patterns
from satori.source.reading import SourceFile, read_bytes
from satori.source.reasons import Skip, unreadable
from satori.source.stamps import ReadSet

RULE_NAMES = (".git", ".gitignore", ".satoriignore")  # They bear on the other entries of their folder.
NOTES_FOLDER = ".satori/notes"

_VERSION_CONTROL = frozenset((".git", ".hg", ".svn", ".jj"))
_EVERYTHING = Patterns(["*"])
BAD_NAME = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


class Folder(Struct):
    """A folder that is entered, with the rules in force inside it."""

    path: str  # Absolute, with a final slash.
    tree: git.WorkTree
    entries: dict[str, os.DirEntry[str]] = {}
    gitignores: tuple[IgnoreFile, ...] = ()
    satoriignores: tuple[IgnoreFile, ...] = ()
    included: bool = False  # By `include`, itself or a folder above it.
    only_included: Skip | None = None  # It is left out, and entered only because `include` names something inside.
    only_tracked: Skip | None = None  # It is left out, and entered only because git tracks something inside.
    has_manifest: bool = False
    flaws: tuple[str, ...] = ()  # Of the ignore files that it adds.
    top: str = ""  # The path from the root of the clone that it is in, with a final slash. Empty outside clones.
    excludes: tuple[IgnoreFile, ...] = ()  # Those of the clones that it is in.

    @property
    def rules(self) -> object:
        """Return a value that changes with the rules. Until it does, an unchanged entry keeps its verdict."""
        only = self.included, self.only_included, self.only_tracked
        clone = self.top, self.excludes
        return self.tree, self.tree.revision, self.gitignores, self.satoriignores, self.has_manifest, only, clone


Verdict = Folder | SourceFile | Skip  # An entry is entered, indexed or left out.


class Admission:
    """The rules of one root, as they are on disk now.

    The scan notices a change to an ignore file in a folder that it enters. `read_set` covers all other sources of
    rules.
    """

    def __init__(self, root: str, before_listing: Callable[[str], None] | None = None) -> None:
        self.root = root
        self.read_set = ReadSet()
        self.config = self._read_config()
        self._before_listing = before_listing
        self._trees: dict[tuple[str, str | None], git.WorkTree] = {}
        taken = profiles.load("profiles")[self.config.profile]
        self._languages = frozenset(name for name, category in categories().items() if category in taken)
        self._state_root = state_root()
        self._denylist = denylist()
        self._outside_profile = Skip("profile", f"profile `{self.config.profile}`")

    def is_unchanged(self) -> bool:
        return self.read_set.is_unchanged() and not any(tree.index_changed() for tree in self._trees.values())

    def tracking_changes(self) -> list[str]:
        """List the paths from the root that git has started or stopped tracking.

        Git rewrites its index all the time, and that should not cost a walk of the tree.
        """
        paths = (f"{tree.top}/{path}" for tree in self._trees.values() for path in tree.reread_index())
        return [path[len(self.root) + 1 :] for path in paths if path.startswith(f"{self.root}/")]

    def git_flaws(self) -> list[str]:
        return [tree.flaw for tree in self._trees.values() if tree.flaw]

    @staticmethod
    def refuses_as_root(root: str) -> Skip | None:
        """Say why a folder may not be a root. A folder that no setting can admit cannot be made a root either."""
        for name in root.split("/"):
            if name in _VERSION_CONTROL:
                return Skip("version_control")
            if denylist().secrets.has_folder(name):
                return Skip("secret")
        if f"/{NOTES_FOLDER}/" in f"{root}/":
            return Skip("notes")
        return Skip("bad_name") if BAD_NAME.search(root) else None

    def top(self) -> Folder:
        """List the root folder. Raise OSError if that fails."""
        return self._with_own_rules(self._inherited(), self._list(self.root))

    def explain(self, path: str) -> Verdict | None:
        """Return the verdict on a path from the root, or None if there is no such entry."""
        verdict: Verdict = self.top()
        for name in filter(None, path.split("/")):
            if isinstance(verdict, Skip):
                break
            if not isinstance(verdict, Folder) or name not in verdict.entries:
                return None
            verdict = self.judge(verdict, verdict.entries[name])
        return verdict

    def judge(self, folder: Folder, entry: os.DirEntry[str]) -> Verdict:
        """Decide whether an entry of `folder` is entered, indexed or left out."""
        try:
            return self._judge(folder, entry)
        except OSError as error:
            return unreadable(error)

    def _read_config(self) -> Config:
        self.read_set.record(f"{self.root}/{FILE_NAME}")
        config = load_config(self.root)
        include = anchored_at_root(config.include, self.root, self.read_set)
        exclude = anchored_at_root(config.exclude, self.root, self.read_set)
        return replace(config, include=include, exclude=exclude)

    def _judge(self, folder: Folder, entry: os.DirEntry[str]) -> Verdict:
        name = entry.name
        path = entry.path[len(self.root) + 1 :]
        is_folder = entry.is_dir(follow_symlinks=False)
        if refused := self._refused_always(entry, path, is_folder, folder.top):
            return refused
        for excludes in folder.excludes:
            pattern = excludes.patterns.match(entry.path[len(excludes.base) :], name, is_folder)
            if pattern and not pattern.negated:
                return Skip("excluded", f"`{pattern.text}` in {excludes.name}")

        config = self.config
        include = config.include.match(path, name, is_folder) if config.include.patterns else None
        exclude = config.exclude.match(path, name, is_folder) if config.exclude.patterns else None
        named = include is not None and not include.negated and (include.anchored or not folder.only_included)
        included = named or (folder.included and include is None)
        skip = only_tracked = None
        if exclude and not exclude.negated:
            skip = Skip("excluded", f"`{exclude.text}` in {FILE_NAME}")
            included = False
        elif not included:
            skip, only_tracked = self._ignored(folder, entry, is_folder)
        if not is_folder:
            return skip or self._file(entry, path, included, named, folder.top)
        if skip and not config.include.reaches_into(path):
            return skip

        entries = self._list(entry.path)
        if ".git" in entries and git.is_linked_worktree(entry.path):
            return Skip("worktree", depends_on_content=True)
        if not included and not skip:
            skip = self._tool_output(folder, entry, entries)
            if skip and not config.include.reaches_into(path):
                return skip
        inner = replace(folder, path=f"{entry.path}/", included=included, only_included=skip, only_tracked=only_tracked)
        inner.flaws = ()
        return self._with_own_rules(inner, entries)

    def _refused_always(self, entry: os.DirEntry[str], path: str, is_folder: bool, top: str) -> Skip | None:
        """Apply the rules that no setting lifts."""
        name = entry.name
        if name in _VERSION_CONTROL:
            return Skip("version_control")
        secrets = self._denylist.secrets
        if is_folder:
            is_secret = secrets.has_folder(name)
        elif top:  # A clone that is called `docs` is no folder of harmless examples.
            is_secret = secrets.has_file(f"{self.root}/{top[:-1]}", path[len(top) :], name)
        else:
            is_secret = secrets.has_file(self.root, path, name)
        if is_secret:
            return Skip("secret")
        if name == "notes" and entry.path.endswith(f"/{NOTES_FOLDER}"):
            return Skip("notes")
        return self._unusable(entry, is_folder)

    def _unusable(self, entry: os.DirEntry[str], is_folder: bool) -> Skip | None:
        if not entry.name.isprintable() and BAD_NAME.search(entry.name):
            return Skip("bad_name")
        if is_folder:
            return Skip("state") if entry.path == self._state_root else None
        if entry.is_file(follow_symlinks=False):
            return None
        return Skip("symlink" if entry.is_symlink() else "special_file")

    def _ignored(self, folder: Folder, entry: os.DirEntry[str], is_folder: bool) -> tuple[Skip | None, Skip | None]:
        """Apply the ignore files and the denylist.

        Return why the entry is left out, and why git would ignore it if it is in only because it is tracked.
        """
        if folder.only_included:
            return folder.only_included, None
        ignored = None
        if ours := folder.satoriignores and deciding_rule(folder.satoriignores, entry.path, entry.name, is_folder):
            if ours.ignores:
                return Skip("satoriignore", ours.description), None
        elif folder.only_tracked:
            ignored = folder.only_tracked
        else:
            gits = deciding_rule(folder.gitignores, entry.path, entry.name, is_folder)
            if gits and gits.ignores:
                ignored = Skip("gitignore", gits.description)
        if ignored and not self._is_tracked(folder, entry):
            return ignored, None
        return self._denylist.always(entry.name, is_folder), ignored

    def _tool_output(
        self, folder: Folder, entry: os.DirEntry[str], children: dict[str, os.DirEntry[str]]
    ) -> Skip | None:
        """Recognise a folder that a build or a package manager filled."""
        output = self._denylist.unless_tracked(entry.name, folder.has_manifest, children)
        if output and not self._is_tracked(folder, entry):
            return output
        return self._denylist.installed(entry, children)

    def _is_tracked(self, folder: Folder, entry: os.DirEntry[str]) -> bool:
        return folder.tree.tracks(entry.path[len(folder.tree.top) + 1 :])

    def _file(self, entry: os.DirEntry[str], path: str, included: bool, named: bool, top: str) -> SourceFile | Skip:
        language = (self.config.languages and self.config.language_of(entry.name)) or language_of(entry.name)
        may_be_script = language == OTHER and "." not in entry.name
        if may_be_script:
            language = language_of_script(read_bytes(entry.path, 128))
        if language not in self._languages and not named:
            return replace(self._outside_profile, depends_on_content=True) if may_be_script else self._outside_profile
        if entry.stat(follow_symlinks=False).st_size > self.config.max_file_bytes:
            return Skip("too_large", f"the limit is {self.config.max_file_bytes:,} bytes", depends_on_content=True)
        return SourceFile(path, language, included, top)

    def _list(self, path: str) -> dict[str, os.DirEntry[str]]:
        if self._before_listing:
            self._before_listing(path)
        with os.scandir(path) as entries:
            return {entry.name: entry for entry in entries}

    def _with_own_rules(self, folder: Folder, entries: dict[str, os.DirEntry[str]]) -> Folder:
        """Add the rules that the folder itself holds. A nested repository does not inherit git's."""
        if ".git" in entries and folder.path[:-1] != folder.tree.top and git.git_dir(folder.path):
            is_clone = not self._is_submodule(folder)
            fresh = self._work_tree(folder.path[:-1])
            folder.tree = fresh.tree
            folder.gitignores = fresh.gitignores
            folder.flaws = fresh.flaws
            folder.only_tracked = None
            if is_clone:
                self._enter_clone(folder)
        folder.entries = entries
        folder.has_manifest = self._denylist.has_manifest(entries)
        if ".gitignore" in entries:
            folder.gitignores = self._load(f"{folder.path}.gitignore", folder) + folder.gitignores
        if ours := entries.get(".satoriignore"):
            if ours.is_symlink():
                self.read_set.record(ours.path)
            folder.satoriignores = self._load(ours.path, folder) + folder.satoriignores
        return folder

    def _is_submodule(self, folder: Folder) -> bool:
        """Tell whether a repository is part of the one around it, whose work tree the folder still has."""
        if not folder.tree.directory:
            return False
        self.read_set.record(f"{folder.tree.top}/.gitmodules")
        return git.is_submodule(folder.path[:-1])

    def _enter_clone(self, folder: Folder) -> None:
        """Add a clone's own `exclude`. Its other settings could lift the root's rules, and so do not apply."""
        folder.top = folder.path[len(self.root) + 1 :]
        folder.included = False  # To include a clone that the root ignores is not to include what the clone ignores.
        self.read_set.record(folder.path + FILE_NAME)
        try:
            patterns = anchored_at_root(load_config(folder.path[:-1]).exclude, folder.path[:-1], self.read_set)
            name = folder.top + FILE_NAME
        except Invalid as error:
            patterns = _EVERYTHING
            name = f"place of the broken {folder.top}{FILE_NAME}"
            folder.flaws += (f"{folder.top} is left out, since it is not known what it excludes. {error}",)
        if patterns.patterns:
            folder.excludes += (IgnoreFile(name, folder.path, patterns),)

    def _work_tree(self, top: str) -> Folder:
        key = top, git.git_dir(top)
        folder = Folder(f"{top}/", self._trees.setdefault(key, git.WorkTree(*key, self.read_set)))
        for path in folder.tree.exclude_files():
            self.read_set.record(path)
            folder.gitignores += self._load(path, folder)
        return folder

    @staticmethod
    def has_rules_above(root: str) -> bool:
        """Say quickly whether any folder above has a file that could leave the root out."""
        folder = root
        while folder:
            folder = folder.rpartition("/")[0]
            if os.access(f"{folder}/{FILE_NAME}", os.F_OK) or os.access(f"{folder}/.satoriignore", os.F_OK):
                return True
        return False

    def hidden_from_above(self) -> Skip | None:
        """Say why a `.satoriignore` or an `exclude` above the root leaves out the root itself, if one does."""
        rules = self._own_rules_above()
        return rules if isinstance(rules, Skip) else None

    def _inherited(self) -> Folder:
        """Gather the rules from above the root. They are dropped if they leave out the root, which a person chose."""
        folder = self._inherited_from_git()
        rules = self._own_rules_above()
        if not isinstance(rules, Skip):
            folder.satoriignores = rules
        return folder

    def _own_rules_above(self) -> tuple[IgnoreFile, ...] | Skip:
        if git.git_dir(self.root):
            return ()
        top = git.top_level_above(self.root) or "/"
        above = f"{top.rstrip('/')}/"
        rules: tuple[IgnoreFile, ...] = ()
        for name in os.path.relpath(self.root, top).split("/"):
            rules = self._own_rules_in(above) + rules
            rule = deciding_rule(rules, above + name, name, True)
            if rule and rule.ignores:
                return Skip("satoriignore", rule.description)
            above += f"{name}/"
        return rules

    def _own_rules_in(self, folder: str) -> tuple[IgnoreFile, ...]:
        """Read the `exclude` and the `.satoriignore` of a folder above the root."""
        config_path = f"{folder}{FILE_NAME}"
        ignore_path = f"{folder}.satoriignore"
        self.read_set.record(config_path)
        self.read_set.record(ignore_path)
        excluded = anchored_at_root(load_config(folder[:-1]).exclude, folder[:-1], self.read_set)
        ignored, _ = load_ignore_file(ignore_path, follow_links=True, ignore_case=False)
        files = (config_path, excluded), (ignore_path, ignored)
        return tuple(IgnoreFile(path, folder, patterns) for path, patterns in files if patterns and patterns.patterns)

    def _inherited_from_git(self) -> Folder:
        """Gather git's rules from above a root that is inside a work tree, unless they leave out the root itself."""
        top = None if git.git_dir(self.root) else git.top_level_above(self.root)
        if top is None:
            return self._work_tree(self.root)
        folder = self._work_tree(top)
        for name in os.path.relpath(self.root, top).split("/"):
            self.read_set.record(f"{folder.path}.gitignore")
            folder.gitignores = self._load(f"{folder.path}.gitignore", folder) + folder.gitignores
            rule = deciding_rule(folder.gitignores, folder.path + name, name, True)
            if rule and rule.ignores:
                return self._work_tree(self.root)
            folder.path += f"{name}/"
        return folder

    def _load(self, path: str, folder: Folder) -> tuple[IgnoreFile, ...]:
        ignore_case = folder.tree.ignores_case and not path.endswith("/.satoriignore")
        follow_links = path != f"{folder.path}.gitignore"  # As git does.
        patterns, flaw = load_ignore_file(path, follow_links, ignore_case)
        name = path.removeprefix(f"{self.root}/")
        if flaw:
            folder.flaws += (f"{name} {flaw}.",)
        return (IgnoreFile(name, folder.path, patterns),) if patterns and patterns.patterns else ()
