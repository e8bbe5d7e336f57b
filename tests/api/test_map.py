"""`get_context` without a query."""

import pytest
from harness import codes, write

README = """\
# Shop

[![Build](https://example.invalid/b.svg)](https://example.invalid)

> **Note**
> These pages are for the next release.

```
pip install the shop right now
```

Shop is a [till](https://example.invalid) for
**small** stores.
"""
USER = "from shop.ledger import Ledger\n\n\ndef run_{0}(rows):\n    Ledger().post()\n    rows.append({0})\n"
FILES = {
    "README.md": README,
    "pyproject.toml": '[project]\nname = "shop"\n\n[project.scripts]\nshop = "shop.cli:main"\n\n[tool.x]\na = "b"\n',
    "shop/__init__.py": "from shop.ledger import Ledger\n",
    "shop/cli.py": "def main():\n    pass\n",
    "shop/ledger.py": "class Ledger:\n    'Keeps the <b>books</b>, e.g. sales. And more.'\n"
    "    def post(self):\n        pass\n\n\n"
    "class Log:\n    def append(self, x):\n        pass\n",
    "shop/web/__init__.py": '"""The pages that customers see."""\n',
    "shop/web/page.py": "def render():\n    pass\n\n\ndef home():\n    render()\n",
    "tests/test_a.py": "def main():\n    pass\n",
} | {f"shop/job{n}.py": USER.format(n) for n in range(20)}


def parts(reply, part):
    return [item for item in reply["items"] if item["part"] == part]


def test_a_map_has_purpose_entry_points_folders_and_central_symbols(host, repository):
    reply = host.client(repository(FILES)).call("get_context")
    assert [item["text"] for item in parts(reply, "purpose")] == ["Shop is a till for small stores."]
    assert [(item["symbolId"], item["text"]) for item in parts(reply, "entry")] == [
        ("pyproject.toml", 'shop = "shop.cli:main"'),
        ("shop/cli.py::main", "def main()"),
        ("shop/__init__.py", "Ledger"),
    ]
    assert [(each["path"], each["files"], each["holds"], each["purpose"]) for each in reply["folders"]] == [
        ("./", 28, "python", ""),
        ("shop/", 25, "python", ""),
        ("shop/web/", 2, "python", "The pages that customers see."),
        ("tests/", 1, "test", ""),
    ]
    # `append` is called as often as `post`, but never on a `Log`.
    assert [(item["symbolId"], item["why"]) for item in parts(reply, "central")] == [
        ("shop/ledger.py::Ledger", "used in about 21 files (post)"),
        ("shop/web/page.py::render", "used in 1 file"),
    ]
    assert parts(reply, "central")[0]["comment"] == "Keeps the books, e.g. sales."


def test_a_folder_or_a_file_narrows_it_and_edits_change_it(host, repository):
    client = host.client(root := repository(FILES | {"empty/.keep": b"\0"}))
    for path in ("shop/web", "shop/web/page.py"):
        reply = client.call("get_context", path=path)
        assert {item["file"].rpartition("/")[0] for item in reply["items"]} == {"shop/web"}
    assert codes(client.call("get_context", path="empty")) == ["NO_FILES"]
    write(root, {"shop/web/page.py": "def draw():\n    pass\n\n\ndef home():\n    draw()\n"})
    edited = client.call("get_context")
    assert parts(edited, "central")[-1]["symbolId"] == "shop/web/page.py::draw"
    client.call("manage_index", action="reindex")
    assert client.call("get_context")["items"] == edited["items"]


@pytest.mark.parametrize(
    ("name", "text", "purpose"),
    [
        ("doc.go", "// Copyright me.\n\n/*\nPackage a sorts the mail.\n*/\npackage a\n", "Package a sorts the mail."),
        ("lib.rs", "#![no_std]\n//! Sorts all the mail quickly.\n", "Sorts all the mail quickly."),
        ("package.json", '{\n  "description": "Sorts mail",\n  "a": 1\n}\n', "Sorts mail"),
        (
            "README.rst",
            "====\nMail\n====\n\n.. image:: a b c d e\n\nIt sorts all the mail.\n",
            "It sorts all the mail.",
        ),
        ("Cargo.toml", 'description = "Sorts\\nthe \\"mail\\"\\n"\n', 'Sorts the "mail"'),
        ("README.md", "[![Build and run all\nthe checks](a)](b)\n\nIt sorts all the mail.\n", "It sorts all the mail."),
        ("__init__.py", "# note\n\n" * 60 + "import os\n", None),
        ("index.js", "/* Copyright me.\n *\n * You may use this as you wish.\n */\n\nlet a\n", None),
        ("index.js", "/** Adds two numbers together. */\nfunction add() {}\n", None),
    ],
)
def test_where_a_purpose_is_found(host, repository, name, text, purpose):
    reply = host.client(repository({name: text})).call("get_context")
    assert [item["text"] for item in parts(reply, "purpose")] == [purpose] * bool(purpose)


def test_without_resolved_calls_names_count_and_no_entry_point_is_made_up(host, repository):
    files = {"lib/mailer.dart": "class Mailer {\n  send_all() {}\n\n  is_empty() {}\n}\n"}
    files |= {f"lib/a{n}.dart": "go(mailer) {\n  mailer.send_all();\n}\n" for n in range(3)}
    files |= {f"lib/b{n}.dart": "go(list) {\n  list.is_empty();\n}\n" for n in range(5)}
    text = host.client(repository(files)).text("get_context")
    assert "lib/mailer.dart::Mailer (1) named in about 3 files (send_all): class Mailer" in text
    assert "Entry points: no manifest declares one" in text


def test_a_count_that_runs_out_of_time_says_so(host, repository, monkeypatch):
    monkeypatch.setattr("satori.api.context.SURVEY_SECONDS", -1)
    reply = host.client(repository(FILES)).call("get_context")
    assert codes(reply) == ["GRAPH_PARTIAL"] and parts(reply, "entry") and not parts(reply, "central")


def test_entry_points_come_from_examples_only_if_there_are_no_others_and_never_from_docs(host, repository):
    main = "package main\n\nfunc main() {}\n"
    folders = ("docs", "documentation/code", "site/snippets", "tutorials/one", "pkg/fixtures", "go-examples")
    files = {f"{folder}/main.go": main for folder in folders} | {"website/package.json": '{\n"main": "a.js"\n}\n'}

    def entries(files, **more):
        items = host.client(repository(files)).call("get_context", **more)["items"]
        return sorted(item["file"] for item in items if item["part"] == "entry")

    assert entries(files | {"cmd/shop/main.go": main}) == ["cmd/shop/main.go"]
    assert entries(files) == ["go-examples/main.go", "pkg/fixtures/main.go", "website/package.json"]
    assert entries({"docs/main.go": main, "examples/main.go": main}) == ["examples/main.go"]
