"""JavaScript and TypeScript that is built to nest, grow or go round without end."""

import json

DOUBLING_TYPES = "".join(f"type T{level}<X> = T{level - 1}<T{level - 1}<X>>\n" for level in range(1, 12))
FILES = {
    "deep.js": "f(() => {\n" * 1200 + "leaf()\n" + "})\n" * 1200,
    "types.ts": f"type T0<X> = [X, X]\n{DOUBLING_TYPES}function f(a: T11<Date>) {{ a[0].leaf(); leaf() }}\n",
    "ping.js": "module.exports = require('./pong')\nmodule.exports.leaf(); module.exports(); leaf()\n",
    "pong.js": "module.exports = require('./ping')\n",
    "specifiers.js": "import a from 'x'\nimport b from '../..'\na.leaf(); b.leaf(); leaf()\n",
}
CONFIGS = {
    "tsconfig.json": {"extends": ["./tsconfig.json", 3], "compilerOptions": {"paths": {"*": [None, {}], "x": 5}}},
    "package.json": {"name": ["a"], "exports": [[[1]]], "imports": 3, "main": "/", "workspaces": {"packages": [1]}},
}


def test_callers_are_found_beside_endless_constructs_and_senseless_configuration(host, tmp_path):
    root = tmp_path / "repository"
    root.mkdir()
    (root / "leaf.js").write_text("export function leaf() {}\n")
    for name, text in FILES.items():
        (root / name).write_text(f"import {{ leaf }} from './leaf'\n{text}")
    for name, config in CONFIGS.items():
        (root / name).write_text(json.dumps(config))
    client = host.client(root)
    assert client.call("manage_index", action="create")["status"] == "ok"

    reply = client.call("call_graph", symbol="leaf.js::leaf", direction="callers")

    assert sorted(edge["file"] for edge in reply["edges"]) == ["deep.js", "ping.js", "specifiers.js", "types.ts"]


def test_a_method_that_fits_by_shape_is_only_likely_to_stand_for_the_interfaces(host, tmp_path):
    root = tmp_path / "repository"
    root.mkdir()
    (root / "a.ts").write_text(
        "interface Clock { now(): number }\nclass Named implements Clock { now() { return 1 } }\n"
        "class Shaped { now() { return 2 } }\n"
    )
    client = host.client(root)
    assert client.call("manage_index", action="create")["status"] == "ok"

    reply = client.call("call_graph", symbol="a.ts::Clock.now", relation="inherits", direction="callers")

    found = {edge["from"]: edge["confidence"] for edge in reply["edges"]}
    assert found == {"a.ts::Named.now": "exact", "a.ts::Shaped.now": "likely"}


def test_callers_and_impact_go_on_through_the_components_that_show_a_component(host, tmp_path):
    root = tmp_path / "repository"
    root.mkdir()
    files = {
        "money.ts": "export function money() {}",
        "Price.svelte": "<script>import { money } from './money'</script>\n{money()}",
        "Cart.vue": "<script setup>import Price from './Price.svelte'</script>\n<template><Price /></template>",
        "page.astro": "---\nimport Cart from './Cart.vue'\n---\n<Cart />",
        "all.ts": "export { default as Price } from './Price.svelte'\nexport const other = 1",
        "unrelated.ts": "import * as all from './all'",
    }
    for name, text in files.items():
        (root / name).write_text(f"{text}\n")
    client = host.client(root)
    assert client.call("manage_index", action="create")["status"] == "ok"

    callers = client.call("call_graph", symbol="money", direction="callers", depth=3)
    impact = json.dumps(client.call("change_impact", symbol="money", depth=3))

    assert [edge["from"] for edge in callers["edges"]] == ["Price.svelte", "Cart.vue", "page.astro"]
    assert "page.astro" in impact
    assert "unrelated.ts" not in impact
