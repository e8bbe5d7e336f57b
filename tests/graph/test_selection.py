"""Which test files `change_impact` names: what it follows, what it leaves out, and what it calls weak."""

from harness import git, write

from satori.api import impact
from satori.graph.selection import network

PYTHON = {
    "shop/__init__.py": "",
    "shop/money.py": """\
class Money:
    def __add__(self, other):
        return self

    @property
    def cents(self):
        return 0

    @cents.setter
    def cents(self, value):
        pass


def adder():
    def add(x):
        return x
    return add
""",
    "shop/links.py": """\
class Socket:
    def shut(self):
        pass


class Pipe:
    def shut(self):
        pass


def finish(thing):
    thing.shut()
""",
    "shop/shapes.py": """\
class Shape:
    def area(self):
        pass


class Disc(Shape):
    def area(self):
        pass


def measure(shape: Shape):
    shape.area()
""",
    "shop/deep.py": "def step0():\n    pass\n" + "".join(f"def step{n + 1}():\n    step{n}()\n" for n in range(14)),
    "shop/tables.py": """\
FORMATS = {}


def register(kind):
    FORMATS[kind.__name__] = kind
    return kind


@register
class Csv:
    def __init__(self):
        pass


def export(name):
    return FORMATS[name]()
""",
    "shop/operations.py": """\
def double(x):
    return 2 * x


OPERATIONS = {"*": double}


def apply(sign):
    return OPERATIONS[sign](1)
""",
    "shop/visitor.py": """\
class Visitor:
    def visit(self, kind):
        return getattr(self, f"visit_{kind}")()

    def visit_leaf(self):
        pass
""",
    "shop/store.py": "def connect():\n    pass\ndef wipe():\n    pass\ndef check():\n    pass\ndef idle():\n    pass\n",
    "shop/web.py": """\
from flask import Flask

app = Flask(__name__)


@app.get("/orders/<int:number>")
def show(number):
    return ""
""",
    "shop/orphan.py": "def lonely():\n    pass\n",
    "tests/conftest.py": """\
import pytest
from shop.store import connect


@pytest.fixture(name="database")
def make_database():
    return connect()
""",
    "tests/db/conftest.py": """\
import pytest
from shop.store import wipe


@pytest.fixture(autouse=True)
def clean():
    wipe()
""",
    "tests/__init__.py": "",
    "tests/base.py": "from shop.store import check\nclass Checks:\n    def setUp(self):\n        check()\n",
    "tests/db/test_rows.py": "def test_rows():\n    pass\n",
    "tests/test_asks.py": "def test_asks(database):\n    pass\n",
    "tests/test_heir.py": "from tests.base import Checks\nclass TestHeir(Checks):\n    def test(self): pass\n",
    "tests/test_sum.py": "from shop.money import Money\ndef test_sum():\n    Money() + Money()\n",
    "tests/test_set.py": "from shop.money import Money\ndef test_set():\n    Money().cents = 1\n",
    "tests/test_adder.py": "from shop.money import adder\ndef test_adder():\n    adder()(1)\n",
    "tests/test_socket.py": "from shop.links import *\ndef test_socket():\n    finish(Socket())\n",
    "tests/test_pipe.py": "from shop.links import *\ndef test_pipe():\n    finish(Pipe())\n",
    "tests/test_disc.py": "from shop.shapes import *\ndef test_disc():\n    measure(Disc())\n",
    "tests/test_shape.py": "from shop.shapes import *\ndef test_shape():\n    measure(Shape())\n",
    "tests/test_far.py": "from shop.deep import step14\ndef test_far():\n    step14()\n",
    "tests/test_export.py": "from shop.tables import export\ndef test_export():\n    export(input())\n",
    "tests/test_apply.py": "from shop.operations import apply\ndef test_apply():\n    apply('*')\n",
    "tests/test_walk.py": "from shop.visitor import Visitor\ndef test_walk():\n    Visitor().visit('leaf')\n",
    "tests/test_http.py": "def test_http(client):\n    client.get('/orders/1')\n",
    "tests/test_orphan.py": "def test_nothing():\n    pass\n",
}
OTHERS = {
    "web/tag.ts": "export class Tag {\n  toString() {\n    return '';\n  }\n}\nexport function reset() {}\n",
    "web/print.test.ts": "import { Tag } from './tag';\nit('prints', () => {\n  `${new Tag()}`;\n});\n",
    "web/each.test.ts": "import { reset } from './tag';\nbeforeEach(() => {\n  reset();\n});\nit('runs', () => {});\n",
    "go.mod": "module example.com/m\n",
    "ages/ages.go": """\
package ages

type ByAge []int

func (a ByAge) Less(i, j int) bool { return a[i] < a[j] }

func Prepare() {}

type Years int

func (y *Years) String() string { return "" }

func NewYears(p *int) any { return (*Years)(p) }
""",
    "ages/sort_test.go": "package ages\n\nfunc TestSort(t *testing.T) {\n\tsort.Sort(ByAge{})\n}\n",
    "ages/years_test.go": "package ages\n\nfunc TestYears(t *testing.T) {\n\tfmt.Print(NewYears(nil))\n}\n",
    "ages/plain_test.go": "package ages\n\nfunc TestPlain(t *testing.T) {}\n",
    "ages/main_test.go": "package ages\n\nfunc TestMain(m *testing.M) {\n\tPrepare()\n}\n",
    "lib/till.rb": "class Till\n  def ring_up\n  end\nend\n",
    "spec/sale_spec.rb": "describe 'a sale' do\n  it 'rings' do\n    Till.new.ring_up\n  end\nend\n",
    "spec/other_spec.rb": "describe 'another' do\n  it 'passes' do\n  end\nend\n",
}

