"""Digests ignore how code is laid out and where it stands, and nothing else."""

import ast
import random
import re
from pathlib import Path

import pytest

from tests.extracting import code_digests, extract

FIXTURES = Path(__file__).with_name("fixtures")
SAMPLES = sorted(path for path in FIXTURES.glob("*/*") if path.is_file() and path.suffix != ".outline")
each_sample = pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: path.name)

SAME = [
    ("python", "def f(a,b):\n  return a+b", "def f(\n\ta,  # first\n\tb,\n):\n\treturn (\n\t\ta\n\t\t+ b\n\t)"),
    ("python", "a; b;", "a\nb"),
    ("python", "if a: b", "if (a):\n    b"),
    ("python", "x = a + \\\n  ''", "x = a + ''"),
    ("python", r"x = u'it\'s' 'a\x41\n'", 'x = """it\'saA\n"""'),
    ("python", r"x = R'\d', B'a'", r'x = "\\d", b"a"'),
    ("python", "x = '{' F'{a+1!r:>{w}}' 'z'", 'x = f"{{{a + 1!r:>{w}}z"'),
    ("python", "x = 0XAB, 1E5, 1., .5J", "x = (0xab, 1e5, 1.0, 0.5j,)"),
    ("python", 'def f():\n  """ A\n  b. """', "def f():\n    '''A\n\n    b.\n    '''"),
    ("python", "for (a, b) in x[(1, 2)]: del (a)", "for a, b in x[1, 2,]: del a"),
    ("python", "class A(): x = f((i for i in y))", "class A: x = f(i for i in y)"),
    ("python", "from a import b, c", "from a import (\n  b,\n  c,\n)"),
    ("python", "with a as b, c: pass", "with (\n  a as b,\n  c,\n): pass"),
    ("python", "if a: b\nelse:\n  if c: d\n  else: e\n  # f", "if a: b\nelif c: d\nelse: e"),
    ("python", "try: a\nexcept (A, B): b", "try: a\nexcept (\n  A,\n  B,\n): b"),
    ("python", "x: A[b, c] | D | None = 1", "x: (\n  A[b, c]\n  | D\n  | None\n) = 1"),
    ("python", "x = a + (b * c)", "x = a + b * c"),
    ("python", "x = [*(a.b()), *(c or d)]", "x = [*a.b(), *(c or d)]"),
    (
        "javascript",
        "const f = x => ({'a': 'it\\'s', b: 0XA, c: .50})",
        'const f = (x) => ({ a: "it\'s", "b": 0xa, c: 0.5, });',
    ),
    ("javascript", "x = a && (b && c) || new D", "x = (a && b && c) || new D();"),
    ("javascript", "const a = 1\n// Next.\n;[b] = c", "const a = 1;\n[b] = c;"),
    ("javascript", "x = <p a='b'>one two <b/></p>", 'x = (\n<p a="b">\n  one\n  two{" "}\n  <b />\n</p>\n);'),
    ("javascript", "x = `a ${b+c}`", "x = `a ${\n  b + c\n}`"),
    (
        "typescript",
        "type A = 'a' | B; interface I {a: 1, 'b': 2}",
        'type A =\n  | "a"\n  | B\ninterface I {\n  a: 1;\n  b: 2;\n}',
    ),
    ("go", "func f() { if (a) { g(1, 2); h() } }", "func f() {\n\tif a {\n\t\tg(\n1,\n2,\n)\n\t\th()\n\t}\n}"),
    ("rust", "fn f() { match a { A => b, B => return, } }", "fn f() { match a { A => { b } B => { return; } } }"),
    ("rust", "fn f<T>() where T: A { g(|x| x) }", "/// Doc.\nfn f<T>()\nwhere\n  T: A,\n{ g(|x| { x },) }"),
    ("java", 'class A { String s = x + "a b"; }', 'class A {\n  String s = x + "a "\n    + "b";\n}'),
    ("c", '#define A(x) x + 1\nchar*s[]={"a b"};', '#  define A(x) \\\n  x + 1 /* c */\nchar *s[] = {\n"a "\n"b",\n};'),
    ("cpp", "A<B<int> > a = 0XAB;", "A<B<int>> a = 0xab;"),
    ("ruby", "def f; g('a'); end", 'def f\n  g("a") # c\nend'),
    (
        "vue",
        "<template><a b='c' :d=\"{e:1}\">f g</a></template>",
        '<template>\n<a\n b="c"\n :d="{ e: 1, }"\n>f\ng</a>\n</template>',
    ),
    ("markdown", "# A\n* one *two*\n  three\n> four five", "A\n===\n\n- one\n  _two_ three\n\n> four\n> five"),
    ("json", '{"a":[1,2]}', '{\n  "a": [1, 2,] // c\n}'),
    ("css", "a{b:'c';d:.5em}", 'a {\n  b: "c"; /* e */\n  d: 0.5em;\n}'),
    ("sql", "select a,b from c", "select a, -- d\n  b\nfrom c"),
    ("toml", "a=[1,2]", "a = [ # b\n  1,\n  2,\n]"),
    ("yaml", "a:\n- b: 'c'\n  d: [1,2]\ne: f g", 'a: # h\n    - b: "c"\n      d: [\n        1, 2]\ne: f\n    g'),
    ("yaml", "a: |\n  b\n   c", "a: |\n    b\n     c"),
]

