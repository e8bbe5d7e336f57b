"""Functions and values that reach a call by way of something else: a header, a table, a variable, a pattern."""

import pytest
from edges import edges_of


@pytest.fixture
def ask(host, repository):
    """Of these files: the line, the head's name and the confidence of each edge of a symbol."""

    def about(files):
        client = host.client(repository(files))
        return lambda symbol, direction="callees": sorted(
            (edge["line"], edge["to"].partition("::")[2], edge["confidence"])
            for edge in edges_of(client, symbol, direction)
        )

    return about


def test_a_header_answers_for_its_definitions(ask):
    edges = ask(
        {
            "gauge.hpp": """\
struct Part { virtual void draw(); };
struct Gauge : Part {
  void draw() override;
  void set(int level);
};
""",
            "gauge.cpp": """\
#include "gauge.hpp"
static void paint() {}
static void store() {}
void Part::draw() {}
void Gauge::draw() { paint(); }
void Gauge::set(int level) { store(); }
void show(Part& part) { part.draw(); }
""",
        }
    )
    assert edges("gauge.hpp::Gauge.draw") == [(5, "paint", "exact")]
    assert edges("gauge.hpp::Gauge") == [(5, "paint", "exact"), (6, "store", "exact")]
    assert edges("gauge.hpp::Gauge.draw", "callers") == [(7, "Gauge.draw", "likely")]


@pytest.mark.parametrize(
    "files",
    [
        {"a.go": "package a\ntype T struct{}\n", "b.go": "package a\nfunc work() {}\nfunc (t T) Run() { work() }\n"},
        {
            "lib.rs": "mod b;\npub struct T;\n",
            "b.rs": "use crate::T;\nfn work() {}\nimpl T { fn run(&self) { work() } }\n",
        },
    ],
    ids=["go", "rust"],
)
def test_a_type_has_the_calls_of_its_methods_in_other_files(ask, files):
    assert ask(files)(f"{next(iter(files))}::T") == [(3, "work", "exact")]


def test_a_stored_function_is_a_callback_unless_it_is_exported_or_made_a_method(ask):
    edges = ask(
        {
            "a.js": """\
function f() {}
function Shape() {}
const steps = [f];
const routes = [{ Component: f }];
function wire(el) { el.onclick = f; }
register({ f });
module.exports = { f, inner: { f } };
exports.g = f;
module.exports.h = f;
Shape.prototype = { f };
Shape.prototype.draw = f;
""",
            "b.ts": "function g() {}\nconst steps = [g];\nexport default { g } as const;\n",
        }
    )
    assert edges("a.js::f", "callers") == [(line, "f", "likely") for line in (3, 4, 5, 6)]
    assert edges("b.ts::g", "callers") == [(2, "g", "likely")]


def test_structured_bindings_are_the_parts_of_a_pair_or_else_unknown(ask):
    source = """\
struct Item { void save() {} };
void keep(std::map<int, Item>& all, std::pair<int, Item> one) {
  for (const auto& [key, item] : all) item.save();
  auto [first, second] = one;
  second.save();
  auto&& [count, found] = elsewhere();
  found.save();
  count = other;
}
"""
    expected = [(3, "Item.save", "exact"), (5, "Item.save", "exact"), (7, "Item.save", "possible")]
    assert ask({"a.cpp": source})("a.cpp::keep") == expected


def test_a_go_variable_that_is_reassigned_may_be_either_function(ask):
    source = """\
package a
func f() {}
func h() {}
func run(c bool) {
	fn := f
	if c { fn = h }
	fn()
}
"""
    edges = ask({"a.go": source})
    assert [edge for edge in edges("a.go::run") if edge[0] == 7] == [(7, "f", "likely"), (7, "h", "likely")]
    assert (7, "h", "likely") in edges("a.go::h", "callers")


def test_a_component_type_gives_the_type_of_its_props(ask):
    source = """\
import React, { FC } from "react";
class Service { save() {} }
const Whole: React.FC<{ s: Service }> = (props) => props.s.save();
const Picked: FC<{ s: Service }> = ({ s }) => s.save();
"""
    assert ask({"a.tsx": source})("a.tsx::Service.save", "callers") == [(n, "Service.save", "exact") for n in (3, 4)]
