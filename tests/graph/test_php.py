"""What the fixtures cannot show of PHP: edits of `composer.json`, and hard files."""

import json
from pathlib import Path

from edges import edges_of, spell
from harness import write

CLOCK = "<?php\nnamespace Acme;\nclass Clock { public static function now() {} }\n"


def test_an_edit_of_composer_json_changes_the_next_answer(host, repository):
    root = repository({"a/Clock.php": CLOCK, "b/Clock.php": CLOCK, "run.php": "<?php\nAcme\\Clock::now();\n"})
    client = host.client(root)
    for folder in "ab":
        write(root, {"composer.json": json.dumps({"autoload": {"psr-4": {"Acme\\": folder}}})})
        edges = edges_of(client, "run.php", "callees")
        assert list(map(spell, edges)) == [f"run.php:2 - -> {folder}/Clock.php::Clock.now exact"]
    write(root, {"b/composer.json": '{"autoload": {"classmap": ["."]}}'})
    for broken in ("{", '{"autoload": {"psr-4": {"Acme\\\\": 1}}}', '{"autoload": "a"}'):
        write(root, {"composer.json": broken, "run.php": "<?php\nAcme\\Clock::now();\nAcme\\Clock::never();\n"})
        reply = client.call("call_graph", symbol="run.php", direction="callees")
        assert [edge["confidence"] for edge in reply["edges"]] == ["likely", "likely"]
        assert "composer.json" in json.dumps(reply["warnings"])


def test_hard_files_cost_only_their_own_edges(host, repository):
    heirs = "".join(f"class C{n + 1} extends C{n} {{}}\n" for n in range(300))
    files = {
        "link.php": "<?php\nclass Link { function next(): static {} function end() {} }\n",
        "chain.php": "<?php\n(new Link)" + "->next()" * 5000 + "->end();\n",
        "heirs.php": f"<?php\nclass C0 extends Link {{}}\n{heirs}(new C300)->end();\n",
        "deep.php": "<?php\nf(" + "[" * 2000 + "(new Link)->end()" + "]" * 2000 + ");\n",
        "cycles.php": "<?php\ntrait T { use T { a as b; b as a; } }\n/** @mixin B\n@phpstan-type X X */\n"
        "class A extends B { use T; /** @var X */ public $x; }\nclass B extends A {}\n"
        "(new A)->a()->end();\n(new A)->x->end();\n",
        "types.php": "<?php\n/** @param "
        + "array<" * 500
        + " $a\n@return (a is\n@method (\n*/\nfunction g($a) { $a->end(); }\n",
        "broken.php": "<?php\nclass { function ( end(\n",
        "plain.php": "<?php\n(new LINK)->End();\n",
    }
    reply = host.client(repository(files)).call("call_graph", symbol="Link.end", direction="callers", limit=50)
    exact = {edge["file"] for edge in reply["edges"] if edge["confidence"] == "exact"}
    assert exact >= {"chain.php", "heirs.php", "plain.php"}
    assert not exact & {"cycles.php", "types.php"}
    assert "broken.php" in json.dumps(reply["warnings"])


def test_impact_follows_the_properties_of_models_and_static_fields(host, repository):
    files = {
        "Orders.php": (Path(__file__).with_name("fixtures") / "php/laravel/app/Orders.php").read_text(),
        "Limits.php": "<?php\nclass Limits { public static $most; }\n",
        "read.php": "<?php\nfunction read() { return Limits::$most; }\nfunction other($most) { return $most; }\n",
    }
    client = host.client(repository(files))
    for method in ("getFirstRoleAttribute", "grandTotal", "roles"):
        affected = client.call("change_impact", symbol=f"Purchase.{method}")["affected"]
        assert [each["symbolId"] for each in affected] == ["Orders.php::place"]
    affected = client.call("change_impact", symbol="Limits.most")["affected"]
    assert [each["symbolId"] for each in affected] == ["read.php::read"]
