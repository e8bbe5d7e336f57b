"""What Ruby's resolver gives the tools beside `call_graph`, and what it makes of hard files."""

import shutil
from pathlib import Path

import pytest
from edges import edges_of
from harness import NO_MODEL, codes, write

MENTIONS = """\
class Gauge
  before_save :level
  def level = 1
  def level? = true
  def show(other, level: 2) = level
  def read(data) = [data[:level], level?, level]
  def send_on = log level: 1
  alias height level
end
module Inner
  class Gauge; end
  FIRST = [Gauge, ::Gauge]
  class Owner
    has_one :dial, class_name: "::Gauge"
  end
end
"""
LINKS = 1500
HARD = {
    "hard/cycles.rb": """\
class Hen < Egg; end
class Egg < Hen; end
module Ping; include Pong; end
module Pong; include Ping; end
Left = Right
Right = Left
class Echo
  include Ping
  alias one two
  alias two one
  def again = again
  def sound = 1
  def run = [Hen.new.lay, Left.go, one, again.more, sound]
end
""",
    "hard/line.rb": "class Step0; def root = 1; end\n"
    + "".join(f"class Step{n + 1} < Step{n}; end\n" for n in range(LINKS))
    + f"def climb = Step{LINKS}.new.root\n",
    "hard/chain.rb": f"def near = 1\ndef long\n  Echo.new{'.again' * 5000}\n  near\nend\n",
}


@pytest.fixture(scope="module")
def root(_shared_world):
    root = _shared_world.repository({"gauge.rb": MENTIONS, **HARD})
    shutil.copytree(Path(__file__).with_name("fixtures") / "ruby/rails", root, dirs_exist_ok=True)
    return root


@pytest.fixture(scope="module")
def client(_shared_world, root):
    client = _shared_world.client(root, **NO_MODEL)
    yield client
    client.close()


def callees(client, symbol):
    return {(edge["to"].partition("::")[2], edge["confidence"]) for edge in edges_of(client, symbol, "callees")}


def references(client, symbol):
    found = client.call("find_references", symbol=symbol)["references"]
    return sorted((each["line"], each["role"], each["confidence"]) for each in found)


def test_symbols_keys_and_longer_names_are_told_from_a_method(client):
    assert references(client, "gauge.rb::Gauge.level") == [
        (2, "read", "likely"),
        (3, "definition", "exact"),
        (6, "call", "exact"),
        (6, "read", "possible"),
        (7, "write", "possible"),
        (8, "read", "likely"),
    ]


def test_a_constant_from_the_top_level_is_told_from_a_nearer_one(client):
    expected = [(1, "definition", "exact"), (12, "type", "exact"), (14, "string", "exact")]
    assert references(client, "gauge.rb::Gauge") == expected


def test_the_tests_of_a_method_are_found_through_let(client):
    assert "spec/models/order_spec.rb" in client.call("change_impact", symbol="Customer.greet")["testFiles"]


def test_an_edit_of_the_autoload_paths_changes_the_imports(client, root):
    def imported():
        reply = client.call("call_graph", symbol="app/models/line_item.rb", relation="imports", direction="callees")
        return {edge["to"] for edge in reply["edges"]}

    assert "extras/money/price.rb" in imported()
    write(root, {"config/application.rb": "module Store; end\n"})
    assert imported() == {"app/models/application_record.rb"}


def test_a_script_is_in_sight_once_it_is_required(client, root):
    write(root, {"bin/chores.rb": "def sweep = 1\n", "bin/day.rb": "def work = sweep\n"})
    assert callees(client, "bin/day.rb::work") == {("sweep", "possible")}
    write(root, {"bin/week.rb": "require_relative 'chores'\nrequire_relative 'day'\n"})
    assert callees(client, "bin/day.rb::work") == {("sweep", "likely")}


def test_cycles_cost_only_their_own_edges(client):
    assert {("Hen", "exact"), ("Echo.sound", "exact")} <= callees(client, "Echo.run")


def test_a_method_past_the_limit_of_ancestors_is_still_possible(client):
    edges = client.call("call_graph", symbol="Step0.root", direction="callers")["edges"]
    assert [(edge["from"], edge["confidence"]) for edge in edges] == [("hard/line.rb::climb", "possible")]


def test_a_chain_that_is_too_long_to_read_costs_its_statement_with_a_warning(client):
    reply = client.call("call_graph", symbol="hard/chain.rb::long", direction="callees")
    assert "GRAPH_PARTIAL" in codes(reply)
    assert "hard/chain.rb::near" in [edge["to"] for edge in reply["edges"]]
