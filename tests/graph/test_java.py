"""Java that is too long or too strange to keep as a fixture."""


def callees(host, tmp_path, text, symbol):
    root = tmp_path / "java"
    root.mkdir()
    (root / "A.java").write_text(text)
    client = host.client(root)
    assert client.call("manage_index", action="create")["status"] == "ok"
    edges = client.call("call_graph", symbol=f"A.java::{symbol}", direction="callees", limit=1000)["edges"]
    return [(edge["to"].removeprefix("A.java::"), edge["confidence"]) for edge in edges]


def test_a_long_chain_resolves_although_its_type_doubles_at_each_link(host, tmp_path):
    text = "class A<T, U> {\n A<A<T, U>, A<U, T>> next() { return null; }\n void run() { next()"
    text += "\n.next()" * 199 + "; } }\n"
    assert callees(host, tmp_path, text, "A.run") == [("A.next", "exact")] * 200


def test_cycles_of_bases_bounds_and_variables_end(host, tmp_path):
    text = """
        class B extends A { void inherited() {} }
        class A extends B {
            <T extends U, U extends T> void run(T value) { value.lost(); var own = own.lost(); inherited(); }
        }
    """
    assert callees(host, tmp_path, text, "A.run") == [("B.inherited", "exact")]


def test_an_interfaces_method_is_fulfilled_by_one_inherited_from_a_base(host, tmp_path):
    text = """
        interface I<T> { void f(T value); }
        class Base { public void f(String value) {} public void f(int value) {} }
        class Middle extends Base {}
        class B extends Middle implements I<String> {}
        class Hidden { public void f(String value) {} }
        class C extends Hidden implements I<String> { public void f(String value) {} }
        class Stranger { public void f(String value) {} }
        class A { void run(I<String> each) { each.f(""); } }
    """
    assert callees(host, tmp_path, text, "A.run") == [("I.f", "exact"), ("Base.f", "likely"), ("C.f", "likely")]
