"""`change_impact` when an edit leaves a symbol in place, and cuts its users off from it."""

import re

import pytest
from harness import git, write

FILES = {
    "t/a.ts": "export function twice() {}\n",
    "t/b.ts": 'import { twice } from "./a";\nexport function doubles() { twice(); }\n',
    "t/core.ts": "export function work() {}\n",
    "t/index.ts": 'export { work as labour } from "./core";\n',
    "t/c.ts": 'import { labour } from "./index";\nfunction labours() { labour(); }\n',
    "js/a.js": "function one() {}\nfunction two() {}\nmodule.exports = { one, two };\n",
    "js/u.js": 'const a = require("./a");\nfunction first() { a.one(); }\nfunction second() { a.two(); }\n',
    "j/S.java": "class S {\nvoid put(int i) {}\nvoid put(String s) {}\n}\n",
    "j/U.java": 'class U {\nvoid text(S s) { s.put("a"); }\nvoid number(S s) { s.put(1); }\n}\n',
    "a/Color.java": "package a;\npublic class Color {\npublic static void mix() {}\n}\n",
    "a/Near.java": "package a;\nclass Near {\nvoid near() { Color.mix(); }\n}\n",
    "b/Far.java": "package b;\nimport a.Color;\nclass Far {\nvoid far() { Color.mix(); }\n}\n",
    "c/S.cs": "class S {\npublic void Put(int i) {}\npublic void Put(string s) {}\n}\n",
    "c/U.cs": 'class U {\nvoid Text(S s) { s.Put("a"); }\nvoid Number(S s) { s.Put(1); }\n}\n',
    "g/go.mod": "module g\n",
    "g/a.go": "package g\ntype I interface {\nM()\n}\ntype A struct{}\nfunc (A) M() {}\nfunc Use(i I) { i.M() }\n",
    "m.py": "def f(): pass\n\nclass Box:\n    def open(self): pass\n",
    "v.py": "from m import f\nfrom m import Box\n\ndef go():\n    f()\n\ndef unpack():\n    Box().open()\n",
}
# The file, what is replaced in it and by what, the functions that are affected, and those of them that are broken.
EDITS = [
    ("t/a.ts", "export ", "", "doubles", "doubles"),
    ("t/a.ts", "export ", "export default ", "doubles", "doubles"),
    ("j/S.java", "String s", "String s, int z", "text", ""),
    ("c/S.cs", "string s", "string s, int z", "Text", ""),
    ("g/a.go", "(A) M()", "(A) M(x int)", "Use", ""),
    ("v.py", "from m import f\n", "", "go", "go"),
    ("v.py", "from m import Box", "from library import Box", "unpack", ""),
    ("v.py", "from m import Box\n", "", "unpack", "unpack"),
    ("a/Color.java", "package a", "package z", "far near", "far near"),
    ("js/a.js", "one, two", "two", "first", "first"),
    ("t/index.ts", "labour", "toil", "labours", "labours"),
    ("t/index.ts", "./core", "library", "labours", ""),
]


def names(entries):
    return " ".join(sorted(re.split("[.:]", entry["symbolId"])[-1] for entry in entries))


@pytest.fixture
def root(repository):
    root = repository(FILES)
    git(root, "add", ".")
    git(root, "commit", "-m", "a commit")
    return root


def test_the_users_that_an_edit_cuts_off(host, root):
    client, found = host.client(root), []
    for path, old, new, *_ in EDITS:
        write(root, FILES | {path: FILES[path].replace(old, new)})
        affected = client.call("change_impact", depth=1)["affected"]
        functions = [entry for entry in affected if entry["kind"] in ("function", "method")]
        broken = [entry for entry in functions if entry["use"] == "dangling"]
        found.append((path, old, new, names(functions), names(broken)))
    assert found == EDITS


def test_the_reply_names_what_is_no_longer_bound(host, root):
    write(root, {"v.py": FILES["v.py"].replace("from m import f\n", "")})
    assert "4 go STILL USES f\n" in host.client(root).text("change_impact")
