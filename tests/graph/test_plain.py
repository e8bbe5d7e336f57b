"""What the fixtures cannot show of the languages that are resolved within a file only."""

import pytest
from edges import edges_of, spell
from harness import write


@pytest.fixture
def callers(host, tmp_path):
    def ask(files, symbol):
        write(tmp_path, files)
        client = host.client(tmp_path)
        assert client.call("manage_index", action="create")["status"] == "ok"
        return [spell(edge) for edge in edges_of(client, symbol, "callers")]

    return ask


def test_a_construction_calls_the_constructor_that_fits(callers):
    text = 'class A {\n  init() {}\n  init(path: String) {}\n}\nlet a = A()\nlet b = A(path: "b")\n'
    assert callers({"a.swift": text}, "a.swift::A.init#2") == ["a.swift:6 b -> a.swift::A.init#2 exact"]


def test_a_cycle_of_bases_ends(callers):
    text = "<?php\nclass A extends B { function f() { $this->h(); } }\nclass B extends A {}\n"
    files = {"a.php": text, "c.php": "<?php\nclass C { function h() {} }\n"}
    assert callers(files, "C.h") == ["a.php:2 A.f -> c.php::C.h possible"]
