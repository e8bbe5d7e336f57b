"""Where definitions start and end, and which comment is theirs."""

import pytest

from tests.extracting import extract


def outline(language, text):
    return {s.qualified: (s.start_line, s.end_line, s.doc) for s in extract(text.encode(), language).symbols}


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("java", "/** Doc. */\n@Deprecated\nenum A { B }\n"),
        ("csharp", "/// Doc.\n[Flags]\nenum A { B }\n"),
        ("rust", "/// Doc.\n#[derive(Clone)]\nenum A { B }\n"),
        ("typescript", "/** Doc. */\n@sealed\nclass A { B() {} }\n"),
        ("python", "# Doc.\n@dataclass\nclass A: B = 1\n"),
    ],
)
def test_a_member_on_its_parents_line_takes_nothing_from_above(language, text):
    assert outline(language, text) == {"A": (2, 3, "Doc."), "A.B": (3, 3, "")}


@pytest.mark.parametrize("comment", ["// Of b.", "/** Of b. */", "/* One. */\n\n// Of b."])
def test_an_indented_scala_block_ends_at_its_last_statement(comment):
    text = f'object A:\n  def a =\n    s"""$x\n    """ // Last.\n\n{comment}\ndef b = 1\n'
    found = outline("scala", text)
    assert (found["A"], found["A.a"], found["b"][2]) == ((1, 4, ""), (2, 4, ""), "Of b.")


def test_go_directives_are_no_docs():
    text = "package p\n//go:generate x\n// A does: this.\n//nolint\n//export A\nfunc A() {}\n"
    text += "//go:embed b\nvar B string\n"
    assert outline("go", text) == {"A": (6, 6, "A does: this."), "B": (8, 8, "")}


def test_typescript_parameter_properties_are_fields_of_the_class():
    text = """class A {
      /** Makes one. */
      constructor(private a: T,
        /** The b. */
        @Inject() readonly b?: T,
        public c = 1, plain: T) { function inner() {} }
    }\n"""
    assert outline("typescript", text) == {
        "A": (1, 7, ""),
        "A.constructor": (3, 6, "Makes one."),
        "A.a": (3, 3, ""),
        "A.b": (5, 5, "The b."),
        "A.c": (6, 6, ""),
        "A.constructor.inner": (6, 6, ""),
    }


@pytest.mark.parametrize(
    ("top", "names"),
    [("---  \nkey: 1\n--- ", ["B"]), ("+++\n# Comment\n+++", ["B"]), ("---\n\n# A\n\n---", ["A", "B"])],
)
def test_markdown_front_matter(top, names):
    assert list(outline("markdown", f"{top}\n# B\n")) == names


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("lua", "--[[ One. ]]\nx()\n-- Like a[b[1]]\nfunction f() end\n"),
        ("go", "/* One. */\npackage p\n// Like a */\nfunc f() {}\n"),
    ],
)
def test_a_line_comment_that_ends_like_a_block_does_not_reach_up_to_one(language, text):
    (symbol,) = extract(text.encode(), language).symbols
    assert symbol.lead_line == 3 and symbol.doc.startswith("Like a")


def test_a_haskell_block_ends_before_the_next_comment_and_a_trailing_comment_is_not_the_next_ones():
    text = "a = b\n  where b = 1\n\n-- | Of C.\ndata C = D\n  -- ^ Of D.\n  | E\n"
    assert outline("haskell", text) == {"a": (1, 2, ""), "C": (5, 7, "Of C."), "C.D": (5, 5, ""), "C.E": (7, 7, "")}


@pytest.mark.parametrize(
    ("language", "text", "names"),
    [
        ("swift", "class A {\n  nonisolated(unsafe) static var b = 1\n}\n", ["A", "A.b"]),
        ("swift", "func a(_ b: sending B) throws(E) -> sending C {}\nfunc `adds: two`() {}\n", ["a", "adds__two"]),
        (
            "dart",
            "library;\nclass A {\n  abstract int b;\n  void c() {\n    outer:\n    for (;;) {}\n  }\n}\n",
            ["A", "A.b", "A.c"],
        ),
    ],
)
def test_syntax_that_is_newer_than_its_grammar(language, text, names):
    facts = extract(text.encode(), language)
    assert ([symbol.qualified for symbol in facts.symbols], facts.problem) == (names, "")


@pytest.mark.parametrize("between", ["# Why.\n", "\n", "# Why.\n\n# And why not.\n"])
def test_a_python_definition_starts_at_its_first_decorator(between):
    text = f"# Doc.\n@first\n{between}@second(1)\n{between}def f():\n    pass\n"
    assert outline("python", text) == {"f": (2, text.count("\n"), "Doc.")}


@pytest.mark.parametrize("keyword", ["class", "open class", "interface", "object"])
def test_an_annotated_kotlin_class_without_a_constructor_is_found_before_other_code(keyword):
    classes = [f'/** Doc. */\n@Path("/a")\n@Service\n{keyword} {name} {{\n  fun f() {{}}\n}}\n\n' for name in "AB"]
    assert outline("kotlin", "".join(classes) + "@A\n@B\nannotation class C\n\nfun g() {}\n") == {
        "A": (2, 6, "Doc."),
        "A.f": (5, 5, ""),
        "B": (9, 13, "Doc."),
        "B.f": (12, 12, ""),
        "C": (15, 17, ""),
        "g": (19, 19, ""),
    }
