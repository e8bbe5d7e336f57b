"""Runs a release of Satori as a user would, and saves what it wrote: `python tests/releases/make.py PROGRAM`.

Run it once for each release, with that release's `satori`, and commit the new folder in fixtures/.
"""

import json
import shutil
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent))

import released_state as state  # noqa: E402
from harness import write  # noqa: E402
from mock_voyage import MockVoyage  # noqa: E402
from tiny_model import make_model  # noqa: E402

# What the user had before `install`. It takes over the entry in Cursor's file.
HOME = {
    ".codex/config.toml": '# Mine.\nmodel = "other"\n',
    ".codex/AGENTS.md": "Be brief.\n",
    ".claude.json": '{"theme": "dark"}\n',
    ".cursor/mcp.json": '{"mcpServers": {"satori": {"command": "satori", "args": ["mcp"]}}}\n',
    ".config/opencode/opencode.jsonc": '{\n  // Mine.\n  "mcp": {}\n}\n',
}
# Each language has a call whose target only its resolver can tell, from the references that the release stored.
SOURCE = {
    "satori.toml": '[index]\nexclude = ["old/"]\n',
    "old/draft.py": "def draft(): pass\n",
    "cart.py": "class Cart:\n    def total(self, tax=0):\n        return purchase(automobile)\n",
    "till.py": "from cart import Cart\n\n\ndef ring():\n    cart = Cart()\n    return cart.total(tax=1)\n",
    "pets.py": "def walk():\n    feed(hound)\n",
    "gone.py": "def gone(): pass\n",
    "cart.ts": "export class Cart {\n  total(): number { return 0; }\n}\n",
    "till.ts": 'import { Cart } from "./cart";\nexport function ring(carts: Cart[]) { return carts[0].total(); }\n',
    "cart.go": "package shop\ntype Cart struct{}\nfunc (c *Cart) Total() {}\nfunc ring() { c := &Cart{}; c.Total() }\n",
    "Cart.java": "class Cart {\n  void total() {}\n  static void ring() { new Cart().total(); }\n}\n",
    "Cart.cs": "class Cart {\n  void Total() {}\n  static void Ring() { var cart = new Cart(); cart.Total(); }\n}\n",
    "cart.rs": "struct Cart;\nimpl Cart {\n    fn total(&self) {}\n}\nfn ring(cart: &Cart) { cart.total() }\n",
    "cart.cpp": "struct Cart {\n  void total() {}\n};\nvoid ring(Cart *cart) { cart->total(); }\n",
    "README.md": "# Shop\n\nPrices are whole cents.\n",
}
EDIT = {"pets.py": "def stroll():\n    feed(hound, twice)\n", "post.py": "def post():\n    dispatch(invoice)\n"}
QUESTIONS = {
    "shop": {
        "queries": ["buy a car", "dog", "send the bill", "whole cents"],  # Only vectors answer the first three.
        "callees": [
            *(f"{path}::Cart.total" for path in ("cart.py", "cart.ts", "Cart.java", "cart.rs", "cart.cpp")),
            *(f"{path}::Cart.Total" for path in ("cart.go", "Cart.cs")),
        ],
    },
    "site": {"queries": ["dog"], "callees": []},
}
TYPED_NOTE = "---\nid: typed\ntitle: Typed\nstatus: active\nsources: a review\n---\n\nThe dog sleeps.\n"


def use_shop(world):
    """Leave a base and two deltas, a note of each status, anchors that hold and that do not, and a lease."""
    root = write(world.folder / state.SHOP, SOURCE)

    def run(*words):
        return state.command_json(world, *words, cwd=root)

    def add(title, *words):
        details = ["--text", f"{title}, always.", "--sources", "a review", "--author", "Ada"]
        return run("notes", "add", title, *details, *words)["id"]

    run("index")
    old = add("Prices are floats", "--kind", "decision", "--anchors", "cart.py::Cart.total")
    anchored = add("Each language has a cart", "--anchors", "README.md", *QUESTIONS["shop"]["callees"])
    outdated = add("Feed the dog once", "--anchors", "pets.py::walk", "gone.py::gone")
    run("notes", "review", "--approve", old, anchored, outdated)
    run("notes", "review", "--approve", add("Prices are cents", "--supersedes", old))
    run("notes", "review", "--reject", add("Prices are free"))
    add("Prices may rise", "--kind", "task")
    write(root, {".satori/notes/typed.md": TYPED_NOTE.replace("dog", "cat")})  # Nobody has approved it.
    run("notes", "lease", "acquire", "--scope", "cart.py::Cart", "till.py", "--holder", "Ada")
    write(root, EDIT)
    run("index")
    (root / "gone.py").unlink()
    run("index")


def use_site(world, voyage):
    """Leave a root mark, consent to send the source away, and trust in all notes."""
    root = write(world.folder / state.SITE, {"pets.py": SOURCE["pets.py"], ".satori/notes/typed.md": TYPED_NOTE})
    write(root.parent, {"outside.py": "def outside():\n    feed(hound)\n"})
    state.command_json(world, "index", root, "--yes", cwd=root, **state.remote(voyage))
    state.command_json(world, "notes", "trust", cwd=root, **state.remote(voyage))


def make(world, voyage):
    target = HERE / "fixtures" / world.run("--version").stdout.split()[-1]
    assert not target.exists(), f"{target} exists, and what a release wrote does not change"
    write(world.home, HOME)
    make_model(world.folder / state.MODEL)
    world.state.chmod(0o700)
    write(world.state, {"config.toml": 'format = 1\n\n[embedding]\nmodel = "models/tiny"  # Mine.\n'})
    installed = world.run("install", "--client", "all", "--memory", "--install-guidance-hook", "--reranker", "none")
    assert installed.returncode == 0, installed.stdout + installed.stderr
    use_shop(world)
    use_site(world, voyage)

    expected = {"home": HOME, "questions": QUESTIONS, "clients": state.observe_clients(world)}
    shop = world.client(world.folder / state.SHOP)
    site = world.client(world.folder / state.SITE, **state.remote(voyage))
    for name, client in {"shop": shop, "site": site}.items():
        notes = state.observe_notes(client)
        expected[name] = {"code": state.observe_code(client, QUESTIONS[name]), "notes": notes}
    world.close_clients()
    assert world.run("terminate").returncode == 0
    try:
        state.save(world, voyage, target)
    except BaseException:
        shutil.rmtree(target, ignore_errors=True)
        raise
    (target / "expected.json").write_text(json.dumps(expected, indent=1) + "\n")


def main(program):
    with tempfile.TemporaryDirectory(prefix="satori-") as scratch, MockVoyage() as voyage:
        world = state.new_world(scratch, [shutil.which(program)])
        try:
            make(world, voyage)
        finally:
            world.close()


if __name__ == "__main__":
    main(*sys.argv[1:])
