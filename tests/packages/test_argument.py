"""Every tool that reads code answers from an installed package."""

import json
import os

import pytest
from harness import NO_MODEL, codes, ids, write
from installed_shop import SHOP, SITE, npm_package, python_package

WIRE = {"name": "wire", "version": "1.2.0", "ecosystem": "python"}
SEND = "wire/_client.py::Client.send"
KEY = "AKIA" + "QW7RT2YU4IO6PA3S"
SOURCE = "export function parseDate(text: string): number {\n  return checkText(text);\n}\n"
BUILT = "export function parseDate(text) {\n  return checkText(text);\n}\n"
DATES = {
    "src/parse.ts": SOURCE + "function checkText(text: string) {\n  return 1;\n}\n",
    "dist/esm/parse.js": BUILT,
    "dist/cjs/parse.js": BUILT.replace("export ", "") + "exports.parseDate = parseDate;\n",
    "dist/parse.d.ts": "export declare function parseDate(text: string): number;\n",
    "dist/parse.js.map": '{"sourcesContent": ["parseDate"]}',
    "dist/only.js": "export function builtOnly() {}\n",
    "build/zones.d.ts": "export interface Zone {}\n",
    "dates.min.js": "function minifiedAway(){}",
    "config.js": f'export const key = "{KEY}";\n',
    ".npmrc": "token=hidden_token\n",
    "node_modules/inner/index.js": "export function nestedAway() {}\n",
}
FILES = SHOP | npm_package("dates", "2.0.0", DATES) | {"package.json": '{"dependencies": {"dates": "2"}}'}
FILES |= npm_package("packed", "1.0.0", {"README.md": "# Packed\n", "packed.min.js": "function a(){}"})


@pytest.fixture
def root(world):
    return world.repository(FILES)


@pytest.fixture
def client(world, root):
    return world.client(root, **NO_MODEL)


def test_each_tool_answers_from_the_package(client, root):
    def ask(tool, **arguments):
        reply = client.call(tool, package="wire", **arguments)
        assert (reply["status"], reply["package"], reply["root"]) == ("ok", WIRE, str(root)), reply
        assert client.text(tool, package="wire", **arguments).startswith("From wire 1.2.0 (python).\n")
        return reply

    assert ids(ask("search_codebase", query="follow redirects"))[0] == SEND
    lines = ask("search_codebase", query='regex:"def (send|get)"', groupBy="line")["matches"]
    assert [(each["file"], each["line"]) for each in lines] == [("wire/_client.py", 5), ("wire/_client.py", 9)]
    assert SEND in json.dumps(ask("get_context", query="follow redirects"))
    assert "wire/_models.py" in json.dumps(ask("get_context"))
    assert "encode" in json.dumps(ask("file_outline", file="wire/_models.py"))
    for symbol in ("Client.send", "wire.Client.send", SEND, "wire/_client.py:6", f"{root}/{SITE}/wire/_client.py:6"):
        assert ask("read_file", symbol=symbol)["symbolId"] == SEND
    edges = {(each["from"], each["to"]) for each in ask("call_graph", symbol="Client.send")["edges"]}
    assert edges == {("wire/_client.py::Client.get", SEND), (SEND, "wire/_models.py::Request.encode")}
    assert {each["file"] for each in ask("find_references", symbol="Request")["references"]} == {
        "wire/_client.py",
        "wire/_models.py",
    }
    assert "wire/_client.py::Client.get" in json.dumps(ask("change_impact", symbol="Request.encode")["affected"])
    assert ids(client.search("follow redirects")) == ["shop.py::follow_redirects_at_home"]


def test_offered_calls_lead_back_to_the_package(world, root):
    client = world.client(world.repository({"a.py": ""}), **NO_MODEL)
    first = client.search("request", package="wire", path=str(root), disclosureLimit=1)
    more = client.call("continue_search", **first["recommendedNextAction"]["args"])
    assert more["package"] == WIRE and more["results"] and not any(each.get("stale") for each in more["results"])
    for tool, arguments in (("find_references", {"symbol": "Request", "limit": 1}), ("read_file", {"symbol": "nope"})):
        call = client.call(tool, package="wire", path=str(root), **arguments)["recommendedNextAction"]
        assert client.call(call["tool"], **call["args"])["package"] == WIRE