DIFFERENT = [
    ("python", "x = (a + b) * c", "x = a + b * c"),
    ("python", "x = a | (b | c)", "x = a | b | c"),
    ("python", "x = (a ^ b) & c", "x = a ^ b & c"),
    ("python", "x = (a < b) < c", "x = a < b < c"),
    ("python", "x = (a,)", "x = (a)"),
    ("python", "a,", "a"),
    ("python", "x[a,]", "x[a]"),
    ("python", "x: A[b,]", "x: A[b]"),
    ("python", "for a, in b: c", "for a in b: c"),
    ("python", "f((a, b))", "f(a, b)"),
    ("python", "f(())", "f()"),
    ("python", "f(a)", "f, a"),
    ("python", "if a:\n  b\n  c", "if a:\n  b\nc"),
    ("python", "if a:\n  if b: c\n  else: d", "if a:\n  if b: c\nelse: d"),
    ("python", "a; b", "b; a"),
    ("python", "x = 'a b'", "x = 'a  b'"),
    ("python", "x = 'a', 'b'", "x = 'a' 'b'"),
    ("python", "x = 'a'", "x = b'a'"),
    ("python", "x = 'a'", "x = a"),
    ("python", r"x = r'\n'", r"x = '\n'"),
    ("python", "x = f'{a}'", "x = '{a}'"),
    ("python", "x = f'{a=}'", "x = f'{a = }'"),
    ("python", "x = f'{a: >3}'", "x = f'{a:>3}'"),
    ("python", "x = 1", "x = 1.0"),
    ("python", "def f(): 'One.'", "def f(): 'Two.'"),
    ("python", "def f(:\n  a", "def f(:\n  b"),
    ("javascript", "function f() { return a }", "function f() { return\na }"),
    ("javascript", "for (a;;) b", "for (;a;) b"),
    ("javascript", "if (a); b", "if (a) b"),
    ("javascript", "x = [a,,]", "x = [a,]"),
    ("javascript", "x = (a?.b).c", "x = a?.b.c"),
    ("javascript", "x = a && (b || c)", "x = a && b || c"),
    ("javascript", "x = {a: 'b'}", "x = {a: b}"),
    ("javascript", "x = `a ${b}`", "x = `a${b}`"),
    ("javascript", "x = /a b/", "x = /a  b/"),
    ("javascript", "x = <p>a <b/></p>", "x = <p>a\n<b/></p>"),
    ("rust", "fn f() { a }", "fn f() { a; }"),
    ("rust", "fn f() { g(|| a) }", "fn f() { g(|| { a; }) }"),
    ("rust", "type A = (B,);", "type A = (B);"),
    ("c", "#define A(x) x", "#define A (x) x"),
    ("c", "#define A b\nc;", "#define A b c;"),
    ("c", "int a = b + ++c;", "int a = b++ + c;"),
    ("ruby", "a = '#{b}'", 'a = "#{b}"'),
    ("bash", "echo '$a'", 'echo "$a"'),
    ("haskell", "f = do\n  a\n  b", "f = do\n  a\n   b"),
    ("vue", "<template><a>b</a></template>\n<script>c</script>", "<template><a>d</a></template>\n<script>c</script>"),
    ("svelte", '<script>c</script>\n<a title="b c"/>', '<script>c</script>\n<a title="b  c"/>'),
    ("markdown", "```\nif a:\n  b\n  c\n```", "```\nif a:\n  b\nc\n```"),
    ("json", '{"a": "b // c"}', '{"a": "b //  c"}'),
    ("yaml", "a:\n  b: 1\n  c: 2", "a:\n  b: 1\nc: 2"),
    ("yaml", "- a:\n    b: 1", "- a:\n  b: 1"),
    ("yaml", "a: the '90s\nb:\n  c: x'", "a: the '90s\nb:\nc: x'"),
    ("yaml", "a: |\n  b # c", "a: |\n  b # d"),
    ("nim", "if a:\n  b\n  c", "if a:\n  b\nc"),
]

