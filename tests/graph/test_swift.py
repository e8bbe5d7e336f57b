"""What Swift's fixtures cannot show: edits of manifests, broken files, references and test commands."""

import shutil
from pathlib import Path

import pytest
from edges import edges_of, spell
from harness import codes, write

from tests.extracting import extract

FIXTURES = Path(__file__).with_name("fixtures") / "swift"
LOG = "public func log(_ text: String) {}\n"


def indexed(host, root):
    client = host.client(root)
    assert client.call("manage_index", action="create")["status"] == "ok"
    return client


def copy_of(case, tmp_path):
    return shutil.copytree(FIXTURES / case, tmp_path / case)


def edges(client, symbol, direction):
    return [spell(edge) for edge in edges_of(client, symbol, direction)]


def test_an_edit_of_a_manifest_changes_the_next_answer(host, tmp_path):
    root = copy_of("package", tmp_path)
    client = indexed(host, root)
    assert edges(client, "Lib/Net/Fetch.swift::retry", "callers")

    manifest = (root / "Package.swift").read_text()
    write(root, {"Package.swift": manifest.replace('sources: ["main.swift"]', 'sources: ["."]')})
    assert edges(client, "Sources/App/Unlisted.swift::log", "callers") == [
        "Sources/App/main.swift:6 - -> Sources/App/Unlisted.swift::log exact"
    ]

    write(root, {"Package.swift": manifest.replace("    ]\n)", "")})
    reply = client.call("call_graph", symbol="Sources/App/main.swift", direction="callees")
    assert "Package.swift" in next(each["message"] for each in reply["warnings"] if each["code"] == "GRAPH_PARTIAL")


def test_a_podspec_names_a_module(host, tmp_path):
    pod = "Pod::Spec.new do |s|\n  s.name = package['name']\n  s.source_files = 'ios/**/*.{h,swift}'\nend\n"
    files = {"a/Alpha.podspec": pod, "b/Beta.podspec": pod, "a/ios/Log.swift": LOG, "b/ios/Log.swift": LOG}
    write(tmp_path, files | {"a/example/App.swift": 'import Beta\nfunc run() { log("a") }\n'})
    assert edges(indexed(host, tmp_path), "run", "callees") == [
        "a/example/App.swift:2 run -> b/ios/Log.swift::log exact"
    ]


def test_a_no_break_space_is_a_space(host, tmp_path):
    write(tmp_path, {"Log.swift": LOG.replace(" ", "\u00a0"), "Run.swift": 'func run() {\u00a0log("a") }\n'})
    assert edges(indexed(host, tmp_path), "run", "callees") == ["Run.swift:1 run -> Log.swift::log exact"]


def test_a_file_that_cannot_be_handled_costs_only_its_own_edges(host, tmp_path):
    files = {
        "Log.swift": LOG + 'func fine() { log("a") }\n',
        "Slip.swift": 'func slip() {\n  let = = log("a")\n  log("b")\n}\n',
        "Deep.swift": f'func deep() {{\n  _ = {"[" * 2000}log("a"){"]" * 2000}\n  log("b")\n}}\n',
        "Cycles.swift": "class A: B {}\nclass B: A {}\ntypealias C = D\ntypealias D = C\n"
        'func cycle<T: U, U: T>(a: A, c: C, t: T) {\n  a.no(); c.no(); t.no()\n  log("a")\n}\n',
        "Chain.swift": "struct Link { func next() -> Link { self }\n func end() {} }\n"
        f"func chain() {{ Link(){'.next()' * 2000}.end() }}\n",
    }
    client = indexed(host, write(tmp_path, files))
    reply = client.call("call_graph", symbol="log", direction="callers")
    places = {(edge["file"], edge["line"]) for edge in reply["edges"]}
    assert places == {("Log.swift", 2), ("Slip.swift", 3), ("Deep.swift", 3), ("Cycles.swift", 7)}
    assert "GRAPH_PARTIAL" in codes(reply)
    assert edges(client, "Link.end", "callers") == ["Chain.swift:3 chain -> Chain.swift::Link.end exact"]


def test_references_follow_shorthands_closures_and_wrappers(host, tmp_path):
    client = indexed(host, copy_of("app", tmp_path))

    def references(symbol):
        reply = client.call("find_references", symbol=symbol)
        return [f"{each['file']}:{each['line']} {each['role']} {each['confidence']}" for each in reply["references"]]

    assert references("Event.added")[1:] == ["Shop/Uses.swift:24 read exact", "Shop/Uses.swift:30 call exact"]
    assert references("Event.cleared")[1:] == ["Shop/Uses.swift:25 read exact"]
    assert references("Row.price")[1:] == ["Shop/Views.swift:12 read exact", "Shop/Views.swift:14 read exact"]
    assert references("Item.price")[1:] == [
        "Shop/Model.swift:38 read exact",
        "Shop/Uses.swift:22 write exact",
        "Shop/Uses.swift:24 read exact",
        "Shop/Uses.swift:28 read exact",
        "Shop/Views.swift:36 write exact",
    ]


def test_a_change_gives_the_command_for_its_tests(host, tmp_path):
    reply = indexed(host, copy_of("package", tmp_path)).call("change_impact", symbol="Sources/Core/Tax.swift::tax")
    assert [command["argv"] for command in reply["testCommands"]] == [
        ["swift", "test", "--filter", "CoreTests.CartTests"]
    ]


@pytest.mark.parametrize(
    "member",
    [
        "@Option() var a: Int",
        "func a(@Builder @_implicitSelfCapture _ b: () -> Int) {}",
        "func a(b: Place = #_sourceLocation) {}",
        "func a(b: @escaping (_: Int) -> Void) {}",
        "func a() -> [Int] { return [~Int.self, f(copy b), () as? Int] }",
        "func a() {\n    nonisolated(unsafe) let b = c\n  }",
    ],
)
def test_what_the_grammar_does_not_know_is_outlined(member):
    text = f"struct A {{\n  {member}\n  func z() {{}}\n}}\n"
    facts = extract(text.encode(), "swift")
    assert ([symbol.qualified for symbol in facts.symbols], facts.problem) == (["A", "A.a", "A.z"], "")
    assert facts.symbols[1].signature.startswith(("var a", "func a"))
