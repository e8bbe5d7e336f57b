"""Whatever a file looks like, removing undoes adding."""

import json
import os
import random
import tomllib

import pytest

from satori.install.clients.guidance import with_guidance, without_guidance
from satori.install.editing import files, jsonc, toml
from satori.install.editing.document import Document
from satori.install.editing.editor import Editor
from satori.install.editing.syntax import Refused

ENTRY = {"command": '/a "b"/é\\satori', "args": ["mcp"]}
GAPS = ["", "", " ", "\n", "\n  ", "\n\t", " \n\n ", ' // a "b, }\n', "/* } */", "\n  // c\n  ", "/* //\n*/ "]
VALUES = ["1", '"// ,]"', '"\\"}"', "[]", "[1, 2,]", "{}", '{"satori": null}', "NaN"]


def some_object(chance, members):
    def gap():
        return chance.choice(GAPS)

    chance.shuffle(members)
    inside = ",".join(f'{gap()}"{name}"{gap()}:{gap()}{value}{gap()}' for name, value in members)
    return f"{{{inside}{chance.choice(['', ','] if members else [''])}{gap()}}}"


def some_json(chance):
    def others():
        return [(name, chance.choice(VALUES)) for name in "abc"[: chance.randrange(4)]]

    servers = [("servers", some_object(chance, others()))] * chance.randrange(2)
    root = some_object(chance, others() + servers) if chance.random() < 0.9 else ""
    return chance.choice(GAPS) + root + chance.choice([*GAPS, "// end"])


def some_toml(chance):
    top = ["a = 1 # [servers.satori]", "", "# note", 'b = """\n[servers.satori]\n"""""', "c = [\n 1, # ]\n]", "  "]
    top += ["d = 1979-05-27 07:32:00Z", "e = '''x\n''y'''", '"f.g" = { h = { i = "}" } }', "n = nan"]
    servers = [
        "",
        "[servers]",
        "[ servers . 'x' ] # y\nz = 1",
        "servers.x.y = 1",
        "servers = {}",
        "servers = { x = {} }",
    ]
    tables = ["[t]", "[[u]]\nv = 1", "# last", "", "[w.satori]\ncommand = 'x'"]
    parts = [
        *chance.sample(top, chance.randrange(5)),
        chance.choice(servers),
        *chance.sample(tables, chance.randrange(3)),
    ]
    return "\n".join(parts) + chance.choice(["", "\n"])


@pytest.mark.parametrize(("syntax", "some_text"), [(jsonc, some_json), (toml, some_toml)])
def test_removing_an_entry_gives_back_the_same_text(syntax, some_text):
    for seed in range(int(os.environ.get("SEEDS", 150))):
        chance = random.Random(seed)
        text = some_text(chance).replace("\n", chance.choice(["\n", "\r\n"]))
        document = Document(syntax, text)
        step = document.set(("servers", "satori"), ENTRY)
        assert syntax.parse(document.text)["servers"]["satori"] == ENTRY
        assert "\r\n" not in text or "\n" not in document.text.replace("\r\n", "")
        document.remove(step.key, step)
        assert document.text == text, seed


def test_any_member_can_be_removed_and_the_comments_around_it_stay():
    for seed in range(int(os.environ.get("SEEDS", 150))):
        chance = random.Random(seed)
        text = some_object(chance, [("a", "1"), ("b", "2"), ("c", "3")]).replace('"b"', '"satori"')
        document = Document(jsonc, text)
        document.remove(("satori",))
        assert document.data == {"a": 1, "c": 3}
        assert document.text.count("// c") >= text.count("// c") - 2, seed  # Only those between its key and value go.


@pytest.mark.parametrize("newlines", [["\n", "\r\n"], ["\r"]])
def test_removing_guidance_gives_back_the_same_text(newlines):
    for seed in range(300):
        chance = random.Random(seed)
        text = "".join(chance.choices(["# Mine", *newlines, " ", "`<!-- satori:end -->`"], k=chance.randrange(6)))
        assert (
            without_guidance(with_guidance(text)) == text != with_guidance(text) == with_guidance(with_guidance(text))
        )


@pytest.mark.parametrize("indent", [None, 2, 4, "\t"])
@pytest.mark.parametrize("start", [{"a": 1}, {"servers": {}}, {"servers": {"x": {"y": [1]}}, "z": 1}])
def test_an_entry_is_laid_out_like_the_rest(indent, start):
    document = Document(jsonc, json.dumps(start, indent=indent))
    document.set(("servers", "satori"), ENTRY)
    assert document.text == json.dumps(document.data, indent=indent, ensure_ascii=False)


@pytest.mark.parametrize("names", ["[]", '["A"]', '[ "A", ]', '[\n  "A", # why ]\n]', '[{ name = "A" }]', "[ # x\n]"])
def test_a_list_is_extended_as_it_is_written(names):
    longer = toml.extended(names, ["B"])
    assert tomllib.loads(f"x = {longer}")["x"] == [*tomllib.loads(f"x = {names}")["x"], "B"]
    assert longer.replace(', "B"', "").replace('"B"', "") == names


def test_an_edit_that_would_change_something_else_is_refused(monkeypatch):
    monkeypatch.setattr(jsonc, "add", lambda *_: '{"theirs": 2, "ours": 1}')
    with pytest.raises(Refused, match="cannot be edited alone"):
        Document(jsonc, '{"theirs": 1}').set(("ours",), 1)


def test_what_another_program_writes_meanwhile_is_kept(tmp_path):
    (path := tmp_path / "file").write_text("old")
    writes = iter(["theirs"])
    editor = Editor(rehearsal=False, before_writing=lambda: [path.write_text(text) for text in writes])
    assert editor.change(path, lambda text: f"{text} ours", "")
    assert path.read_text() == "theirs ours" and os.listdir(tmp_path) == ["file"]
    restless = Editor(rehearsal=False, before_writing=lambda: path.write_text(path.read_text() + "!"))
    with pytest.raises(Refused, match="another program"):
        restless.change(path, lambda text: "ours", "")


def test_a_failed_write_leaves_the_file_and_no_draft(tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    (path := tmp_path / "file").write_text("old")
    monkeypatch.setattr(files.os, "fsync", full)
    with pytest.raises(Refused, match="No space left"):
        Editor(rehearsal=False).change(path, lambda text: "new", "")
    assert path.read_text() == "old" and os.listdir(tmp_path) == ["file"]


def test_a_reader_that_has_the_file_open_sees_it_whole(tmp_path):
    (path := tmp_path / "file").write_text("old")
    with path.open() as reader:
        Editor(rehearsal=False).change(path, lambda text: "new", "")
        assert (reader.read(), path.read_text()) == ("old", "new")
