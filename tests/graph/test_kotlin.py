"""Kotlin beyond its fixtures: what the other tools make of it, and what odd files cost."""

import shutil
from pathlib import Path

import pytest
from harness import codes, write

from tests.extracting import extract

FIXTURES = Path(__file__).with_name("fixtures") / "kotlin"
PART = "package parts\n\nclass Part {\n    fun next() = this\n    fun spin(): Int = 1\n}\n"


def indexed(host, tmp_path, case, files=None):
    root = Path(shutil.copytree(FIXTURES / case, tmp_path / case))
    write(root, files or {})
    client = host.client(root)
    assert client.call("manage_index", action="create")["status"] == "ok"
    return client, root


def callers(client, symbol):
    reply = client.call("call_graph", symbol=symbol, direction="callers", limit=1000)
    return {(edge["file"], edge["confidence"]) for edge in reply["edges"]}, codes(reply)


def references(client, symbol):
    reply = client.call("find_references", symbol=symbol)
    return {(each["file"].rpartition("/")[2], each["line"], each["confidence"]) for each in reply["references"]}


def test_references_follow_properties_in_both_languages(host, tmp_path):
    client, _ = indexed(host, tmp_path, "mixed")
    assert references(client, "shop/Item.kt::Item.maker") >= {("Item.kt", 14, "exact"), ("Client.java", 21, "exact")}
    assert ("Item.kt", 14, "exact") in references(client, "shop/Maker.java::Maker.getBest")
    assert ("Client.java", 13, "exact") in references(client, "shop/Prices.kt::total#2")


def test_references_follow_receivers_casts_and_aliases(host, tmp_path):
    other = "package app.ui\n\nclass Atlas(val street: Int)\n\nfun read(atlas: Atlas) = atlas.street\n"
    uses = ["all!![0].owner", "all.first { true }.owner", "all.map(Address::owner)", "all[0].copy(owner = User(1))"]
    edit = "package app.model\nfun edit(all: List<Address>) {\n" + "\n".join(uses) + "\n}\n"
    client, _ = indexed(host, tmp_path, "app", {"ui/Map.kt": other, "model/Edit.kt": edit})
    extension = references(client, "model/Extensions.kt::User.street")
    assert {("Screen.kt", line, "exact") for line in (32, 41, 51, 55)} <= extension
    assert not {place for place in extension if place[0] == "Map.kt" or place[:2] == ("Screen.kt", 49)}
    owner = {("Screen.kt", 72, "exact"), *(("Edit.kt", line, "exact") for line in (3, 4, 5, 6))}
    assert owner <= references(client, "model/Model.kt::Address.owner")
    assert ("Screen.kt", 43, "exact") in references(client, "model/Model.kt::User")


def test_the_tests_of_a_change_are_those_that_reach_it(host, tmp_path):
    test = "import app.model.*\nimport org.junit.Test\n\nclass {} {{\n    @Test\n    fun runs() {{ {} }}\n}}\n"
    files = {
        "src/test/kotlin/GreetTest.kt": test.format("GreetTest", "with(Street()) { greet() }"),
        "src/test/kotlin/GuestTest.kt": test.format("GuestTest", "User.guest().save()"),
    }
    client, _ = indexed(host, tmp_path, "app", files)
    reply = client.text("change_impact", symbol="Street.sweep")
    assert "GreetTest" in reply and "GuestTest" not in reply


def test_an_edit_of_a_build_file_changes_which_namesake_is_meant(host, tmp_path):
    client, root = indexed(host, tmp_path, "modules")
    legacy = "legacy/src/main/kotlin/Config.kt::Config.load"
    assert callers(client, legacy)[0] == set()
    write(root, {"app/build.gradle.kts": 'dependencies {\n    implementation(project(":legacy"))\n}\n'})
    assert callers(client, legacy)[0] == {("app/src/main/kotlin/Main.kt", "exact")}


