import pytest

# Each source has its message on line 2.
SOURCES = {
    "a.py": 'def f(n):\n    raise Bad(f"Basket {n!r} holds more than {most} parcels")\n',
    "b.py": 'def f(n):\n    raise Bad("The courier %(name)s has no van, "\n        "so %d parcels wait" % n)\n',
    "c.go": 'package c; func f() error {\n\treturn fmt.Errorf("cannot weigh %q on scale %d: %w", a, b, err)\n}\n',
    "d.js": "function f(a) {\n  throw new Error(`Label for ${a.id} isn\\'t printable`);\n}\n",
    "E.java": 'class E { void f() {\n  throw new Bad("Expected a stamp but was " + peek() + " at depot " + at);\n}}\n',
    "f.rb": 'def f\n  raise "unknown postcode #{code} in region #{region.name}"\nend\n',
    "g.rs": 'fn f() {\n    panic!("pallet {:?} is already on \\\n        the lorry", id);\n}\n',
    "h.c": 'void f(void) {\n  failf(data, "Crate is %zu%% too heavy", size);\n}\n',
    "i.php": '<?php function f() {\n  throw new Bad("Invoice $number was not signed by " . $who);\n}\n',
    "k.py": "def f(n):\n    raise Bad(f'`Label` is missing for {n}, which needs a `Depot`')\n",
    "l.c": 'void f(void) {\n  say("Failed to read data");\n' + "  step(along, the, way);\n" * 50 + "}\n",
    "m.py": '\nNO_SEAL = "Wax seal not set."\n',
    "n.js": "function f(a) {\n  log(`Depot opened at ${a}`);\n}\n",
    "j.swift": 'func f() {\n  fatalError("No route from \\(a.name) to the harbour")\n}\n',
}
OTHERS = {
    "tests/test_a.py": 'def test_f():\n    assert said() == "Basket 7 holds more than 3 parcels"\n',
    "tests/n.js": "expect('Depot opened at http://north.example:3000');\n",
    "noise.py": "def weigh_on_scale(basket, parcels):\n    # Basket 7 holds more than 3 parcels, so weigh them.\n",
    "depot.py": 'def label(missing):\n    """A `Label` is what goes to a `Depot`."""\n',
    "reads.c": "".join(f"void read_data_{n}(void) {{ failed(read, data, error); }}\n" for n in range(200)),
    "retry.py": "def retry_failed_uploads():\n    pass\n",
    "names.py": 'STEPS = ["retry", "failed", "uploads", "later"]\n',
    "log.py": 'def note(what):\n    print(f"how {what} are retried", "failed uploads", f"retry {what}")\n',
}


@pytest.fixture(scope="module")
def root(_shared_world):
    return _shared_world.repository(SOURCES | OTHERS)


@pytest.mark.parametrize(
    ("message", "file"),
    [
        ("Basket 7 holds more than 3 parcels", "a.py"),
        ("shop.errors.Bad: Basket 'gift' holds more than 12 parcels", "a.py"),
        ("2031-01-31 10:15:02,114 ERROR [main] The courier Swift Post has no van, so 9 parcels wait", "b.py"),
        ('cannot weigh "tea" on scale 2: connection reset by peer', "c.go"),
        ("Label for 81 isn't printable", "d.js"),
        ("Expected a stamp but was NULL at depot $.north[2]", "E.java"),
        ("unknown postcode ZZ9 in region outer islands", "f.rb"),
        ("pallet Id(4) is already on the lorry", "g.rs"),
        ("Crate is 15% too heavy", "h.c"),
        ("Invoice 2031/7 was not signed by anyone", "i.php"),
        ("Fatal error: No route from Depot to the harbour", "j.swift"),
        ("`Label` is missing for 42, which needs a `Depot`", "k.py"),
        ("Forbidden (Wax seal not set.): /login/", "m.py"),
        ("Depot opened at http://north.example:3000", "n.js"),
        ("Error: Failed to read data", "l.c"),
    ],
)
def test_a_printed_message_finds_the_line_that_prints_it(world, root, message, file):
    first = world.client(root).search(message)["results"][0]
    assert (first["file"], first["preview"].splitlines()[-1][:2]) == (file, "2:")


@pytest.mark.parametrize(
    "question", ["how failed uploads are retried", "retry failed uploads", "retry failed (or lost) uploads later"]
)
def test_a_question_is_not_taken_for_a_message(world, root, question):
    results = world.client(root).search(question, debug=True)["results"]
    assert {result["file"] for result in results} >= {"log.py", "names.py", "retry.py"}
    assert all(result["signals"]["exact"] < 2 for result in results)


def test_a_page_that_quotes_a_topic_is_not_its_source(world):
    files = {"NEWS.md": 'Added "read packed files".\n', "io.py": "def read_packed(files):\n    pass\n"}
    assert world.client(world.repository(files)).search("read packed files")["results"][0]["file"] == "io.py"
