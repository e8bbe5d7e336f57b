"""However a file was saved, it has the symbols, lines and text of the clean one."""

import pytest
from harness import codes, ids

from satori.source.encoding import decode

SOURCE = '# {0}\n\n\ndef first():\n    return "{0}"\n\n\ndef second():\n    return 2\n'
SAVED = [
    ("utf-8", "漢字 👩‍🔬 ✅"),
    ("utf-8", "a\fb\u2028c\x85d"),
    ("utf-8-sig", "café"),
    ("utf-16", "漢字 🎉"),
    ("utf-16-be", "café"),
    ("utf-32", "café"),
    ("latin-1", "Größe déjà reçue"),
    ("cp1252", "“I’m sure” – it’s 5 €"),
    ("shift_jis", "ソースの表"),
    ("shift_jis", "機能一覧表"),  # No kana, and the last byte is a backslash.
    ("euc_jp", "これは利用者の表です"),
    ("cp1251", "Возвращает первую строку таблицы пользователей"),
    ("koi8_r", "Ошибка при сохранении"),
    ("cp1250", "błąd"),
    ("iso8859_2", "Wystąpił błąd podczas zapisu"),
    ("cp1250", "Příliš žluťoučký kůň"),
    ("cp1254", "Kullanıcı bulunamadı, lütfen şifreyi değiştirin"),
    ("cp1253", "Σφάλμα κατά την αποθήκευση"),
    ("gbk", "保存用户时出错"),
]


@pytest.mark.parametrize(("encoding", "words"), SAVED, ids=[encoding for encoding, _ in SAVED])
def test_encodings_and_line_ends(world, encoding, words):
    clean = SOURCE.format(words)
    forms = {"lf.py": clean, "crlf.py": clean.replace("\n", "\r\n"), "cut.py": clean.rstrip()}
    forms["mixed.py"] = clean.replace("\n", "\r\n", 4)
    client = world.client(world.repository({name: text.encode(encoding) for name, text in forms.items()}))
    for name in forms:
        symbols = client.call("file_outline", file=name)["symbols"]
        assert [(s["name"], s["startLine"], s["endLine"]) for s in symbols] == [("first", 4, 5), ("second", 8, 9)]
        assert client.call("read_file", file=name)["text"] == clean.rstrip()
        assert client.call("read_file", symbol=f"{name}::second")["text"] == "def second():\n    return 2"
    assert sorted(ids(client.search("second"))) == sorted(f"{name}::second" for name in forms)


FUNCTIONS = {
    "a.py": ("#", "def {}():\n    return 1"),
    "a.rb": ("#", "def {}\nend"),
    "a.ts": ("//", "function {}() {{\n}}"),
    "a.go": ("//", "func {}() {{\n}}"),
    "a.rs": ("//", "fn {}() {{\n}}"),
    "a.c": ("//", "void {}(void) {{\n}}"),
    "a.cpp": ("//", "void {}() {{\n}}"),
    "a.cs": ("//", "class {} {{\n}}"),
    "a.java": ("//", "class {} {{\n}}"),
    "a.scala": ("//", "def {}() = {{\n}}"),
    "a.md": ("", "# {}\nText."),
}


def test_wide_characters_above_definitions_shift_nothing(world):
    names = ("größe", "итог")
    files = {
        file: f"{mark} 漢字 👩‍🔬 🎉\n" + "\n".join(body.format(name) for name in names)
        for file, (mark, body) in FUNCTIONS.items()
    }
    client = world.client(world.repository(files))
    for file, (_, body) in FUNCTIONS.items():
        for name, line in zip(names, (2, 4), strict=True):
            reply = client.call("read_file", symbol=f"{file}::{name}")
            assert (reply.get("startLine"), reply.get("text")) == (line, body.format(name)), reply


def test_carriage_returns_alone_make_one_line_and_a_warning(world):
    client = world.client(world.repository({"a.py": SOURCE.format("old").replace("\n", "\r")}))
    outline = client.call("file_outline", file="a.py")
    assert codes(outline) == ["PARSE_INCOMPLETE"] and "CR" in outline["warnings"][0]["message"]
    assert ids(client.search("second")) == ["a.py"]


def test_one_stray_nul_does_not_make_source_binary(world):
    client = world.client(world.repository({"a.js": 'function first() {}\nconst separator = "\0";\n'}))
    assert ids(client.search("first")) == ["a.js::first"]


@pytest.mark.parametrize("control", ["\x1b[31m", "\x01", "\x1a"])
def test_a_control_character_does_not_make_legacy_text_binary(control):
    clean = f'deploy() {{\n  echo "{control}Échec de la création du répertoire{control}"\n}}\n'
    assert decode(clean.encode("latin-1")).decode() == clean


LEGACY = [(encoding, words) for encoding, words in SAVED if not encoding.startswith("utf")]


@pytest.mark.parametrize(("encoding", "words"), LEGACY, ids=[encoding for encoding, _ in LEGACY])
def test_much_plain_code_does_not_outweigh_a_few_words(encoding, words):
    clean = "def add(first, second):\n    return first + second\n" * 6000 + SOURCE.format(words)
    assert decode(clean.encode(encoding)).decode() == clean


def test_a_reply_names_an_encoding_that_was_guessed(world):
    text = SOURCE.format("Wystąpił błąd")
    root = world.repository({"old.py": text.encode("cp1250"), "wide.py": text.encode("utf-16"), "new.py": text})
    client = world.client(root)
    for reply in (
        client.search("must:błąd"),
        client.call("get_context", query="first"),
        client.call("read_file", symbol="old.py::first"),
        client.call("file_outline", file="old.py"),
        client.call("manage_index", action="status", file="old.py"),
    ):
        (said,) = [each["message"] for each in reply["warnings"] if each["code"] == "ENCODING_GUESSED"]
        assert "old.py as Windows-1250." in said and "wide.py" not in said
    assert codes(client.search("first -path:old.py")) == codes(client.call("read_file", file="wide.py")) == []
    (root / "old.py").write_text(text)
    assert codes(client.search("first")) == []


def test_an_imported_table_is_read_right_and_its_encoding_is_named(world):
    table = "title,text,sources\nZapis,Wystąpił błąd podczas zapisu użytkownika,spotkanie\n"
    root = world.repository({"notes.csv": table.encode("cp1250")})
    done = world.run("notes", "import", "notes.csv", cwd=root, SATORI_MEMORY="1")
    assert done.returncode == 0 and "notes.csv as Windows-1250" in done.stderr
    (note,) = (root / ".satori/notes").glob("*.md")
    assert "Wystąpił błąd podczas zapisu użytkownika" in note.read_text()