def test_a_command_takes_the_flag_and_lists_the_dependencies(world, root):
    read = world.run("read", "Client.send", "--package", "wire", cwd=root, **NO_MODEL)
    assert "Follow redirects" in read.stdout and "From wire 1.2.0" in read.stderr
    listed = json.loads(world.run("list", "--packages", "--json", cwd=root, **NO_MODEL).stdout)["packages"]
    assert [tuple(each.values()) for each in listed] == [
        ("dates", "2.0.0", "npm"),
        ("absent", "", "python"),
        ("wire", "1.2.0", "python"),
    ]


def test_what_cannot_be_answered_says_why(client, root):
    for status, said, tool, arguments in [
        ("invalid", "no commits", "search_codebase", {"query": "x", "scope": "history"}),
        ("invalid", "no commits", "read_file", {"symbol": SEND, "history": 2}),
        ("invalid", "no diff", "change_impact", {}),
        ("invalid", "exclude each other", "search_codebase", {"query": "x", "repos": [str(root)]}),
        ("invalid", "dependency's name", "get_context", {"package": "../wire"}),
        ("not_found", "Did you mean wire?", "get_context", {"package": "wier"}),
        ("not_found", "has no source", "get_context", {"package": "packed"}),
        ("not_found", "install", "get_context", {"package": "absent"}),
        ("not_found", "has wire 1.2.0, and not 1.20", "get_context", {"package": "wire@1.20"}),
        ("not_found", "no source file", "read_file", {"file": "../../../../shop.py"}),
        ("not_found", "no source file", "read_file", {"file": f"{root}/shop.py"}),
        ("denied", "never indexed", "get_context", {"path": "/"}),
    ]:
        reply = client.call(tool, **{"package": "wire"} | arguments)
        assert reply["status"] == status and said in reply["message"], reply


def test_duplicates_crowd_nothing_and_can_be_read(client, root):
    def search(query):
        return client.search(query, package="dates")

    assert {each["file"] for each in search("parseDate kind:function")["results"]} == {"dates/src/parse.ts"}
    assert "3 duplicates" in search("parseDate")["packageRemark"]
    assert ids(search("builtOnly"))[0] == "dates/dist/only.js::builtOnly"
    assert ids(search("Zone"))[0] == "dates/build/zones.d.ts::Zone"
    assert not search("must:nestedAway")["results"] and not search("must:minifiedAway")["results"]
    assert "dates/dist/cjs/parse.js" in json.dumps(search('must:"exports.parseDate"'))
    assert "exports.parseDate" in client.text("read_file", file="dates/dist/cjs/parse.js", package="dates")
    graph = client.call("call_graph", symbol="dates/dist/cjs/parse.js:2", package="dates")
    assert [edge["to"] for edge in graph["edges"]] == ["dates/src/parse.ts::checkText"]

    write(root, {"node_modules/dates/dist/cjs/parse.js": DATES["dist/cjs/parse.js"] + "function patchedIn() {}\n"})
    assert ids(search("patchedIn"))[0] == "dates/dist/cjs/parse.js::patchedIn"


def test_a_patch_to_the_build_that_runs_is_named_though_it_has_no_new_word(world):
    source = "export function fits(size: number) {\n  return size <= 10;\n}\n"
    built = source.replace(": number", "")
    files = npm_package("fits", "1.0.0", {"src/index.ts": source, "dist/index.js": built})
    root = world.repository(files | {"package.json": "{}", ".gitignore": "node_modules"})
    file = root / "node_modules/fits/dist/index.js"
    client = world.client(root, **NO_MODEL)

    def remark_after(text, seconds_later=0):
        file.write_text(text)
        os.utime(file, (0, (root / "node_modules/fits/package.json").stat().st_mtime + seconds_later))
        return client.call("read_file", symbol="fits/src/index.ts::fits", package="fits")["packageRemark"]

    assert remark_after(built) == "Not indexed: 1 duplicate."
    assert "read_file does not" not in client.text("search_codebase", query="must:fits files:all", package="fits")
    for old, new, seconds_later in (("<=", ">=", 0), ("10", "20", 0), ("size <=", "-size <=", 3600)):
        assert "Probably patched: fits/dist/index.js." in remark_after(built.replace(old, new), seconds_later)
        assert new in client.text("read_file", symbol="fits/dist/index.js::fits", package="fits")
        assert "fits/dist/index.js::fits" in ids(client.search("must:return", package="fits"))
    write(root, {"patches/fits+1.0.0.patch": ""})
    assert "patches it with patches/fits+1.0.0.patch." in remark_after(built)


