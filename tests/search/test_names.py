import pytest
from harness import codes, ids

FILES = {
    "shop/cart.py": """
class Basket:
    def weigh(self):
        pass


class Cart(Basket):
    def __init__(self):
        self.coupon_code = None

    def settle(self):
        pass
""",
    "shop/scales.py": "def weigh(weigh_all):\n    return weigh(weigh_all)\n",
    "shop/tax_rates.py": "RATES = {\n    'reduced': 7,\n    'standard': 19,\n}\n",
    "shop/report.py": "import shop.tax_rates\n\n\ndef show(cart):\n    print(tax_rates, cart.coupon_code, reduced)\n",
    "shop/legacy/parcel.py": "class Parcel:\n    pass\n",
    "shop/post.py": "class Parcel:\n    pass\n",
    "shop/post.pyi": "class Parcel: ...\n",
    "a/cart.py": "cart = py\n",
    "shop/empty.py": "",
    "tests/parcel.py": "class Parcel:\n    pass\n",
    "a/Till.java": "package com.acme.front;\nclass Till {\n  Till() {}\n  void open(int n) {}\n}\n",
    "a/Safe.java": "class Safe {\n  void put(String name) {}\n  void put(int slot) {}\n}\n",
    "tests/test_post.py": "class TestPost:\n    def test_weigh(self):\n        pass\n",
    "tests/stub.js": "safe.put = function (name) {};\n",
    "cli/flags.rs": 'fn width() {\n    flag("max-width");\n}\nfn cut() {\n    help("See --max-width.");\n}\n',
    "safe.java": "// Safe.java is safe.\n",
    "b/Till.java": "package com.acme.back;\nclass Till {\n  void open(int n) {}\n}\n",
    "net/conn.go": "package net\n\ntype Conn struct{}\n\nfunc (c *Conn) Flush() {}\n\nfunc Flush() {}\n",
    "src/queue.rs": "impl<T> Queue<T> {\n    fn drain(&self) {}\n}\nmacro_rules! ready { () => {} }\n",
    "src/Mailer.php": "<?php\nnamespace Acme\\Post;\nclass Mailer {\n  function send() {}\n}\n",
    "lib/stock.rb": "class Stock\n  def low?\n  end\n\n  def low\n  end\nend\n",
    "lib/ledger.ex": "defmodule Shop.Ledger do\n  def book(a, b), do: a\nend\n",
    "web/view.js": "function View() {}\nView.prototype.paint = function () {};\nfunction paint() {}\nclass $Easel {}\n",
    "web/easel_use.js": "function useEasel(easel) {\n  return easel.easel;\n}\n",
    "c/pool.h": "int pool_grow(int by);\n",
    "c/grow.c": "int pool_grow(int by) {\n  return by;\n}\n",
    "bin/do": "#!/bin/sh\nship-it() {\n  true\n}\n",
    "bin/tasks.txt": "wrap_gift() {\n  true\n}\n",
    "bin/wrap.sh": "wrap_gift a\nwrap_gift b\n",
    "Dockerfile": "FROM scratch\nENV SHOP_PORT=80\n",
    "bin/serve.sh": "listen $SHOP_PORT\necho $SHOP_PORT $SHOP_PORT\n",
    "shop/admin/__init__.py": "import sites\n",
    "shop/sites/admin.py": "# The shop's admin.\nimport shop.admin\n",
    "shop/checks.py": 'def E006():\n    pass\n\n\ndef clash():\n    return Error(id="models.E006", flag="--keep")\n',
    "shop/mime.py": 'def accept():\n    return "text/csv"\n\n\ndef text_csv():\n    pass\n',
    "docs/flags.md": "Give --keep to keep it: keep, keep.\n",
    "docs/my notes.md": "Nothing yet.\n",
}


