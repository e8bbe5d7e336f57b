import random
from pathlib import Path

import pytest
from harness import codes, commit_all, write

from satori.launcher.state import state_root

TOTAL = "shop/cart.py::Cart.total"
REFORMATTED = """\
class Cart:
  def total(
      self,
      tax,
  ):
      '''Sum the prices.'''
      # With tax.
      return (
          sum(item.price for item in self.items)
          * (1 + tax)
      )
"""


def check(project, id):
    (anchor,) = project.note(id)["anchors"]
    assert anchor["state"] == project.note(id)["anchorState"]
    return anchor["state"], anchor["symbolId"]


def test_a_symbol_is_judged_at_each_read(project):
    id, cart, edited = project.add("Tax", anchors=["Cart.total"]), project.CART, project.CART.replace("1 +", "2 +")
    moved = "till/basket.py::Cart.total"
    for files, wanted in [
        ({"shop/cart.py": cart.replace("[]", "list()")}, ("current", TOTAL)),
        ({"shop/cart.py": REFORMATTED.replace("\n", "\r\n")}, ("current", TOTAL)),
        ({"shop/cart.py": edited}, ("changed", TOTAL)),
        ({"shop/cart.py": cart.replace("class Cart", "class Base")}, ("current", "shop/cart.py::Base.total")),
        ({"shop/cart.py": cart.replace("total", "price")}, ("current", "shop/cart.py::Cart.price")),
        ({"shop/cart.py": "class Cart:\n    total = None\n"}, ("gone", TOTAL)),
        ({"till/basket.py": cart}, ("current", moved)),
        ({"till/basket.py": REFORMATTED}, ("current", moved)),
        ({"till/basket.py": edited}, ("changed", moved)),
        ({"till/basket.py": ""}, ("gone", TOTAL)),
        ({"shop/cart.py": cart.replace("def total(self, tax)", "de total(self, tax")}, ("changed", TOTAL)),
        ({"shop/cart.py": cart}, ("current", TOTAL)),
    ]:
        write(project.root, files)
        assert check(project, id) == wanted, files
    assert project.note(project.add("Loose"))["anchorState"] == "none"


@pytest.mark.parametrize(
    ("file", "decorator", "rest"),
    [
        ("a.py", "@guard(\n    'admin',\n)\n", "# Why.\n\ndef view():\n    return 1\n"),
        ("a.ts", "@Roles('admin')\n", "// Why.\nclass view {}\n"),
        ("a.rs", "#[guard(admin)]\n", "/// Why.\nfn view() {}\n"),
    ],
)
def test_a_decorator_counts_across_a_comment(make_project, file, decorator, rest):
    project = make_project({file: decorator + rest})
    id = project.add("Guarded", anchors=["view"])
    for text, state in {
        decorator.replace("admin", "all") + rest: "changed",
        rest: "changed",
        decorator + rest: "current",
    }.items():
        write(project.root, {file: text})
        assert check(project, id)[0] == state


def test_a_file_is_followed_through_a_rename(project):
    code, prose = project.add("Cart", anchors=["shop/cart.py"]), project.add("Why", anchors=["docs/why.md"])
    (project.root / "shop/cart.py").rename(basket := project.root / "basket.py")
    (project.root / "docs/why.md").rename(project.root / "reasons.md")
    assert [check(project, code), check(project, prose)] == [("current", "basket.py"), ("current", "reasons.md")]
    basket.write_text(project.CART.replace("\n\n\n", "\n\n# Now.\n").replace("[]", "[ ]"))
    assert check(project, code) == ("current", "basket.py")
    basket.write_text(project.CART + "x = 1\n")
    assert check(project, code) == ("changed", "basket.py")
    basket.unlink()
    assert check(project, code) == ("gone", "shop/cart.py")


def test_a_twin_or_namesake_that_was_always_there_is_not_a_move(make_project):
    main = "def main():\n    return 1\n"
    project = make_project({"a.py": main, "b.py": main, "c.py": main.replace("1", "2")})
    id = project.add("Main", anchors=["a.py::main"])
    (project.root / "a.py").rename(project.root / "aa.py")
    assert check(project, id) == ("current", "aa.py::main")
    (project.root / "aa.py").unlink()
    assert check(project, id) == ("gone", "a.py::main")


def test_an_overload_keeps_its_note_when_it_is_renumbered(make_project):
    one, two = "  int f(int a) { return a; }\n", "  int f(long a) { return 2; }\n"
    project = make_project({"A.java": f"class A {{\n{one}{two}}}\n"})
    first, second = (project.add(name, anchors=[f"A.java::A.{name}"]) for name in ("f", "f#2"))
    write(project.root, {"A.java": f"class A {{\n{two}{one}}}\n"})
    assert [check(project, first), check(project, second)] == [("current", f"A.java::A.{n}") for n in ("f#2", "f")]
    write(project.root, {"A.java": f"class A {{\n{two}}}\n"})
    assert check(project, second) == ("current", "A.java::A.f")
    write(project.root, {"A.java": f"class A {{\n{two.replace('2', '3')}}}\n"})
    assert check(project, second) == ("changed", "A.java::A.f")