# From a symbol to the files that can be run for it, and to what those rest on if that is weak.
CASES = {
    "Money.__add__": ({"test_set.py", "test_sum.py"}, None),
    "shop/money.py::Money.cents#2": ({"test_set.py"}, None),
    "adder.add": ({"test_adder.py"}, None),
    "Socket.shut": ({"test_socket.py"}, "name"),
    "step0": ({"test_far.py"}, None),
    "Csv.__init__": ({"test_export.py"}, "name"),
    "double": ({"test_apply.py"}, None),
    "visit_leaf": ({"test_walk.py"}, "name"),
    "connect": ({"test_asks.py"}, None),
    "wipe": ({"test_rows.py"}, None),
    "shop/store.py::check": ({"test_heir.py"}, None),
    "shop/web.py::show": ({"test_http.py"}, "name"),
    "lonely": ({"test_orphan.py"}, "layout"),
    "Tag.toString": ({"print.test.ts"}, None),
    "reset": ({"each.test.ts"}, None),
    "Less": ({"sort_test.go"}, None),
    "Prepare": ({"plain_test.go", "sort_test.go", "years_test.go"}, None),
    "Years.String": ({"years_test.go"}, None),
    "ring_up": ({"sale_spec.rb"}, None),
}
HELPERS = {"conftest.py", "base.py", "main_test.go"}


def names(paths):
    return {path.rpartition("/")[2] for path in paths} - HELPERS


def test_each_way_of_running_code_is_followed_and_no_other_file_is_named(host, repository):
    client = host.client(repository(PYTHON | OTHERS))
    found = {}
    for symbol in CASES:
        reply = client.call("change_impact", symbol=symbol, depth=1)
        bases = {test.get("basis") for test in reply["tests"] if names([test["file"]])}
        found[symbol] = (names(reply["testFiles"]), *bases)
        assert reply["weakTestFiles"] == [test["file"] for test in reply["tests"] if "basis" in test]
        assert set(reply["testFiles"]) == {test["file"] for test in reply["tests"]}
    assert found == CASES

    assert client.call("change_impact", symbol="Disc.area")["testFiles"] == ["tests/test_disc.py"]
    (far,) = client.call("change_impact", symbol="step0")["tests"]
    assert (far["depth"], len(far["via"]), far["confidence"], far["line"]) == (15, 16, "exact", 3)
    assert "test_far calls step14 > step13 > (12 more) > step0" in client.text("change_impact", symbol="step0")
    assert "tests/test_orphan.py (weak: by the layout)" in client.text("change_impact", symbol="lonely")

    unused = client.call("change_impact", symbol="idle")
    assert "tests/test_heir.py" in unused["weakTestFiles"]
    assert {(test["basis"], test["confidence"]) for test in unused["tests"]} == {("imports", "possible")}


def test_a_diff_gets_the_tests_of_each_change(host, repository):
    root = repository(PYTHON | {"README.md": "# Shop\n"})
    git(root, "add", ".")
    git(root, "commit", "-m", "first")
    client = host.client(root)
    write(root, {"README.md": "# The shop\n"})
    assert "none chosen, as no code changed" in client.text("change_impact")

    without_the_first_step = PYTHON["shop/deep.py"].partition("pass\n")[2]
    tripling = PYTHON["shop/operations.py"].replace("2", "3")
    write(root, {"shop/deep.py": without_the_first_step, "shop/operations.py": tripling})
    assert client.call("change_impact")["testFiles"] == ["tests/test_apply.py", "tests/test_far.py"]


def test_hundreds_of_files_make_a_short_reply_with_the_likeliest_first(host, repository):
    files = {"core.py": "def core():\n    pass\ndef outer():\n    core()\n"}
    files |= {f"tests/test_{n}.py": "from core import outer\ndef test():\n    outer()\n" for n in range(200)}
    files["tests/test_z.py"] = "from core import core\ndef test():\n    core()\n"
    client = host.client(repository(files))
    named = client.call("change_impact", symbol="core.py::core")["testFiles"]
    assert (len(named), named[0]) == (201, "tests/test_z.py")
    text = client.text("change_impact", symbol="core.py::core")
    assert "Tests: 201 files" in text and "161 more test files: " in text