def test_secrets_and_links_stay_withheld(client, root, tmp_path):
    write(tmp_path, {"private/notes.js": "const hidden_token = 1;\n"})
    os.symlink(tmp_path / "private", root / "node_modules/dates/linked")
    os.symlink(tmp_path / "private/notes.js", root / "node_modules/dates/notes.js")
    os.mkfifo(root / "node_modules/dates/pipe.js")
    found = client.search("must:hidden_token files:all", package="dates")
    assert not found["results"] and found["unindexed"]["notSearched"] == {"secret": 1, "symlink": 2}
    assert "NOT_SEARCHED" in codes(found)
    for file in (".npmrc", "notes.js", "linked/notes.js", "pipe.js"):
        assert client.call("read_file", file=f"dates/{file}", package="dates")["status"] in ("denied", "not_found")
    assert KEY not in client.text("read_file", file="dates/config.js", package="dates")
    assert not client.search(f"must:{KEY}", package="dates")["results"]


def test_the_folder_the_prefix_and_the_version_choose(world):
    files = SHOP | {f"{name}/package.json": '{"dependencies": {"wire": "*", "dates": "*"}}' for name in ("old", "web")}
    for name, version, folder in (("dates", "1.0.0", "old/"), ("dates", "2.1.0", "web/"), ("wire", "9.0.0", "web/")):
        files |= npm_package(name, version, {"index.js": "export function start() {}\n"}, folder)
    client = world.client(world.repository(files), **NO_MODEL)

    def version(package, **more):
        return client.call("file_outline", file="index.js", package=package, **more)["package"]["version"]

    assert (version("dates", path="old"), version("dates", path="web")) == ("1.0.0", "2.1.0")
    assert (version("dates@2"), version("npm:wire"), version("python:wire")) == ("2.1.0", "9.0.0", "1.2.0")
    both = client.call("get_context", package="wire")
    assert both["status"] == "ambiguous" and "`npm:wire`" in both["message"]


def test_each_session_has_its_own_environment(world):
    root = world.repository({"requirements.txt": "wire\n"})
    for version in ("1.0", "2.0"):
        venv = world.repository(
            {".venv/pyvenv.cfg": "version = 3.11.2"} | python_package("wire", version, {"wire.py": "x = 1\n"}), False
        )
        client = world.client(root, VIRTUAL_ENV=f"{venv}/.venv", **NO_MODEL)
        assert client.call("read_file", file="wire.py", package="wire")["package"]["version"] == version
    assert world.client(root, **NO_MODEL).call("read_file", file="wire.py", package="wire")["status"] == "not_found"


def test_a_linked_package_is_a_repository_with_its_rules(world):
    files = {"package.json": "{}", ".satoriignore": "libs/private\n", "node_modules/.keep": ""}
    for name in ("money", "private"):
        files |= {f"libs/{name}/package.json": json.dumps({"name": name, "version": "0.1.0"})}
        files |= {f"libs/{name}/index.js": "export function roundCents() {}\n"}
    root = world.repository(files | {"app.js": "function roundCents() {}\n"})
    for name in ("money", "private"):
        os.symlink(f"../libs/{name}", root / "node_modules" / name)
    client = world.client(root, **NO_MODEL)
    found = client.search("roundCents", package="money")
    assert ids(found) == ["libs/money/index.js::roundCents"] and found["package"]["name"] == "money"
    assert client.search("roundCents", package="private")["status"] in ("denied", "not_found")
    refused = world.run("search", "roundCents", "--package", "private", cwd=root, **NO_MODEL)
    assert refused.returncode and "index.js" not in refused.stdout
