"""A file or a query that a grammar cannot take costs only its own outline."""

import shutil
from pathlib import Path

import pytest
from harness import codes, ids, write

import satori

NEIGHBOURS = {"a.py": "def before():\n    pass\n", "z.py": "def after():\n    pass\n"}


def assert_neighbours_are_whole(client):
    assert ids(client.search("before")) == ["a.py::before"]
    assert ids(client.search("after")) == ["z.py::after"]


def files_with(client, query):
    return {result["file"] for result in client.search(query, disclosureLimit=20)["results"]}


CRASHES = "".join(f"{' ' * depth}if x:\n" for depth in range(520)) + " " * 520 + 'f"{needle}"\n'
STALLS = "val needle = 1\nval x = " + "(\n" * 150_000  # The time is quadratic in the depth: minutes.


@pytest.mark.parametrize(
    ("file", "text", "cause"), [("m.py", CRASHES, "crashed"), ("m.scala", STALLS, "too long")], ids=["crash", "stall"]
)
def test_a_grammar_that_crashes_or_stalls(world, file, text, cause):
    root = world.repository(NEIGHBOURS | {file: text})
    client = world.client(root)
    (warning,) = client.call("manage_index", action="sync")["warnings"]
    assert warning["code"] == "PARSE_INCOMPLETE" and file in warning["message"] and cause in warning["message"]
    assert_neighbours_are_whole(client)
    assert ids(client.search("needle")) == [file]
    outline = client.call("file_outline", file=file)
    assert outline["symbols"] == [] and codes(outline) == ["PARSE_INCOMPLETE"]
    write(root, {file: "def needle(): Int = 1\n"})
    assert client.call("manage_index", action="sync")["warnings"] == []


def test_deep_nesting_is_searchable(world):
    nested = "(" * 20_000 + "needle" + ")" * 20_000
    files = {"m.py": f"x = {nested}\n", "m.c": f"int x = {nested};\n", "m.ts": f"x = {nested}\n"}
    files |= {"m.md": ">" * 20_000 + " needle\n", "m.yaml": "[" * 20_000 + "needle\n"}
    files["m.js"] = "function f() {\n" * 2000 + "needle\n" + "}\n" * 2000
    client = world.client(world.repository(NEIGHBOURS | files))
    assert files_with(client, "needle") == set(files)
    assert_neighbours_are_whole(client)


def test_a_huge_line_is_skipped_or_with_a_higher_limit_searchable(world):
    root = world.repository(NEIGHBOURS | {"m.json": "[" + '"filler", ' * 500_000 + '"needle"]'})
    client = world.client(root)
    assert_neighbours_are_whole(client)
    assert client.call("manage_index", action="status", file="m.json")["reason"] == "too_large"
    write(root, {"satori.toml": "[index]\nmax_file_bytes = 6_000_000\n"})
    assert ids(client.search("needle")) == ["m.json"]
    for text in (client.text("search_codebase", query="needle"), client.text("read_file", file="m.json")):
        assert "m.json" in text and len(text) < 10_000


def test_a_half_written_function_keeps_the_definitions_above_it(world):
    files = {
        "m.py": "def whole():\n    pass\n\ndef half(needle,\n",
        "m.ts": "function whole() {}\nfunction half() { if (needle\n",
        "m.go": "package m\nfunc whole() {}\nfunc half() { needle(\n",
        "m.rs": "fn whole() {}\nfn half() { let needle =\n",
        "m.c": 'void whole(void) {}\nvoid half(void) { puts("needle\n',
        "m.php": "<?php\nfunction whole() {}\nfunction half() { needle(\n",
        "m.swift": "func whole() {}\nfunc half() { needle(\n",
        "m.dart": "void whole() {}\nvoid half() { needle(\n",
        "m.lua": "function whole() end\nfunction half() needle(\n",
        "m.sh": "whole() { :; }\nhalf() { needle $(\n",
        "m.hs": "whole x = x\nhalf x = (needle\n",
        "m.ex": "def whole, do: 1\ndef half do needle(\n",
        "m.rb": "def whole\nend\ndef half(needle\n",
    }
    client = world.client(world.repository(files))
    assert files_with(client, "needle") == set(files)
    assert sorted(ids(client.search("whole", disclosureLimit=20))) == sorted(f"{file}::whole" for file in files)
    for file in files:
        assert codes(client.call("file_outline", file=file)) == ["PARSE_INCOMPLETE"], file


def test_a_query_that_does_not_fit_its_grammar_costs_only_its_language(own_world):
    copy = shutil.copytree(Path(satori.__file__).parent, own_world.folder / "site/satori")
    (copy / "languages/go/definitions.scm").write_text("(no_such_node name: (_) @name) @function\n")
    root = own_world.repository(NEIGHBOURS | {"m.go": "package m\nfunc needle() {}\n"})
    client = own_world.client(root, PYTHONPATH=str(copy.parent))
    (warning,) = client.call("manage_index", action="sync")["warnings"]
    assert warning["code"] == "PARSE_INCOMPLETE" and "m.go" in warning["message"]
    assert ids(client.search("needle")) == ["m.go"]
    assert_neighbours_are_whole(client)