@pytest.fixture(scope="module")
def root(_shared_world):
    return _shared_world.repository(FILES)


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("Parcel", "shop/post.py::Parcel"),
        ("class Parcel", "shop/post.py::Parcel"),
        ("legacy.parcel.Parcel", "shop/legacy/parcel.py::Parcel"),
        ("weigh", "shop/scales.py::weigh"),
        ("pool_grow", "c/grow.c::pool_grow"),
        ("com.acme.back.Till", "b/Till.java::Till"),
        ("com.acme.front.Till#open(int)", "a/Till.java::Till.open"),
        ("Safe#put(int)", "a/Safe.java::Safe.put#2"),
        ("safe.put(name)", "a/Safe.java::Safe.put"),
        ("any.settle", "shop/cart.py::Cart.settle"),
        ("where is Basket.weigh called", "shop/cart.py::Basket.weigh"),
        ("shop/cart.py::weigh", "shop/cart.py::Basket.weigh"),
        ("FAILED tests/test_post.py::TestPost::test_weigh[1] - assert 0", "tests/test_post.py::TestPost.test_weigh"),
        ("--max-width", "cli/flags.rs::width"),
        ("Safe.java", "a/Safe.java"),
        ("Till.Till", "a/Till.java::Till.Till"),
        ("example.com/shop/net.(*Conn).Flush", "net/conn.go::Conn.Flush"),
        ("net.Flush", "net/conn.go::Flush"),
        ("crate::queue::Queue<T>::drain", "src/queue.rs::Queue.drain"),
        ("ready!", "src/queue.rs::ready"),
        ("\\Acme\\Post\\Mailer::send()", "src/Mailer.php::Mailer.send"),
        ("Stock#low?", "lib/stock.rb::Stock.low?"),
        ("Shop.Ledger.book/2", "lib/ledger.ex::Shop.Ledger.book"),
        ("View.prototype.paint", "web/view.js::View.paint"),
        ("Easel", "web/view.js::$Easel"),
        ("ship-it", "bin/do::ship-it"),
        ("Cart.weigh", "shop/cart.py::Basket.weigh"),
        ("tax_rates", "shop/tax_rates.py"),
        ("shop.tax_rates", "shop/tax_rates.py"),
        ("/srv/releases/7/shop/legacy/parcel.py", "shop/legacy/parcel.py"),
        ("C:\\work\\tests\\parcel.py", "tests/parcel.py"),
        ("shop/cart.py#L11-L12", "shop/cart.py::Cart.settle"),
        ("shop.admin", "shop/admin/__init__.py"),
        ("shop/admin/", "shop/admin/__init__.py"),
        ("./shop/tax_rates", "shop/tax_rates.py"),
        ("models.E006", "shop/checks.py::clash"),
        ("text/csv", "shop/mime.py::accept"),
        ("--keep", "shop/checks.py::clash"),
        ("cart.py:12", "shop/cart.py::Cart.settle"),
        ("docs/my notes.md", "docs/my notes.md"),
    ],
)
def test_the_definition_comes_first(world, root, query, first):
    assert ids(world.client(root).search(query))[0] == first


@pytest.mark.parametrize(
    ("query", "file", "line"),
    [
        ("Cart.coupon_code", "shop/cart.py", "9: self.coupon_code = None"),
        ("RATES.standard", "shop/tax_rates.py", "3: 'standard': 19,"),
        ("wrap_gift", "bin/tasks.txt", "1: wrap_gift() {"),
        ("SHOP_PORT", "Dockerfile", "2: ENV SHOP_PORT=80"),
    ],
)
def test_a_name_that_no_outline_has_is_found_where_it_is_set(world, root, query, file, line):
    first = world.client(root).search(query)["results"][0]
    assert first["file"] == file and line in first["preview"].splitlines()


def test_another_types_member_is_not_passed_off_as_the_one_asked_for(world, root):
    reply = world.client(root).search("Parcel.settle")
    assert codes(reply) == ["WEAK_MATCH"] and ids(reply)[0] == "shop/cart.py::Cart.settle"


def test_an_empty_file_is_said_to_be_empty(world, root):
    (warning,) = world.client(root).search("shop/empty.py")["warnings"]
    assert warning == {"code": "WEAK_MATCH", "message": "shop/empty.py is empty."}


def test_a_folder_gives_its_files(world, root):
    assert set(ids(world.client(root).search("c/"))[:2]) == {"c/grow.c", "c/pool.h"}


def test_a_path_that_no_file_has_is_a_weak_match(world, root):
    assert codes(world.client(root).search("shop/cart/weigh.py:3")) == ["WEAK_MATCH"]


def test_a_filter_holds_against_an_exact_name(world, root):
    reply = world.client(root).search("Parcel path:tests")
    assert ids(reply) == ["tests/parcel.py::Parcel"] and codes(reply) == []
