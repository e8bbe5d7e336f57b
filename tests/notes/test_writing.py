import os

import pytest
import yaml
from harness import codes, contents_under, write
from hypothesis import example, given
from hypothesis import strategies as st

from satori.extract.notes.front_matter import FrontMatter
from satori.extract.notes.private import without_private
from satori.extract.notes.secrets import masked, secrets_in

RANDOM = "q7Zk2LmP9xWv4RtB8nYc3HdJ6sFg1AeU5oKi"
# In parts, so that no scanner takes this file for a leak.
SECRETS = [
    f"ghp_{RANDOM}",
    f"AKIA{RANDOM[:16].upper()}",
    f"sk-ant-api03-{RANDOM}",
    f"xoxb-12345-{RANDOM}",
    f"-----BEGIN RSA PRIVATE{' '}KEY-----\n{RANDOM}\n{RANDOM}\n-----END RSA PRIVATE KEY-----",
    f"postgres://app:{RANDOM[:9]}@db.example.com/shop",
    f"Authorization: Bearer {RANDOM}",
    f"export AWS_SECRET_ACCESS_KEY={RANDOM}/a+b",
    f'"apiKey": "{RANDOM}"',
    f"DB_PASSWORD={RANDOM[:10]}",
    f"The staging password is {RANDOM[:8]}.",
    f"eyJ{RANDOM}.eyJ{RANDOM}.{RANDOM}",
    f"Authorization: Token {RANDOM.lower()}",
    f"authorization: bearer {RANDOM}",
    f"SECRET_KEY_BASE={RANDOM}",
    f"SIGNING_KEY: {RANDOM}",
    f"SECRET_KEY = 'django-insecure-k3j({RANDOM}'",
    f"api_key=12345678-9abc-{RANDOM[:12]}",
    "DB_PASSWORD=Shadow2024x",
    "DB_PASSWORD=correcthorsebattery",
    f"password=$3{RANDOM[:8]}",
    f"psql --password {RANDOM[:9]}",
    f"deploy --api-token {RANDOM}",
    f"curl -s -u admin:{RANDOM[:9]} https://example.com",
]
HARMLESS = [
    "Reset password: auth/views.py:120. Forgot password: JIRA-1234. The password is HMAC-SHA256 hashed.",
    'postgres://postgres:postgres@localhost/dev, http://localhost:8000/x, {"password": "required"}',
    "password = form.password1; first_pass = layer1; api_key = settings.OPENAI_V2_KEY; password = get_password2()",
    "token: auth.py::refresh_token_v2; secret: prod/db/credentials-2024-01; secret: arn:aws:secretsmanager:eu-west-1:1",
    "Run it with --password $DB_PASSWORD or --password prompt.",
    "PASSWORD_HASHERS = argon2id, cache_key = user_profile_v2_en",
    "Fixed in 3f786850e387550fdab836ed7e6dc881de23001b, request 123e4567-e89b-12d3-a456-426614174000.",
    "The password is hashed with argon2. The token is refreshed hourly. password: pbkdf2_sha256",
    "api_key = os.environ['VOYAGE_KEY_2']; token = request.headers.authorization; secret: ${SECRET_V2}",
    "postgres://user:password@localhost/db, or postgres://app:${DB_PASS}@db; Authorization: Bearer <token>",
    "SECRET_KEY = settings.SECRET_KEY_FALLBACKS, and the token is tests/auth/test_oauth2_tokens.py",
    "Files that start with -----BEGIN PRIVATE KEY----- are skipped. We use sk-learn-compatible-estimators-only.",
]


@pytest.mark.parametrize("secret", SECRETS)
def test_a_secret_is_found_and_masked(secret):
    assert secrets_in(f"One.\n{secret}\nThree.")[0][0] == 2
    assert RANDOM[:8].lower() not in masked(f"One.\n{secret}\nThree.").lower()


@pytest.mark.parametrize("text", HARMLESS)
def test_talk_of_secrets_is_none(text):
    assert secrets_in(text) == []


def test_a_secret_is_refused_without_an_echo(project, world):
    for field in ("title", "text", "sources", "anchors", "author", "supersedes"):
        for format in ("text", "json"):
            said = project.agent.text("write_memory", **{"title": "A", "text": "b", field: SECRETS[0]}, format=format)
            assert "denied" in said and f"`{field}`" in said and RANDOM[:8] not in said
    assert not project.folder.exists()
    project.by_hand("typed", f"Log in with {SECRETS[0]} there.", title=SECRETS[1], status=None)
    assert (project.note("typed")["title"], project.note("typed")["text"]) == (
        "[secret]",
        "Log in with [secret] there.",
    )
    assert "Remove it first" in project.person("review", "--approve", "typed", status=1)
    for index in world.state.glob("repos/*/notes"):
        assert not any(RANDOM.encode() in content for content in contents_under(index).values())


