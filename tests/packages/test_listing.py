"""Which files of a tree or an archive count, and the limits on them."""

import os
import stat
import zipfile
from contextlib import suppress

import pytest
from harness import write

from satori.core.errors import Denied
from satori.packages import archives, listing
from satori.packages.listing import Listing
from satori.packages.records import Archive, Dependency, Installed, Tree, Unavailable

pytestmark = pytest.mark.filterwarnings("ignore:Duplicate name")


def listed(*parts):
    return Listing(Installed(Dependency("lib", "1.0", "maven"), parts))


def jar(folder, entries, method=zipfile.ZIP_DEFLATED):
    path = folder / "lib-sources.jar"
    with zipfile.ZipFile(path, "w", method) as archive:
        for name, text in entries:
            archive.writestr(name, text)
    return Archive(str(path))


def paths(found):
    return [file.path for file in found.indexed]


def reasons(found):
    return {path: skip.reason for path, skip in found.left_out.items()}


def test_an_archives_odd_entries_are_counted_and_never_read(tmp_path):
    link = zipfile.ZipInfo("org/Link.java")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    odd = ["../Up.java", "/etc/Root.java", "org/../Up.java", "org\\Back.java", "org/New\nLine.java", "org/A.java"]
    entries = [("org/A.java", "class A {}"), *((name, "class Odd {}") for name in odd), (link, "/etc/passwd")]
    bomb = ("org/Bomb.java", bytes(listing.MAX_SOURCE_FILE_BYTES + 1))
    found = listed(jar(tmp_path, [*entries, bomb, (".ssh/config", "x"), ("org/A.class", "x")]))
    assert paths(found) == ["org/A.java"] and found.read("org/A.java") == b"class A {}"
    assert found.refused_count == len(odd)
    assert reasons(found) == {"org/Link.java": "symlink", "org/Bomb.java": "too_large", ".ssh/config": "secret"}
    assert os.listdir(tmp_path) == ["lib-sources.jar"]


def test_an_entry_that_understates_its_size_or_cannot_be_bounded_is_unreadable(tmp_path):
    archive = jar(tmp_path, [("A.java", bytes(1_000_000))])
    data = (tmp_path / "lib-sources.jar").read_bytes()
    (tmp_path / "lib-sources.jar").write_bytes(data.replace((1_000_000).to_bytes(4, "little"), b"\x09\0\0\0"))
    assert listed(archive).read("A.java") is None
    assert listed(jar(tmp_path, [("A.java", "class A {}")], zipfile.ZIP_BZIP2)).read("A.java") is None


@pytest.mark.parametrize(
    ("module", "limit", "error"),
    [
        (listing, "MAX_ENTRIES", Denied),
        (listing, "MAX_TEXT_BYTES", Denied),
        (archives, "MAX_ARCHIVE_BYTES", Unavailable),
        (archives, "MAX_DIRECTORY_BYTES", Unavailable),
    ],
)
def test_a_package_past_a_limit_is_refused(tmp_path, monkeypatch, module, limit, error):
    archive = jar(tmp_path, [(f"A{number}.java", "class A {}") for number in range(200)])
    monkeypatch.setattr(module, limit, 150)
    with pytest.raises(error, match="over 150"):
        listed(archive)


def test_what_is_no_archive_is_refused(tmp_path):
    os.mkfifo(tmp_path / "pipe.jar")
    write(tmp_path, {"text.jar": "not a zip"})
    for name in ("pipe.jar", "text.jar", "gone.jar"):
        with pytest.raises(Unavailable, match="Reinstall"):
            listed(Archive(str(tmp_path / name)))


def test_only_the_named_parts_of_a_tree_belong_and_no_link_is_followed(tmp_path):
    write(
        tmp_path, {f"site/{path}.py": "" for path in ("a/one", "a/cmd/two", "b/three", "b/four", "c")} | {"x/y.py": ""}
    )
    os.symlink(tmp_path / "x", tmp_path / "site/linked")
    only = ("a", "b/three.py", "linked/y.py", "../x/y.py", str(tmp_path / "x/y.py"))
    found = listed(Tree(str(tmp_path / "site"), "lib/", only, without=("a/cmd",)))
    assert paths(found) == ["lib/a/one.py", "lib/b/three.py"]


def test_bulky_tests_are_left_out_and_a_librarys_own_test_support_is_not(tmp_path, monkeypatch):
    write(tmp_path, dict.fromkeys(("lib/test/client.py", "lib/tests/test_client.py", "lib/a_test.go"), "x = 1\n"))
    assert len(paths(listed(Tree(str(tmp_path))))) == 3
    monkeypatch.setattr(listing, "MAX_TEST_BYTES", 10)
    assert paths(listed(Tree(str(tmp_path)))) == ["lib/test/client.py"]


def test_a_wrapper_does_not_stand_for_the_module_that_it_wraps(tmp_path):
    real = "function parseDate(text) { return Number(text); }\nexports.parseDate = parseDate;\n"
    wrapper = "import lib from './index.js';\nexport const parseDate = lib.parseDate;\n"
    write(tmp_path, {"index.js": real, "index.mjs": wrapper, "index.d.ts": "export declare const parseDate: any;\n"})
    found = listed(Tree(str(tmp_path)))
    assert paths(found) == ["index.d.ts", "index.js", "index.mjs"] and "index.d.ts" in found.derived


def test_what_a_compiler_rewrites_is_no_patch(tmp_path):
    source = "// size > 1\nexport function has(size?: Array<1>) { return size?.length > 0; }\n"
    built = "export function has(size) { return (size === null || size === void 0 ? void 0 : size.length) > 0; }\n"
    write(tmp_path, {"lib/src/has.ts": source + "const unused = null;\n", "lib/dist/has.js": built})
    found = listed(Tree(str(tmp_path)))
    assert paths(found) == ["lib/src/has.ts"] and not found.patched


def test_bundles_rank_low_and_what_a_bundler_brought_along_belongs(tmp_path):
    own = {"lib/src/a.js": "first();\n", "lib/src/b.js": "second();\n", "lib/dist/node_modules/c.js": "c()"}
    repeats = {"lib/dist/node/all.cjs": "first();\nsecond();\n", "@types/lib/ts5.0/index.d.ts": "type A = 1;\n"}
    write(tmp_path, own | repeats | {"lib/node_modules/other/index.js": ""})
    found = listed(Tree(str(tmp_path)))
    assert paths(found) == sorted(own | repeats) and found.derived == repeats.keys()


def test_an_archive_that_is_cut_or_damaged_anywhere_is_refused_or_read(tmp_path):
    archive = jar(tmp_path, [("org/A.java", "class A {}"), ("org/B.java", "class B {}")])
    data = (tmp_path / "lib-sources.jar").read_bytes()
    for at in range(len(data)):
        for damaged in (data[:at], data[:at] + b"\xff" + data[at + 1 :]):
            (tmp_path / "lib-sources.jar").write_bytes(damaged)
            with suppress(Unavailable):
                found = listed(archive)
                assert set(map(found.read, found.members)) <= {b"class A {}", b"class B {}", None}
