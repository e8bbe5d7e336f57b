"""What Scala's fixtures cannot show: references, build files and their edits, hard files and tests to run."""

import shutil
from pathlib import Path

import pytest
from edges import edges_of, spell
from harness import codes, write

from tests.extracting import extract

FIXTURES = Path(__file__).with_name("fixtures") / "scala"
DISK = "package storage\nobject Disk { def write() = () }\n"
USER = "package app\nobject Main { def save() = storage.Disk.write() }\n"
MILL = """package build
object app extends ScalaModule {
  def moduleDeps = Seq(disks.%s)
  object test extends ScalaTests
}
object disks extends Module {
  object fast extends ScalaModule
  object safe extends ScalaModule
}
"""


def indexed(host, root):
    client = host.client(root)
    assert client.call("manage_index", action="create")["status"] == "ok"
    return client


def test_a_mill_build_chooses_among_namesakes_and_follows_an_edit(host, tmp_path):
    disks = {f"disks/{name}/src/Disk.scala": DISK for name in ("fast", "safe")}
    write(tmp_path, disks | {"build.mill": MILL % "safe", "app/src/Main.scala": USER})
    client = indexed(host, tmp_path)

    def ask():
        reply = client.call("call_graph", symbol="Main.save", direction="callees")
        return [(edge["to"].split("/")[1], edge["confidence"]) for edge in reply["edges"]], codes(reply)

    assert ask()[0] == [("safe", "exact")]
    write(tmp_path, {"build.mill": MILL % "fast"})
    assert ask()[0] == [("fast", "exact")]
    write(tmp_path, {"build.mill": (MILL % "fast").replace(")", "")})
    meant, warnings = ask()
    assert meant == [("fast", "likely"), ("safe", "likely")]
    assert "GRAPH_PARTIAL" in warnings


def test_references_and_tests_follow_values_and_companions(host, tmp_path):
    root = shutil.copytree(FIXTURES / "language", tmp_path / "language")
    suite = 'package checks\nimport org.scalatest._\nclass %sSuite extends FunSuite {\n  test("it") { %s }\n}\n'
    calls = {"Money": "bank.model.Money(0).isZero", "Hook": "bank.Hooks.run()"}
    write(root, {f"core/src/test/scala/{name}Suite.scala": suite % (name, call) for name, call in calls.items()})
    write(root, {"build.sbt": 'lazy val banking = project.in(file("core"))\n'})
    client = indexed(host, root)

    def uses(symbol, file="app/Reports.scala"):
        found = client.call("find_references", symbol=symbol)["references"]
        return [
            (each["line"], each["role"]) for each in found if each["file"] == file and each["confidence"] == "exact"
        ]

    assert uses("Fee.amount") == [(28, "read"), (36, "read")]
    assert uses("Reports.ledger")[1:4] == [(26, "call"), (27, "call"), (28, "read")]
    assert uses("Deposit") == [(4, "import"), (27, "call"), (35, "call")]
    assert uses("Entry.amount", "bank/model.scala") == [(4, "definition"), (5, "override"), (6, "override")]
    impact = client.call("change_impact", symbol="Money.isZero")
    assert [each["file"] for each in impact["tests"]] == ["core/src/test/scala/MoneySuite.scala"]
    assert impact["testCommands"] == [{"cwd": ".", "argv": ["sbt", "banking/testOnly checks.MoneySuite"]}]


def test_references_follow_a_member_that_is_renamed(host, tmp_path):
    files = {
        "Tools.scala": "object Tools:\n  def help() = 1\nobject Front:\n  export Tools.help as assist\n",
        "Use.scala": "import Tools.{help => aid}\ndef one = aid()\ndef two = Front.assist()\n",
    }
    write(tmp_path, files)
    found = indexed(host, tmp_path).call("find_references", symbol="Tools.help")["references"]
    calls = [(each["file"], each["line"], each["confidence"]) for each in found if each["role"] == "call"]
    assert calls == [("Use.scala", 2, "exact"), ("Use.scala", 3, "exact")]


def test_a_line_that_cannot_be_joined_to_its_operand_is_reported(host, tmp_path):
    write(tmp_path, {"Steps.scala": "def step(at: Int) = at\ndef run =\n  step(1)\n  >> step(2)\n"})
    assert "GRAPH_PARTIAL" in codes(indexed(host, tmp_path).call("call_graph", symbol="step", direction="callers"))


def test_a_hard_file_costs_only_its_own_edges(host, tmp_path):
    links = 2000
    aliases = "\n".join(f"  type T{at + 1} = T{at}" for at in range(links))
    files = {
        "Link.scala": "class Link { def next = this; def +(other: Link) = this; def end() = () }\n",
        "Cycles.scala": "class A extends B\nclass B extends A\nobject C {\n  type D = E\n  type E = D\n"
        "  import f._\n  val f = g\n  val g = f\n  def run(a: A, d: D) = { a.end(); d.end(); f.end() }\n}\n",
        "Aliases.scala": f"object Aliases {{\n  type T0 = Link\n{aliases}\n  def run(t: T{links}) = t.end()\n}}\n",
        "Sum.scala": f"def sum(a: Link) = ({' + '.join('a' * links)}).end()\n",
        "Chain.scala": f"def chain(a: Link) = {{\n  a{'.next' * links}.end()\n  a.end()\n}}\n",
    }
    write(tmp_path, files)
    client = indexed(host, tmp_path)
    assert [spell(edge) for edge in edges_of(client, "Link.end", "callers") if edge["confidence"] == "exact"] == [
        f"Aliases.scala:{links + 3} Aliases.run -> Link.scala::Link.end exact",
        "Chain.scala:3 chain -> Link.scala::Link.end exact",
        "Sum.scala:1 sum -> Link.scala::Link.end exact",
    ]
    assert "GRAPH_PARTIAL" in codes(client.call("call_graph", symbol="Link.end", direction="callers"))


@pytest.mark.parametrize(
    "code",
    [
        (FIXTURES / "current/shapes/Shapes.scala").read_text(),
        (FIXTURES / "current/main.scala").read_text(),
        "class A(enum: E) extends B(1)(2) with C { def f = g { implicit x: X => x.y(enum) } }",
        'object A { def f = g match { case <a>{x}{y}</a> => <b c={x} d="}">{y map (z => <i>{z}</i>)}<br/></b> } }',
    ],
    ids=["definitions", "expressions", "older", "markup"],
)
def test_what_the_grammar_lacks_is_respelled(code):
    assert extract(f"{code}\n".encode(), "scala", ".scala").problem == ""