# The text, a word to change in it, and the symbols whose digests that moves.
REACH = [
    ("python", "class A:\n  @d(WORD)\n  # c\n  @e\n  def f(): 1\n  def g(): 1", {"A", "A.f"}),
    ("typescript", "class A { f() {} @d(WORD) g() {} h() {} }", {"A", "A.g"}),
    ("rust", "fn f() {} #[d(WORD)] #[e] fn g() {} fn h() {}", {"g"}),
    ("c", "int f() {\n#if 0\n  WORD;\n#else\n  b;\n#endif\n}\nint g() {}", {"f"}),
    ("c", "#define A WORD\nint g() {}", {"A"}),
    ("c", "int f() {}\nstatic __attribute__((WORD)) int g() {}", {"g"}),
    ("c", "int f() {}\nAPI_WORD int g() {}", {"g"}),
    ("c", "#define GET(n, v) int get_##n() { return v; }\nGET(a, 1)\nGET(b, WORD)\nint g() {}", {"get_b"}),
    ("csharp", "class A {\n  void F() {\n#if B\n  b();\n#else\n  WORD();\n#endif\n  }\n  void G() {}\n}", {"A", "A.F"}),
    ("kotlin", "class A {\n  val b: B\n    get() = WORD\n  val c = 1\n}", {"A", "A.b"}),
    ("ruby", "A = <<~E\n  a #{b} WORD\nE\nB = 1", {"A"}),
    ("vue", "<template>WORD</template>\n<script>function f() {}</script>", set()),
    ("markdown", "# A\n## B\nWORD\n## C\nc", {"A", "A.B"}),
]


def digests(language, text):
    return code_digests(text.encode() + b"\n", language)


@pytest.mark.parametrize(("language", "one", "other"), SAME)
def test_formatting_moves_no_digest(language, one, other):
    assert digests(language, one) == digests(language, other)


@pytest.mark.parametrize(("language", "one", "other"), DIFFERENT)
def test_a_change_moves_the_digest(language, one, other):
    assert digests(language, one)[""] != digests(language, other)[""]


@pytest.mark.parametrize(("language", "text", "expected"), REACH)
def test_a_change_moves_only_what_holds_it(language, text, expected):
    before, after = digests(language, text), digests(language, text.replace("WORD", "OTHER"))
    assert {name for name in before if before[name] != after[name]} == {"", *expected}