def test_private_spans_are_dropped(project):
    text = f"Deploy <private>with {SECRETS[0]}\nand <private>more</private> hush</PRIVATE>nightly."
    reply = project.agent.call(
        "write_memory", title="A<private>hush</private>", text=text, sources="x<private>hush</private>"
    )
    assert codes(reply) == ["PRIVATE_DROPPED"] and project.note(reply["id"])["text"] == "Deploy nightly."
    assert b"hush" not in b"".join(project.files().values())
    assert project.agent.call("write_memory", title="A", text="<private>all</private>")["status"] == "invalid"
    assert "never closed" in project.agent.call("write_memory", title="A", text="a<private>hush")["message"]
    for talk in ("Wrap it in `<private>` and `</private>`.", "It is a List<Private> here."):
        assert without_private(talk) == talk
    project.by_hand("typed", "Before <private>hush</private> after.")
    assert project.note("typed")["text"] == "Before [private] after."


def test_near_duplicates_are_named_and_a_repeat_adds_nothing(project):
    text = "Prices are stored as integer cents, because floats lose precision in sums."
    first = project.activate("Prices are in cents", text)
    project.add("Mail goes through a queue", "Sending prices by mail inline blocked the checkout.")
    arguments = {"title": "Store prices as cents", "text": "We store prices as integer cents: floats lose precision."}
    reply, again = (project.agent.call("write_memory", **arguments) for _ in range(2))
    assert reply["similar"] == [first] and codes(reply) == ["NO_SOURCE"]
    assert (again["id"], again["created"], len(project.files())) == (reply["id"], False, 3)
    path = project.root / reply["file"]
    path.write_text(path.read_text().replace("floats", "doubles"))
    assert project.agent.call("write_memory", **arguments)["id"] != reply["id"] and "doubles" in path.read_text()


@pytest.mark.parametrize(
    "title", ["../../up", "/etc/passwd", ".", "-rf", "CON", "日本語", "a\nb: c", "é" * 200, "null"]
)
def test_a_title_stays_text(project, title):
    id = project.add(title)
    (name,) = project.files()
    assert name.isascii() and "/" not in name and project.note(id)["title"] == " ".join(title.split())
    assert yaml.safe_load(project.files()[name].split(b"---\n")[1])["title"] == " ".join(title.split())


@pytest.mark.parametrize("link", [".satori", ".satori/notes"])
def test_a_link_leads_no_read_or_write_outside(project, tmp_path, link):
    write(tmp_path, {"notes/x.md": "---\ntitle: Outside\n---\n", "x.md": "---\ntitle: Outside\n---\n"})
    before = sorted(tmp_path.rglob("*"))
    (project.root / link).parent.mkdir(exist_ok=True)
    (project.root / link).symlink_to(tmp_path)
    assert project.agent.call("write_memory", title="A", text="b")["status"] == "denied"
    assert project.agent.call("search_memory", noteStatus="any")["status"] == "denied"
    assert "is a link" in project.person("import", tmp_path / "x.md", status=1)
    assert sorted(tmp_path.rglob("*")) == before and project.agent.search("checkout")["results"]


def test_a_linked_note_is_neither_read_nor_written_through(project, tmp_path):
    id = project.add("A")
    (name,) = project.files()
    (outside := tmp_path / "x.md").write_bytes(before := project.files()[name])
    os.replace(project.folder / name, tmp_path / "aside")
    (project.folder / name).symlink_to(outside)
    project.person("review", "--approve", id, status=1)
    assert project.add("A") != id and outside.read_bytes() == before
    assert "is a link" in project.person("lint", status=1)


def test_bad_arguments_save_nothing(project):
    for arguments, word in [
        ({"anchors": ["nowhere"]}, "No symbol"),
        ({"anchors": ["../x.py"]}, "outside"),
        ({"anchors": ["shop/cart.py:2-4"]}, "range of lines"),
        ({"anchors": [1]}, "list of strings"),
        ({"sources": ["x"] * 51}, "at most 50"),
        ({"supersedes": "n0"}, "No note has"),
        ({"kind": "idea"}, "one of"),
        ({"text": "x" * 50_001}, "50,000"),
        ({"text": "<<<<<<< HEAD\nours"}, "indent"),
    ]:
        assert word in project.agent.call("write_memory", **{"title": "A", "text": "b"} | arguments)["message"]
    assert not project.files()


VALUES = st.text(st.sampled_from("a é:#-'\"\\\n[],{}&*!|>%@`\x85\u2028\x1b😀1"), min_size=1).map(str.strip).filter(bool)
FRONTS = [
    "# Top é😀\nstatus: old # why\nmine: {a: [1, 2]}\nsources:\n  - x # first\n# Last\n",
    "  Status:\n  mine: |\n    status: inner\n  sources: [] # why\n",
    "status: >\n  old\n\nmine: &a 1\nother: *a\nsources:\n# Last\n",
]


@example(FRONTS[1], "\n", "a", ["PR #4 [old]"])
@given(st.sampled_from(FRONTS), st.sampled_from(["\n", "\r\n"]), VALUES, st.lists(VALUES, min_size=1, max_size=1))
def test_an_edit_changes_its_keys_alone(front, newline, status, sources):
    values = {"status": status, "sources": sources, "anchors": sources * 2}
    edited = FrontMatter(FrontMatter(f"---\n{front}---\nBody\n".replace("\n", newline)).with_values(values))
    before, after = ({key.lower(): v for key, v in yaml.safe_load(text).items()} for text in (front, edited.source))
    assert after == before | values and edited.body == f"Body{newline}"
    assert all(f"#{line.partition('#')[2]}" in edited.source for line in front.split("\n") if "#" in line)
