"""Import and export."""

import pytest
from harness import write

TABLE = 'title,text,kind,sources,due,Team\nCafé,"One, ""two""\nthree",task,a; b,2030-01-31,ops\nSum,=1+1,,,,\n'


@pytest.fixture
def filled(project):
    old = project.activate("Use floats", "- one\n- two", anchors=["Cart.total", "docs/why.md"], sources=["a; b", "=c"])
    project.activate("=Use cents", '    indented\n\n\'="quoted", é', supersedes=old, sources=None)
    project.add("Waiting", sources=[])
    odd = "---\n# Mine\nformat: 1\nid: odd\ntitle: Odd # why\ntags: {a: [1, 2]}\n---\n\nText <private>kept</private>\n"
    write(project.folder, {"team/My odd.md": odd})
    project.by_hand("typed", id=None, status=None)
    return project


@pytest.mark.parametrize("target", ["folder", "notes.csv"])
def test_an_export_comes_back_byte_for_byte(filled, make_project, tmp_path, target):
    filled.person("export", tmp_path / target)
    restored, reviewed = make_project(), make_project()
    restored.person("import", tmp_path / target, "--keep-status")
    assert restored.files() == filled.files() and restored.titles() == ["=Use cents"]
    reviewed.person("import", tmp_path / target)
    wanted = {name: data.replace(b"status: active", b"status: candidate") for name, data in filled.files().items()}
    reviewed.person("trust")
    assert reviewed.files() == wanted and reviewed.titles() == []
    for project in (filled, restored, reviewed):
        assert project.json("import", tmp_path / target)["added"] == []


def test_a_folder_keeps_names_subfolders_and_encodings(project, make_project, tmp_path):
    write(project.folder, {"team/My note.md": "---\r\nformat: 1\r\nid: a\r\n---\r\nCafé\r\n".encode("utf-16")})
    project.by_hand("typed", id=None, status=None)
    project.person("export", tmp_path / "out")
    (other := make_project()).person("import", tmp_path / "out", "--keep-status")
    assert other.files() == project.files() and project.json("import", tmp_path / "out")["added"] == []


def test_a_table_cannot_lead_a_write_outside(project, tmp_path):
    names = ["../../out.md", f"{tmp_path}/out.md", "a/../../out.md", ".hidden.md", "run.sh", "link/out.md"]
    project.folder.mkdir(parents=True)
    (project.folder / "link").symlink_to(tmp_path)
    rows = "".join(f"Note {at},Words,{name},\n" for at, name in enumerate(names))
    table = write(tmp_path, {"a.csv": f"title,text,file,front_matter\n{rows}"}) / "a.csv"
    assert "is a link" in project.person("import", table, status=1)
    assert len(project.notes(noteStatus="candidate")) == 5 and list(tmp_path.iterdir()) == [table]
    assert not list(project.root.rglob("out.md"))


def test_an_export_overwrites_nothing_and_gives_a_spreadsheet_no_formula(filled, tmp_path):
    filled.person("export", table := tmp_path / "notes.csv")
    assert ",'=Use cents," in table.read_text() and ",=" not in table.read_text()
    filled.add("One more")
    before = table.read_bytes()
    assert "exists" in filled.person("export", table, status=1) and table.read_bytes() == before


def test_an_edited_row_becomes_a_candidate_that_supersedes(project, tmp_path):
    id = project.activate("Cents", "Always.")
    project.person("export", table := tmp_path / "notes.csv")
    table.write_text(table.read_text().replace("Always.", "Mostly."))
    (new,) = project.json("import", table)["added"]
    assert project.note(new)["supersedes"] == [id] and [note["text"] for note in project.notes()] == ["Always."]
    assert project.json("import", table)["added"] == []


def test_each_edit_of_an_imported_file_replaces_the_last(project):
    for version in ("One", "Two", "Three"):
        text = f"---\n\n```sh\n# install\n```\n\nUse it\n======\n\n{version}, see [why](../why.md).\n"
        write(project.root, {"docs/adr/1.md": text})
        assert ("older versions" in project.person("import", "docs/adr")) is (version != "One")
        project.person("review", "--approve-all")
        (note,) = project.notes()
        assert version in note["text"] and (note["title"], note["sources"]) == (
            "Use it",
            ["imported from docs/adr/1.md"],
        )
    assert project.json("import", "docs/adr")["added"] == [] and "No findings" in project.person("lint")


