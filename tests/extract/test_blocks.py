"""Test blocks, such as `it("adds", ...)`, are symbols that are named by their titles."""

import pytest

from satori.extract.digests.code import code_digests
from satori.extract.facts import NO_SYMBOL
from satori.languages import load_language

JAVASCRIPT = r"""
class Cart {}
describe('Cart', () => {
  function make() { return new Cart() }
  beforeEach(() => make())
  it('adds', () => {})
  it.only("adds", async function () {})
  it('adds#2', () => {})
  it.skip('won\'t add a.b::c\nor "d"', () => {})
  test.each([1, 2])('adds %i', (n) => {})
  test.concurrent.each`
    a
  `(`adds ${n}
     more`, { timeout: 1 }, () => {})
  it('is ' + 'joined', fakeAsync(() => {}))
  describe(Cart.name, () => { it(title, () => {}) })
  it('', () => {})
  test.skip(isSlow, 'why')
  test.beforeEach('no test', () => {})
  schema.test('no test', () => {})
  expect(test('a', b)).toBe(true)
})
suite('s', () => { test('t', async (t) => { await t.test('inner', () => {}) }) })
Deno.test({ name: 'options', async fn() {} })
"""
JAVASCRIPT_IDS = [
    "Cart#2",
    "Cart.adds",
    "Cart.adds#3",
    "Cart.adds#2",
    'Cart.won\'t add a.b::c or "d"',
    "Cart.adds %i",
    "Cart.adds ${n} more",
    "Cart.is joined",
    "Cart.Cart.name",
    "Cart.Cart.name.title",
    "s",
    "s.t",
    "s.t.inner",
    "options",
]
RSPEC = """
RSpec.describe Shop::Cart, type: :model do
  def make; end
  context "when empty" do
    it("is free") { make }
    it { is_expected.to be_empty }
    schema.test "no test" do end
  end
end
"""
GO = """package a
func TestAdd(t *testing.T) {
	t.Run("one", func(t *testing.T) { t.Run(each.name, func(t *testing.T) {}) })
	pool.Run("no test", func() {})
}
var _ = Describe("Cart", func() { It("adds", func() {}) })
"""
SCALA = """class A extends B {
  test("adds") { f() }
  "A cart" should { "add" in { f() } }
  it should "empty" in { f() }
}
"""
KOTLIN = """class A : FunSpec({
  context("cart") { test("adds") { f() } }
  "empties" { f() }
})
"""
EXUNIT = 'defmodule ATest do\n  describe "add/1" do\n    test "adds" do\n      f()\n    end\n  end\nend\n'

CASES = [
    ("javascript", "a.test.js", JAVASCRIPT, JAVASCRIPT_IDS),
    ("typescript", "a.test.ts", JAVASCRIPT, JAVASCRIPT_IDS),
    ("typescript", "__tests__/a.tsx", JAVASCRIPT, JAVASCRIPT_IDS),
    ("typescript", "src/a.ts", "if (import.meta.vitest) { it('adds', () => {}) }\n", ["adds"]),
    ("javascript", "check.mjs", "import test from 'node:test'\ntest('adds', () => {})\n", ["adds"]),
    ("javascript", "src/rules.js", "describe('age', () => {})\ntest('positive', (n) => n > 0)\n", []),
    ("javascript", "a.test.js", "function describe(a, b) {}\ndescribe('age', () => {})\n", []),
    ("ruby", "spec/a_spec.rb", RSPEC, ["Shop::Cart", "Shop::Cart.when empty", "Shop::Cart.when empty.is free"]),
    ("ruby", "test/a_test.rb", 'class ATest < T\n  test "adds" do\n  end\nend\n', ["ATest.adds"]),
    ("ruby", "lib/tasks.rb", 'context "admin" do\nend\n', []),
    ("go", "a_test.go", GO, ["TestAdd.one", "TestAdd.one.each.name", "Cart", "Cart.adds"]),
    (
        "php",
        "tests/A.php",
        "<?php describe('a', function () { it('adds', fn () => 1)->with([]); });\n",
        ["a", "a.adds"],
    ),
    ("dart", "test/a.dart", "void main() { group('a', () { test('b', () async {}); }); }\n", ["main.a", "main.a.b"]),
    ("lua", "spec/a.lua", "describe('a', function()\n  it('adds', function() end)\nend)\n", ["a", "a.adds"]),
    ("scala", "src/test/A.scala", SCALA, ["A.adds", "A.A cart", "A.A cart.add", "A.empty"]),
    ("kotlin", "src/test/A.kt", KOTLIN, ["A.cart", "A.cart.adds", "A.empties"]),
    ("elixir", "test/a_test.exs", EXUNIT, ["ATest.add/1", "ATest.adds"]),
    ("zig", "src/a.zig", 'test "adds" {\n    const a = 1;\n}\n', ["test adds"]),
]


def symbols_of(language, path, text):
    return load_language(language).extractor().extract(text.encode(), path).facts.symbols


@pytest.mark.parametrize(("language", "path", "text", "ids"), CASES, ids=[f"{case[0]}:{case[1]}" for case in CASES])
def test_blocks_are_named_by_their_titles(language, path, text, ids):
    assert [symbol.qualified for symbol in symbols_of(language, path, text) if symbol.kind == "test"] == ids


@pytest.mark.parametrize(
    ("language", "path", "text", "parents"),
    [
        ("javascript", "a.test.js", JAVASCRIPT, {"Cart": None, "make": "Cart#2", "s.t.inner": "s.t", "fn": "options"}),
        ("ruby", "spec/a_spec.rb", RSPEC, {"make": "Shop::Cart"}),
        ("elixir", "test/a_test.exs", EXUNIT, {"ATest.add/1": "ATest", "ATest.adds": "ATest.add/1"}),
    ],
    ids=["javascript", "ruby", "elixir"],
)
def test_what_a_block_holds_is_its_child(language, path, text, parents):
    symbols = symbols_of(language, path, text)
    found = {each.qualified: None if each.parent == NO_SYMBOL else symbols[each.parent].qualified for each in symbols}
    assert {name: found[name] for name in parents} == parents


@pytest.mark.parametrize(
    ("language", "path", "text"),
    [
        ("javascript", "a.test.js", JAVASCRIPT.replace("Deno.", "")),
        ("ruby", "spec/a.rb", RSPEC),
        ("go", "a_test.go", GO),
    ],
    ids=["javascript", "ruby", "go"],
)
def test_blocks_change_neither_the_ids_nor_the_digests_of_other_symbols(language, path, text):
    record = load_language(language)
    with_blocks = code_digests(text.encode(), path, record.extractor(), record.digests)
    without = code_digests(text.encode(), f"a.{path.rpartition('.')[2]}", record.extractor(), record.digests)
    assert len(without) > 1
    assert without.items() < with_blocks.items()