def test_odd_files_cost_only_their_own_edges(host, repository):
    files = {
        "Part.kt": PART,
        "Chain.kt": "package parts\n\nfun chain() = Part()" + "\n    .next()" * 1500 + ".spin()\n",
        "Nested.kt": "package parts\n\nfun nested() = Part()" + ".let { it.next()" * 25 + ".spin()" + "}" * 25 + "\n",
        "Cycles.kt": "package parts\n\nclass A : B()\nclass B : A()\ntypealias C = D\ntypealias D = C\n"
        "val e = f\nval f = e\nfun <T : T> cycles(a: A, c: C, t: T) = a.spin() + c.spin() + e.spin() + t.spin()\n",
        "Saved.kt": '\ufeffpackage parts\r\n\r\nfun `größe`(ä: Part) {\r\n    /* /* */ " */\r\n    ä.spin()\r\n}\r\n',
    }
    root = repository(files)
    client = host.client(root)
    sure = {(name, "exact") for name in ("Chain.kt", "Nested.kt", "Saved.kt")}
    assert callers(client, "Part.spin") == (sure, [])

    deep = "package parts\n\nfun deep() = " + "(" * 900 + "Part().spin()" + ")" * 900 + "\n"
    broken = "package parts\n\nfun broken(part: Part) {\n    val = part.spin()\n    part.spin()\n}\n"
    write(root, {"Deep.kt": deep, "Broken.kt": broken})
    assert callers(client, "Part.spin") == (sure | {("Broken.kt", "exact")}, ["GRAPH_PARTIAL"])


def test_references_follow_setters_imports_and_invoke(host, tmp_path):
    client, _ = indexed(host, tmp_path, "modern")

    def lines(symbol):
        return sorted(line for file, line, confidence in references(client, symbol) if file == "Ui.kt")

    assert (lines("Account.setName"), lines("Account.getName")) == ([90, 94], [93])
    assert (lines("Account.setBalance"), lines("Account.getBalance")) == ([91], [91])
    assert (lines("Account.setActive"), lines("Account.isActive")) == ([92], [])
    assert lines("TopicEntity.asModel") == [5, 79]
    assert 23 in lines("GetTopics.invoke")


@pytest.mark.parametrize(
    "header",
    [
        "class A\n@Inject\nconstructor(val x: Int)",
        "class A<T>\n    private constructor(\n    val x: Int,\n) : B",
        "class A @Inject\r\nconstructor(val x: Int)",
        'class A\n/** Made by hand. */\n@Named("a") internal constructor(val x: Int) : B(), C by c',
        "class A(val x: Int) : B by b",
        "class A(val x: Int) : B by make(x), C by c.d",
        "class A(@all:Email val x: Int)",
    ],
)
@pytest.mark.parametrize("outer", ["", "Outer."])
def test_a_class_keeps_its_members_however_its_header_is_written(header, outer):
    text = header + " {\n    val y = 1\n    fun f() {\n    }\n}\n"
    facts = extract((f"class Outer {{\n{text}}}\n" if outer else text).encode(), "kotlin")
    assert [symbol.qualified for symbol in facts.symbols][-4:] == [outer + each for each in ("A", "A.x", "A.y", "A.f")]
    assert not facts.problem


def test_the_grammar_is_given_the_semicolons_that_it_does_not_infer():
    text = b'class A { fun f() = 1 }\nfun g(n: Int) = when {\n    n > 9 -> "a"\n    (n % 2) == 1 -> "b"\n}\nclass B\n'
    facts = extract(text, "kotlin")
    assert ([symbol.qualified for symbol in facts.symbols], facts.problem) == (["A", "A.f", "g", "B"], "")


def test_a_definition_that_the_outline_lacks_is_reported_at_its_calls(host, repository):
    held = "class Held : Base by make({ fun own() = 1 }) {\n    val turn: () -> Unit = {}\n}\n"
    client = host.client(repository({"Held.kt": held, "Use.kt": "fun use(held: Held) = held.turn()\n"}))
    reply = client.call("call_graph", symbol="use", direction="callees")
    assert codes(reply) == ["GRAPH_PARTIAL"]


def test_newer_syntax_is_outlined_without_errors():
    facts = extract((FIXTURES / "newer/Newer.kt").read_bytes(), "kotlin")
    names = "Log Log.write Feed Feed.Sink Feed.logs Feed.fill Logs Logs.clear guards dollars audit Feed.isReady ranges"
    assert [symbol.qualified for symbol in facts.symbols] == [*names.split(), "ready", "notCode"]
    assert not facts.problem


@pytest.mark.parametrize("path", ["app/ui/Screen.kt", "app/model/Model.kt", "newer/Newer.kt"])
def test_a_file_that_is_cut_off_anywhere_keeps_its_references(path):
    text = (FIXTURES / path).read_bytes()
    for end in range(60, len(text), 37):
        assert extract(text[:end] + b"\n", "kotlin").uses.kinds