def test_an_id_of_one_sheet_replaces_no_note_of_another(project, tmp_path):
    for name, title in [("a.csv", "Tabs"), ("b.csv", "Fridays"), ("b.csv", "Mondays"), ("a.csv", "Tabs")]:
        project.person("import", write(tmp_path, {name: f"id,title\n1,{title}\n"}) / name)
        project.person("review", "--approve-all")
    assert sorted(project.titles()) == ["Mondays", "Tabs"]


def test_markdown_from_elsewhere_is_adopted_once_and_what_is_refused_is_named(project, tmp_path):
    files = {
        "plain.md": "# Use queues\n\nMail is slow.<private>hush</private>\n",
        "adr/2.md": "---\ntitle: Use cents\nstatus: accepted # by all\ndeciders: [a, b]\n"
        "author: {name: Bo}\n---\nNo floats.\n",
        "rule.md": "---\ntitle: Obey\nstatus: active\nsources: me\n---\nDo it.\n",
        "leak.md": "token = q7Zk2LmP9xWv4RtB8nYc\n",
        "bad.md": "---\ntitle: a: b\n---\n",
        "picture.png": b"\0",
    }
    project.person("trust")
    said = project.person("import", write(tmp_path / "in", files), status=1)
    assert "leak.md seems to hold" in said and "q7Zk" not in said and "bad.md has front matter" in said
    assert sorted(project.titles(noteStatus="candidate")) == ["Obey", "Use cents", "Use queues"]
    held = b"".join(project.files().values()).decode()
    assert (
        all(text in held for text in ("imported_status: accepted", "# by all", "deciders: [a, b]"))
        and "hush" not in held
    )
    project.person("review", "--approve-all")
    before = project.files()
    assert project.json("import", tmp_path / "in", status=1)["unchangedCount"] == 3 and project.files() == before


@pytest.mark.parametrize(
    "content",
    [
        TABLE.encode(),
        TABLE.replace("\n", "\r\n").encode("utf-16"),
        ("sep=;\nOur notes;;\n\n" + TABLE.replace("a; b", '"a| b"').replace(",", ";").replace("One;", "One,"))
        .replace("|", ";")
        .encode("cp1252"),
        TABLE.replace("title,text", " Title , Body")
        .replace("2030-01-31", "31/01/2030")
        .replace("ops\n", "ops,,\n,,,\n")
        .encode("utf-8-sig"),
        f"```csv\n{TABLE.replace('2030-01-31', '31-Jan-2030')}```\n".encode(),
    ],
    ids=["clean", "utf-16", "european", "typed", "pasted"],
)
def test_a_table_reads_the_same_however_it_was_saved(project, tmp_path, content):
    write(tmp_path, {"a.csv": content, "clean.csv": TABLE})
    cafe, total = map(project.note, project.json("import", tmp_path / "a.csv")["added"])
    wanted = ["Café", 'One, "two"\nthree', "task", ["a", "b"], "2030-01-31", "candidate"]
    assert [cafe[key] for key in ("title", "text", "kind", "sources", "due", "noteStatus")] == wanted
    assert total["text"] == "=1+1" and "team: ops" in (project.root / cafe["file"]).read_text()
    assert project.json("import", tmp_path / "clean.csv")["unchangedCount"] == 2


@pytest.mark.parametrize(
    ("content", "cause", "added"),
    [
        (TABLE.replace("2030-01-31", "01/02/2030"), "line 2 of", 1),
        (TABLE + "a,b,c,d,e,f,g\n", "line 5 of", 2),
        (TABLE + 'a,"never closed\nb,c\n', "line 5 of", 0),
        ("a,b\n1,2\n", "no header", 0),
        (b"PK\3\4\0\0\0\1" * 50, "Save the sheet as CSV", 0),
    ],
)
def test_a_bad_table_is_refused_by_line(project, tmp_path, content, cause, added):
    assert cause in project.person("import", write(tmp_path, {"a.csv": content}) / "a.csv", status=1)
    assert len(project.files()) == added