def test_a_new_host_parses_nothing_again_and_passes_by_a_damaged_cache(start_host, repository, workers, monkeypatch):
    root, parsed, digests = repository({"a.py": "def f():\n    return 1\n"}), [], workers.digests
    monkeypatch.setattr(workers, "digests", lambda requests: parsed.append(requests) or digests(requests))
    id = (
        (host := start_host())
        .client(root, SATORI_MEMORY="1")
        .call("write_memory", title="F", text="b", anchors="f")["id"]
    )
    write(root, {"a.py": "def f():\n    return (1)\n"})
    for damage, parses in ((False, 2), (False, 2), (True, 3)):
        host.close()
        (cache,) = Path(state_root()).glob("repos/*/digests-*")
        cache.write_bytes(bytes(byte ^ (damage and at % 24 == 8) for at, byte in enumerate(cache.read_bytes())))
        (note,) = (host := start_host()).client(root, SATORI_MEMORY="1").call("search_memory", id=id)["notes"]
        assert (note["anchorState"], len(parsed)) == ("current", parses)


def test_a_typed_anchor_gets_its_digest_on_approval_and_confirm_renews_it(project):
    path = project.by_hand("typed", anchors="\n  - Cart.total  # the sum", status=None)
    assert check(project, "typed") == ("current", TOTAL)
    project.person("review", "--approve", "typed")
    write(project.root, {"shop/cart.py": project.CART.replace("1 +", "2 +")})
    assert check(project, "typed") == ("changed", TOTAL)
    project.person("confirm", "typed")
    assert check(project, "typed") == ("current", TOTAL) and "  # the sum\n" in path.read_text()
    (project.root / "shop/cart.py").unlink()
    assert "is gone" in project.person("confirm", "typed", status=1)


def test_kept_verdicts_equal_fresh_ones_after_any_edits(make_project):
    dice, files = random.Random(7), [f"m{n}.py" for n in range(4)]

    def module():
        names = dice.sample("fgh", dice.randint(0, 3))
        return "".join(f"def {name}():\n    return{dice.choice([' ', '  '])}{dice.randint(1, 2)}\n" for name in names)

    project = make_project({name: module() for name in files})
    outlines = (project.agent.call("file_outline", file=name)["symbols"] for name in files)
    id = project.add("All", anchors=[*files, *(symbol["symbolId"] for symbols in outlines for symbol in symbols)])
    seen = set()
    for _ in range(8):
        for _ in range(3):
            path = project.root / dice.choice([*files, "new.py"])
            path.write_text(module()) if dice.random() < 0.7 else path.unlink(missing_ok=True)
            kept = [anchor["state"] for anchor in project.note(id)["anchors"]]
        project.agent.call("manage_index", action="clear")
        assert kept == [anchor["state"] for anchor in project.note(id)["anchors"]]
        seen.update(kept)
    assert seen == {"current", "changed", "gone"}


CALLS = {
    "search_codebase": {"query": "Cart.total", "limit": 1},
    "file_outline": {"file": "shop/cart.py"},
    "read_file": {"symbol": "Cart.total"},
    "change_impact": {"symbol": "Cart.total"},
    "find_references": {"symbol": "Cart.total"},
}


@pytest.mark.parametrize("tool", CALLS)
def test_a_reply_mentions_the_active_notes_on_what_it_shows_in_one_line(project, world, tool):
    id = project.activate('Tax is "added"\x1b last', kind="decision", anchors=["Cart.total"])
    project.activate("Elsewhere", anchors=["send"])
    project.add("Unreviewed", anchors=["Cart.total"])
    write(project.root, {"shop/cart.py": project.CART.replace("1 +", "2 +")})
    assert [(n["id"], n["anchorState"]) for n in project.agent.call(tool, **CALLS[tool])["notes"]] == [(id, "changed")]
    line, *rest = project.agent.text(tool, **CALLS[tool]).split("\n")
    assert f'{id} decision "Tax is \\"added\\"\\u001b last" on Cart.total (code changed)' in line
    assert rest == world.client(project.root).text(tool, **CALLS[tool]).split("\n")


def test_mentions_follow_the_lines_shown_a_move_and_a_deletion(project):
    def mentioned(tool, **arguments):
        return [note["title"] for note in project.agent.call(tool, **arguments)["notes"]]

    for name in ("Cart", "Cart.total", "checkout"):
        project.activate(name, anchors=[name])
    commit_all(project.root)
    assert mentioned("read_file", symbol="Cart.clear") == ["Cart"]
    assert mentioned("read_file", file="shop/cart.py", startLine=10) == ["checkout"]
    assert mentioned("change_impact", symbol="Cart.total") == ["Cart.total", "Cart"]
    assert project.agent.call("change_impact")["unindexedFileCount"] == 0
    kept, _, checkout = project.CART.partition("\n\n\n")
    write(project.root, {"shop/cart.py": kept + "\n"})
    assert mentioned("change_impact") == ["checkout"] and "checkout" not in mentioned(
        "file_outline", file="shop/cart.py"
    )
    write(project.root, {"till.py": checkout})
    assert mentioned("read_file", symbol="checkout") == ["checkout"]


def test_what_there_was_no_time_to_check_is_unknown_and_not_current(host, repository):
    agent = host.client(root := repository({"a.py": "def f():\n    return 1\n"}), SATORI_MEMORY="1")
    id = agent.call("write_memory", title="F", text="b", anchors=["f"])["id"]
    write(root, {"a.py": "def f():\n    return 2\n"})
    agent.search("f")
    agent.waits(notes_seconds=0)
    reply = agent.call("search_memory", id=id)
    assert reply["notes"][0]["anchorState"] == "unknown" and codes(reply) == ["ANCHORS_UNCHECKED"]
    agent.waits(notes_seconds=60)
    assert agent.call("search_memory", id=id)["notes"][0]["anchorState"] == "changed"