@pytest.mark.parametrize(
    ("language", "alone", "among_others", "name"),
    [
        ("python", "@d\ndef f():\n  '''A\n  b'''", "class A:\n  x = 1\n  @d\n  def f():\n    '''A\n    b'''", "A.f"),
        ("javascript", "function f() {}", "function g() { a; function f() {} }", "g.f"),
        ("rust", "#[d]\nfn f() {}", "impl A { fn e() {} #[d] fn f() {} }", "A.f"),
        ("c", "#define f 1", "int a;\n#define f 1\n\nint b;", "f"),
        ("markdown", "# f\na", "# A\nb\n## f\na\n## g", "A.f"),
    ],
)
def test_moving_a_symbol_keeps_its_digest(language, alone, among_others, name):
    assert digests(language, alone)["f"] == digests(language, among_others)[name]


def test_the_keyword_before_a_definition_counts():
    assert digests("go", "const a = 1")["a"] != digests("go", "var a = 1")["a"]


@each_sample
def test_every_symbol_has_a_digest(sample):
    arguments = sample.read_bytes(), sample.parent.name, sample.suffix
    found = code_digests(*arguments)
    assert found.keys() == {"", *(symbol.qualified for symbol in extract(*arguments).symbols)}
    assert all(re.fullmatch("[0-9a-f]{16}", digest) for digest in found.values())


@each_sample
def test_a_file_cut_anywhere_has_digests(sample):
    text, chance = sample.read_text(), random.Random(1)
    for _ in range(5):
        start, end = sorted(chance.sample(range(len(text)), 2))
        arguments = (text[:start] + text[end:] + "\n").encode(), sample.parent.name, sample.suffix
        assert code_digests(*arguments).keys() == {"", *(symbol.qualified for symbol in extract(*arguments).symbols)}


def test_python_agrees_with_its_own_parser():
    """Random expressions, with and without parentheses, have one digest exactly if they have one tree."""
    chance = random.Random(1)
    forms = ["{} + {}", "{} * {}", "{} | {}", "{} < {}", "-{}", "not {}", "{}.a", "{}[{}]", "{}({})", "{}, {}", "{},"]

    def expression(depth):
        text = chance.choice(forms).format(expression(depth - 1), expression(depth - 1)) if depth else "a"
        return f"({text})" if chance.random() < 0.5 else text

    pairs = set()
    for _ in range(1500):
        text = f"x = {expression(chance.randint(1, 3))}"
        try:
            pairs.add((ast.dump(ast.parse(text)), digests("python", text)[""]))
        except SyntaxError:
            continue
    assert len({tree for tree, _ in pairs}) == len({digest for _, digest in pairs}) == len(pairs) > 300


def test_deep_nesting_needs_no_recursion():
    assert digests("python", "x = " + "(" * 5000 + "a" + ")" * 5000) == digests("python", "x = a")


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        (
            "python",
            "def f(a):\n  'Doc.'\n  return (a + 1.5) * f'é{a}'",
            {"f": "e5dcddd099e82e56", "": "6132d097d1b99c48"},
        ),
        (
            "typescript",
            "export const f = (a: B) => ({ c: 'd', e: [1] })",
            {"f": "571b96fe1f5ebc0f", "": "45501e916a2b6964"},
        ),
        ("go", "func f() { g(1); h() }", {"f": "663b1e38bc84ad79", "": "23a185d1b02bd445"}),
        ("rust", "#[a]\nfn f() -> u8 { 1 + 2 }", {"f": "ee7aca9c3dcdd2b3", "": "0bb3636c1288c6e8"}),
        (
            "java",
            "class A { int b = 1; }",
            {"A": "06d172d3868260c2", "A.b": "e577c8ec00723a20", "": "c5b37d299072ee6e"},
        ),
        ("c", '#define A "b"', {"A": "4d8bd98c108fee8f", "": "bcaec4a5b6bc5a0a"}),
        ("markdown", "# A\nb c", {"A": "4998b833aa19db1a", "": "9e983af4e0c8ac18"}),
        ("yaml", "a:\n  - b: 'c'", {"": "a2615982385ec53a"}),
        ("json", '{"a": [1]}', {"": "ccfa8d44f8e9e87f"}),
    ],
)
def test_values_are_frozen(language, text, expected):
    """Users have these in their notes. If this fails, as it may with a new grammar, those notes all read as changed."""
    assert digests(language, text) == expected