def test_a_search_that_is_cut_short_says_so_and_still_names_tests(host, repository, monkeypatch):
    monkeypatch.setattr(impact, "TESTS_SECONDS", -1)
    client = host.client(repository(PYTHON))
    reply = client.call("change_impact", symbol="step0")
    assert reply["unfollowedForTestsCount"] == 1 and reply["weakTestFiles"] == reply["testFiles"] != []
    assert reply["unfollowedForTests"] == ["shop/deep.py::step0"]
    assert "lacks those that come only through step0." in client.text("change_impact", symbol="step0")


def test_a_search_that_is_cut_short_does_not_name_every_importer(host, repository, monkeypatch):
    files = {"core.py": "def first():\n    second()\ndef second():\n    pass\ndef third():\n    first()\n"}
    files |= {f"tests/test_{n}.py": "import core\ndef test():\n    pass\n" for n in range(100)}
    files["tests/test_z.py"] = "from core import second\ndef test():\n    second()\n"
    files["tests/test_core.py"] = "def test():\n    pass\n"
    monkeypatch.setattr(network, "MAX_VERTICES", 1)
    reply = host.client(repository(files)).call("change_impact", symbol="second")
    assert reply["testFiles"][:2] == ["tests/test_z.py", "tests/test_core.py"]
    assert len(reply["testFiles"]) == 31
    assert reply["unfollowedForTests"] == ["core.py::first"]


def test_a_name_that_is_put_off_gives_the_same_tests_in_the_end(host, repository, monkeypatch):
    monkeypatch.setattr(network, "_CROWD", -1)
    client = host.client(repository(PYTHON))
    for symbol in ("step0", "Socket.shut", "Csv.__init__", "visit_leaf"):
        reply = client.call("change_impact", symbol=symbol)
        assert (names(reply["testFiles"]), reply["unfollowedForTestsCount"]) == (CASES[symbol][0], 0)


def test_a_test_that_starts_a_process_is_linked_to_its_program(host, repository):
    def program(name):
        return f"def {name}():\n    pass\n\nif __name__ == '__main__':\n    {name}()\n"

    def starting(command):
        return f"import subprocess, sys\ndef test():\n    subprocess.run({command})\n"

    files = {
        "pyproject.toml": '[project.scripts]\nshop-admin = "shop.admin:administer"\n',
        "src/shop/__init__.py": "",
        "src/shop/__main__.py": program("start"),
        "src/shop/cli.py": program("parse"),
        "src/shop/json.py": program("dump"),
        "src/shop/admin.py": "def administer():\n    pass\n",
        "tools/export.py": program("export"),
        "tests/test_a.py": starting("[sys.executable, '-m', 'shop']"),
        "tests/test_b.py": starting("'python -m shop.cli --help', shell=True"),
        "tests/test_c.py": starting("['shop-admin', 'list']"),
        "tests/test_d.py": starting("[sys.executable, 'tools/export.py']"),
        "tests/test_e.py": starting("[sys.executable, '-m', 'json']"),
    }
    client = host.client(repository(files))
    for symbol, letter in {"start": "a", "parse": "b", "administer": "c", "tools/export.py::export": "d"}.items():
        (test,) = client.call("change_impact", symbol=symbol)["tests"]
        assert (test["file"], test["use"], test["basis"]) == (f"tests/test_{letter}.py", "process", "name")
    assert "test starts administer" in client.text("change_impact", symbol="administer")
    assert {test["use"] for test in client.call("change_impact", symbol="dump")["tests"]} == {"layout"}


def test_a_broken_line_in_a_test_is_shown_once(host, repository):
    tests = "import shop\ndef test_a():\n    shop.old_total()\ndef test_b():\n    shop.old_total()\n"
    root = repository({"shop.py": "def old_total():\n    return 1 + 2\n", "tests/test_shop.py": tests})
    git(root, "add", ".")
    git(root, "commit", "-m", "first")
    write(root, {"shop.py": "def new_total():\n    return 1 + 2\n"})
    text = host.client(root).text("change_impact")
    assert "3 test_a STILL USES old_total" in text and "test_shop.py:3" not in text
    assert "test_shop.py:5" in text


def test_a_repository_without_tests_is_said_to_have_none(host, repository):
    client = host.client(repository({"a.py": "def a():\n    pass\n"}))
    assert "The index has no test files." in client.text("change_impact", symbol="a.py::a")


def test_an_option_or_a_path_does_not_ask_for_a_fixture(host, repository):
    files = {
        "shop.py": "def connect():\n    pass\n",
        "tests/conftest.py": "import pytest, shop\n\n@pytest.fixture\ndef db():\n    shop.connect()\n",
        "tests/test_asks.py": "def test_it(db):\n    pass\n",
        "tests/test_other.py": "def test_it():\n    print('--db', '/var/db')\n",
    }
    reply = host.client(repository(files)).call("change_impact", symbol="connect")
    sure = set(reply["testFiles"]) - set(reply["weakTestFiles"])
    assert "tests/test_asks.py" in sure and "tests/test_other.py" not in sure
