"""Impls and extensions of types that have no name: their ids, and the calls on such receivers."""

import pytest
from edges import edges_of

from tests.extracting import extract

# As it is written after `for`, and as it is spelled in an id.
TYPES = {
    "()": "()",
    "(Foo,)": "(Foo,)",
    "(A,\n  B, )": "(A, B)",
    "(u8, u8, u8)": "(u8, u8, u8)",
    "(crate::Foo, Vec<u8>, u8)": "(Foo, Vec, u8)",
    f"({'u8, ' * 9})": f"({', '.join(['u8'] * 9)})",
    f"({'u8, ' * 10})": f"({', '.join(['u8'] * 10)})",
    "Foo": "Foo",
    "[Foo]": "[Foo]",
    "[Foo; 2]": "[Foo; 2]",
    "&'a [u8]": "&[u8]",
    "&'a mut Bar": "&mut Bar",
    "*const Foo": "*const Foo",
    "*mut Foo": "*mut Foo",
    "fn()": "fn()",
    "fn(x: u8) -> u8": "fn(u8) -> u8",
    "!": "!",
    "dyn Other + Send": "dyn Other",
}
# A function's parameter, its body, and the type whose `show` that calls.
CALLS = [
    ("", "().show()", "()"),
    ("", "(Foo,).show()", "(Foo,)"),
    ("x: (Foo)", "x.show()", "Foo"),
    ("", "(1, 2).show()", "(A, B)"),
    ("", "Show::show(&(1, 2))", "(A, B)"),
    ("", "<() as Show>::show(&())", "()"),
    ("", "(1, 2, 3).show()", "(u8, u8, u8)"),
    ("x: (Foo, Vec<u8>, u8)", "x.show()", "(Foo, Vec, u8)"),
    ("", "(1, 2, 3, 4).show()", None),
    ("", f"({'1, ' * 10}).show()", f"({', '.join(['u8'] * 10)})"),
    ("x: Vec<Foo>", "x.show()", "[Foo]"),
    ("", "[Foo, Foo].show()", "[Foo; 2]"),
    ("", "[Foo, Foo, Foo].show()", "[Foo]"),
    ("x: [Foo; 2]", "x[..].show()", "[Foo]"),
    ("x: [Foo; 2]", "x.as_slice().show()", "[Foo]"),
    ("x: [Foo; 2]", "x[0].show()", "Foo"),
    ("x: &[u8]", "x.show()", "&[u8]"),
    ("x: &mut Bar", "x.show()", "&mut Bar"),
    ("x: *const Foo", "x.show()", "*const Foo"),
    ("x: *mut Foo", "x.show()", "*mut Foo"),
    ("x: *mut Foo", "(*x).show()", "Foo"),
    ("x: fn()", "x.show()", "fn()"),
    ("x: fn(u8) -> u8", "x.show()", "fn(u8) -> u8"),
    ("x: &(dyn Other + Send)", "x.show()", "dyn Other"),
]
HEAD = "trait Show { fn show(&self); }\ntrait Other {}\nstruct Foo;\nstruct Bar;\n"
IMPLS = {name: f"impl<'a, A, B> Show for {written} {{ fn show(&self) {{}} }}\n" for written, name in TYPES.items()}


def ids(text, language):
    return [symbol.qualified for symbol in extract(text.encode(), language).symbols]


def test_an_id_does_not_depend_on_the_other_impls():
    for names in (list(IMPLS), list(IMPLS)[::-1]):
        found = ids(HEAD + "".join(IMPLS[name] for name in names), "rust")
        assert found == ["Show", "Show.show", "Other", "Foo", "Bar", *(f"{name}.show" for name in names)]


def test_each_id_can_be_read_back(host, repository):
    client = host.client(repository({"lib.rs": HEAD + "".join(IMPLS.values())}))
    for name, impl in IMPLS.items():
        id = f"lib.rs::{name}.show"
        assert impl.splitlines()[-1] in client.text("read_file", symbol=id)
        assert client.call("call_graph", symbol=id)["symbolId"] == id
    assert client.call("call_graph", symbol="Bar::show")["symbolId"] == "lib.rs::&mut Bar.show"


def test_a_call_reaches_the_impl_for_its_receiver_alone(host, repository):
    callers = "".join(f"fn f{at}({parameter}) {{ {body}; }}\n" for at, (parameter, body, _) in enumerate(CALLS))
    client = host.client(repository({"lib.rs": HEAD + "".join(IMPLS.values()) + callers}))
    for at, (_, body, name) in enumerate(CALLS):
        edges = edges_of(client, f"lib.rs::f{at}", "callees", minConfidence="likely")
        expected = [(f"lib.rs::{name}.show", "exact")] if name else []
        assert [(edge["to"], edge["confidence"]) for edge in edges] == expected, body


@pytest.mark.parametrize("written", ["()", "(T,)", "*const T", "[T; 1]", "fn(T)"])
@pytest.mark.parametrize("receiver", ["(1, 2)", "Foo"])
def test_an_only_impl_is_not_taken_for_another_type(host, repository, written, receiver):
    text = f"{HEAD}impl<T> Show for {written} {{ fn show(&self) {{}} }}\nfn f() {{ {receiver}.show(); }}\n"
    assert not edges_of(host.client(repository({"lib.rs": text})), "lib.rs::f", "callees", minConfidence="exact")


def test_blanket_impls_for_references_are_told_apart():
    text = "".join(f"impl<T> Show for {written} {{ fn show(&self) {{}} }}\n" for written in ("T", "&T", "&mut T"))
    assert ids(text, "rust") == ["T.show", "&T.show", "&mut T.show"]


EXTENSIONS = {
    "swift": (
        "extension {} {{ func f() {{}} }}\n",
        {"[Int]": "Array", "[[K: V]]": "Array", "[K: V]": "Dictionary", "Int?": "Optional", "(A, B)": "(A, B)"},
    ),
    "scala": (
        "extension (x: {}) {{ def f = 1 }}\n",
        {"(Foo, Int)": "(Foo, Int)", "Foo => Int": "(Foo => Int)", "Foo | Int": "(Foo | Int)", "(Foo)": "Foo"},
    ),
    "dart": ("extension on {} {{ void f() {{}} }}\n", {"(Foo, int)": "(Foo, int)", "Foo Function()": "Foo Function()"}),
    "haskell": (
        "instance Sh {} where\n  f _ = 1\n",
        {
            "()": "Unit",
            "(Foo, b)": "Tuple",
            "((,) r)": "Tuple",
            "[]": "List",
            "(Foo -> b)": "Function",
            "((->) r)": "Function",
            "(a :+: b)": "(:+:)",
            "(Maybe a)": "Maybe",
            "Foo a": "Foo",
            "a": "a",
        },
    ),
}


@pytest.mark.parametrize("language", EXTENSIONS)
def test_an_extension_takes_no_other_type_s_name(language):
    template, names = EXTENSIONS[language]
    for written, name in names.items():
        assert ids(template.format(written), language) == [f"{name}.f"]
