"""Rust that is cyclic, huge or broken: it ends, and the plain call beside it is still found."""

import pytest

CHAIN = range(60)
HARD = {
    "cycles": """
        mod a { pub use super::b::*; pub use super::b::f as g; pub type T = super::b::U; }
        mod b { pub use super::a::*; pub use super::a::g as f; pub type U = super::a::T; }
        #[path = "lib.rs"] mod again;
        trait A: B {} trait B: A {}
        impl<T: A> B for T {} impl<T: B> A for T {}
        trait C { fn c(&self) {} } impl<T: A> C for T {}
        struct S; impl Deref for S { type Target = S; fn deref(&self) -> &S { self } }
        fn f<T: Iterator<Item = T>>(t: a::T, d: &dyn A, u: T::Item) {
            a::f(); a::h(); t.m(); d.m(); S.m(); S.c(); u.m();
        }
    """,
    "doubling": "type T0 = u8;"
    + "".join(f"type T{n + 1} = (T{n}, T{n});" for n in CHAIN)
    + "fn twice<T>(t: T) -> (T, T) {} fn f(a0: T60, b0: u8) {"
    + "".join(f"let a{n + 1} = (a{n}, a{n}); a{n}.m(); let b{n + 1} = twice(b{n}); b{n}.m();" for n in CHAIN)
    + "}",
    "deep": f"fn f() {{ let x = {'(' * 2000}1{')' * 2000}; x{'.m(|y| y)' * 100}; {'m!(' * 500}{')' * 500}; }}",
    "broken": "fn f() { m!(|, S { .. }, match { => }, if let = , use , x.::<>()); }\nimpl for {} use ::; #[cfg(not(]",
}


@pytest.mark.parametrize("name", HARD)
def test_hard_source(name, host, tmp_path):
    (root := tmp_path / name).mkdir()
    (root / "Cargo.toml").write_text("[package" if name == "broken" else "package = 1\ndependencies = { a = 2 }\n")
    (root / "lib.rs").write_text(f"fn callee() {{}}\nfn caller() {{ callee(); }}\n{HARD[name]}\n")
    client = host.client(root)
    assert client.call("manage_index", action="create")["status"] == "ok"
    assert client.call("call_graph", symbol="lib.rs::f", direction="callees")["status"] == "ok"
    edges = client.call("call_graph", symbol="lib.rs::callee", direction="callers")["edges"]
    assert [edge["from"] for edge in edges] == ["lib.rs::caller"]
