"""Anchors on test blocks, and on what stands in and beside them."""

from harness import write

CODE = "export function total() {\n  return 1\n}\n"
TESTS = """\
describe('total', () => {
  function make() {
    return 2
  }
  it('adds a.b', () => {
    make()
  })
})
"""


def states(project, *ids):
    return [(anchor["state"], anchor["symbolId"]) for id in ids for anchor in project.note(id)["anchors"]]


def test_a_title_neither_moves_a_helper_nor_stands_in_for_code(make_project):
    project = make_project({"cart.js": CODE, "cart.test.js": TESTS})
    helper, code = project.add("Helper", anchors=["cart.test.js::make"]), project.add("Code", anchors=["total"])
    write(
        project.root,
        {"cart.test.js": TESTS.replace("'total'", "'sum'"), "cart.js": "", "new.test.js": TESTS[:26] + "})\n"},
    )
    assert states(project, helper, code) == [("current", "cart.test.js::make"), ("gone", "cart.js::total")]


def test_a_block_is_watched_and_followed(make_project):
    project = make_project({"cart.test.js": TESTS})
    id = project.add("Block", anchors=["cart.test.js::total.adds a.b"])
    write(project.root, {"cart.test.js": TESTS.replace("    make()", "    make(1)")})
    assert states(project, id) == [("changed", "cart.test.js::total.adds a.b")]
    write(project.root, {"cart.test.js": "", "moved.test.js": TESTS})
    assert states(project, id) == [("current", "moved.test.js::total.adds a.b")]
