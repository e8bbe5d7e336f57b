"""A caller in another repository is found or warned of, even where no dependency settles which package it means."""

import pytest
from side_by_side import SideBySide

TAX = "def add_tax():\n    pass\n"
REPOSITORIES = {
    "a_service": {"pricing/__init__.py": TAX, "rates/__init__.py": TAX, "fees/__init__.py": TAX},
    "b_service": {"pyproject.toml": '[project]\nname = "b"\n', "fees/__init__.py": TAX},
    "library": {
        "pyproject.toml": '[project]\nname = "kit"\n',
        **{f"src/{name}/__init__.py": "from .tax import add_tax\n" for name in ("pricing", "rates", "fees")},
        **{f"src/{name}/tax.py": TAX for name in ("pricing", "rates", "fees")},
    },
    "by_module": {"use.py": "from fees.tax import add_tax\n\n\ndef run():\n    add_tax()\n"},
    "by_package": {"use.py": "import rates\n\n\ndef run():\n    rates.add_tax()\n"},
    "by_neither": {"use.py": "import fees\n\n\ndef run():\n    fees.add_tax()\n"},
    "shared": {
        "utils/__init__.py": "def slugify():\n    pass\n\n\ndef unused():\n    pass\n",
        "src/dates.py": "def today():\n    pass\n",
        "go.mod": "module example.com/money/v2\n",
        "money.go": "package money\n\nfunc Levy() {}\n",
        "package.json": '{"name": "ui", "version": "2.0.0", "private": true}',
        "index.js": "export function draw() {}\n",
        "Cargo.toml": '[package]\nname = "duty"\npublish = false\n',
        "src/lib.rs": "pub fn charge() {}\n",
        "java/Tolls.java": "package com.acme;\npublic class Tolls { public static void add() {} }\n",
    },
    "blog": {
        "post.py": "from utils import slugify\n\nslugify()\n",
        "feed.py": "import dates\n\ndates.today()\n",
        "go.mod": "module blog\n\nrequire example.com/money v1.3.0\n",
        "main.go": 'package main\n\nimport "example.com/money"\n\nfunc main() { money.Levy() }\n',
        "package.json": '{"dependencies": {"ui": "^1.0.0"}}',
        "page.js": "import { draw } from 'ui';\ndraw();\n",
        "Cargo.toml": '[package]\nname = "blog"\n[dependencies]\nduty = "1"\n',
        "src/main.rs": "fn main() { duty::charge(); }\n",
        "Van.java": "package blog;\nclass Van { void fare() { com.acme.Tolls.add(); } }\n",
    },
    "unrelated": {"own.py": "def go(text):\n    text.slugify()\n    text.unused()\n"},
}


@pytest.fixture(scope="module")
def joined(workers, tmp_path_factory):
    with SideBySide(workers, tmp_path_factory.mktemp("doubtful"), REPOSITORIES) as joined:
        yield joined


def partial(reply):
    return [warning["message"] for warning in reply["warnings"] if warning["code"] == "GRAPH_PARTIAL"]


def test_a_services_own_package_does_not_take_a_librarys_users(joined):
    joined.assert_calls("by_module/use.py::run", "library/src/fees/tax.py::add_tax")
    joined.assert_calls("by_package/use.py::run", "library/src/rates/tax.py::add_tax")
    assert not partial(joined.ask("call_graph", "a_service/rates/__init__.py::add_tax"))


def test_rivals_may_keep_a_function_in_different_modules(joined):
    both = "b_service/fees/__init__.py::add_tax", "library/src/fees/tax.py::add_tax"
    joined.assert_calls("by_neither/use.py::run", *both, confidence="likely")


def test_a_java_class_needs_no_import(joined):
    joined.assert_calls("blog/Van.java::Van.fare", "shared/java/Tolls.java::Tolls.add")


@pytest.mark.parametrize("tool", ["call_graph", "find_references", "change_impact"])
@pytest.mark.parametrize(
    ("symbol", "place"),
    [
        ("utils/__init__.py::slugify", "post.py:1"),
        ("src/dates.py::today", "feed.py:3"),
        ("money.go::Levy", "main.go:5"),
        ("index.js::draw", "page.js:1"),
        ("src/lib.rs::charge", "src/main.rs:1"),
    ],
)
def test_a_use_that_is_not_linked_is_named(joined, tool, symbol, place):
    (message,) = partial(joined.ask(tool, f"shared/{symbol}"))
    assert f"used at {joined.folder}/blog/{place}, where" in message


def test_a_name_that_the_importer_does_not_use_needs_no_warning(joined):
    assert not partial(joined.ask("call_graph", "shared/utils/__init__.py::unused"))
