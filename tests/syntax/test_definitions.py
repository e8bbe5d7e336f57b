"""Where definitions start and end, and which comment is theirs."""

import pytest

from satori.syntax.extract import extract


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
