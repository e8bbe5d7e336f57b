"""A name means what code that imports it would get, and code before a heading."""

from harness import ids

FILES = {
    "README.md": "# Shop\n\n## checkout\n\nCall checkout to checkout.\n\n## shop.Cart\n\nText.\n\n## Only a heading\n",
    "docs/checkout.md": "# checkout\n\ncheckout, checkout\n\n# Cart.total\n\nThe total.\n\n# Cart\n\nA Cart.\n",
    "src/shop/__init__.py": "from ._cart import Cart, checkout as pay\nfrom . import tax\n",
    "src/shop/_cart.py": "class Base:\n    def clear(self): pass\nclass Cart(Base):\n    def total(self): pass\n"
    "def checkout(): pass\n",
    "src/shop/tax.py": "RATE = 2\n",
    "src/shop/other.py": "class Cart:\n    pass\n",
    "one/views.py": "def index(): pass\n",
    "two/deep/views.py": "def index(): pass\n",
    "crates/a/Cargo.toml": '[package]\nname = "web"\nedition = "2021"\n',
    "crates/a/src/lib.rs": "pub mod routing;\nmod verbs;\npub use verbs::Router;\n",
    "crates/a/src/routing.rs": "pub use crate::verbs::post;\npub struct Table { post: u8, put: u8 }\n",
    "crates/a/src/verbs.rs": "pub fn post() {}\npub struct Router;\nimpl Router { pub fn new() {} }\n",
    "js/package.json": '{"name": "schemas", "main": "index.ts"}',
    "js/index.ts": 'import * as z from "./public";\nexport { z };\nexport * from "./public";\n',
    "js/public.ts": 'export { text as string } from "./kinds";\n',
    "js/kinds.ts": "export function text() {}\n",
    "js/coerce.ts": "export function string() {}\n",
    "go/go.mod": "module example.org/gin\n",
    "go/engine.go": "package gin\ntype Group struct{}\nfunc (g *Group) GET() {}\ntype Engine struct{ Group }\n"
    "func Default() {}\n",
    "go/binding/b.go": "package binding\nfunc Default() {}\n",
    "jvm/A.java": "package org.acme;\npublic class Till extends Box {}\nclass Box { void open() {} }\n",
    "cs/A.cs": "namespace Acme.Pay { class Drawer { public void Shut() {} } class Safe : Drawer {} }\n",
    "cpp/a.cpp": "namespace detail { int parse() { return 0; } }\nnamespace lib { using detail::parse; }\n"
    "struct Reader { int parse; };\n",
}
MEANINGS = {
    "checkout": "src/shop/_cart.py::checkout",
    "Cart.total": "src/shop/_cart.py::Cart.total",
    "Only a heading": "README.md::Shop.Only a heading",
    "docs/checkout.md::checkout": "docs/checkout.md::checkout",
    "shop.Cart": "src/shop/_cart.py::Cart",
    "shop.other.Cart": "src/shop/other.py::Cart",
    "shop.pay": "src/shop/_cart.py::checkout",
    "shop.Cart.clear": "src/shop/_cart.py::Base.clear",
    "shop.tax.RATE": "src/shop/tax.py::RATE",
    "shop.tax": "src/shop/tax.py",
    "web::routing::post": "crates/a/src/verbs.rs::post",
    "crate::routing::post": "crates/a/src/verbs.rs::post",
    "web::Router::new": "crates/a/src/verbs.rs::Router.new",
    "routing::Table::put": "crates/a/src/routing.rs::Table.put",
    "z.string": "js/kinds.ts::text",
    "schemas.string": "js/kinds.ts::text",
    "gin.Default": "go/engine.go::Default",
    "gin.Engine.GET": "go/engine.go::Group.GET",
    "org.acme.Till.open": "jvm/A.java::Box.open",
    "Acme.Pay.Safe.Shut": "cs/A.cs::Drawer.Shut",
    "lib::parse": "cpp/a.cpp::detail.parse",
    "web::routing::put": "not_found",
    "shop.missing": "not_found",
    "views.index": "ambiguous",
}


def test_what_names_mean(host, repository):
    client = host.client(repository(FILES))
    replies = {name: client.call("call_graph", symbol=name) for name in MEANINGS}
    assert {name: reply.get("symbolId", reply["status"]) for name, reply in replies.items()} == MEANINGS
    assert client.call("read_file", symbol="checkout")["file"] == "src/shop/_cart.py"
    assert client.call("change_impact", symbol="shop.pay")["changed"][0]["symbolId"] == MEANINGS["shop.pay"]
    for scope in ("runtime", "mixed"):
        names = ("checkout", "Cart.total", "shop.Cart", "web::routing::post", "z.string", "gin.Engine.GET")
        assert [ids(client.search(name, scope=scope))[0] for name in names] == [MEANINGS[name] for name in names]
