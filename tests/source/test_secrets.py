"""Keys and tokens are masked in every kind of file. All of them are made up, and put together here."""

import base64
import json
import random
import re
import textwrap
import urllib.parse

import pytest
from harness import codes, commit_all, contents_under, git, ids, write

from satori.source.secrets import MASK, mask_secrets

dice = random.Random(0)
BODY = textwrap.wrap(base64.b64encode(dice.randbytes(200)).decode(), 64)
BEGIN, END = (f"-----{edge} RSA PRIVATE KEY-----" for edge in ("BEGIN", "END"))
LINES = [BEGIN, *BODY, END]
PEM = "\n".join(LINES) + "\n"


def word(length, letters="abcdefghijkmnopqrstuvwxyzABCDEFGHJKLMNPQRSTUVWXYZ0123456789"):
    return "".join(dice.choices(letters, k=length))


def each_line(form):
    return "".join(form.format(line) for line in LINES)


def masked(text):
    return mask_secrets(text.encode()).decode()


def shape(text, secrets):
    """Returns the text with one sign for each secret or mask."""
    return re.sub("|".join([rf"{MASK}\w{{4}}", *map(re.escape, secrets)]), "?", text)


KEYS = {
    "a.md": f"# Deploy\n\n```\n{PEM}```\n",
    "a.tf": f'variable "key" {{\n  default = <<EOT\n{each_line("    {}" + chr(10))}EOT\n}}\n',
    "a.sh": each_line('echo "{}" >> key.pem\n'),
    "bare.sh": each_line("echo {} >> key.pem\n"),
    "Dockerfile": "RUN printf '" + each_line("{}\\n\\\n") + "' > /key\n",
    "a.json": json.dumps({"key": PEM}) + "\n",
    "twice.json": json.dumps({"value": json.dumps({"key": PEM})}) + "\n",
    "a.py": "def key():\n    return (\n" + each_line('        b"{}\\n"\n') + "    )\n\n\ndef after():\n    pass\n",
    "A.java": "class A { void key() {\n" + each_line('  text.append("{}");\n') + "} }\n",
    "a.go": "package a\n\n" + each_line("// {}\n") + "func After() {}\n",
    "a.yml": "key: " + " ".join(LINES) + "\n",
    "a.xml": "<key>" + "&#10;".join(LINES) + "</key>\n",
    "quoted.txt": each_line("> {}\n"),
    "removed.txt": each_line("-{}\n"),
    "a.html": each_line("<p>{}</p>\n"),
    "table.md": each_line("| {} |\n"),
    "list.txt": each_line("{},\n"),
    "cut.txt": "\n".join(LINES[:-1]) + "\n\nThe rest is missing.\n",
    "locked.txt": PEM.replace("\n", "\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,00FF\n\n", 1),
    "pgp.txt": PEM.replace("RSA PRIVATE KEY", "PGP PRIVATE KEY BLOCK").replace("\n", "\nVersion: 2\n\n", 1),
    "putty.txt": "Private-Lines: 5\n" + "\n".join(BODY) + "\nPrivate-MAC: 00ff\n",
}
TOKENS = [
    "AKIA" + word(16, "ABCDEFGH234567"),
    "ghp" + "_" + word(36),
    "github_pat" + "_" + word(22) + "_" + word(59),
    "glpat" + "-" + word(9) + "-" + word(10),
    "xoxb" + "-123456789012-" + word(24),
    "hooks.slack.com/services/" + "T0123/B0123/" + word(24),
    "sk_live" + "_" + word(24),
    "AIza" + word(35),
    "sk-" + word(48),
    "sk-ant" + "-api03-" + "-".join(word(9) for _ in range(9)),
    "pa-" + "_".join(word(10) for _ in range(4)),
    "SG." + word(22) + "." + word(43),
    "hf" + "_" + word(34),
    "dop_v1" + "_" + word(64, "0123456789abcdef"),
    "AccountKey=" + word(40) + "+/" + word(44) + "==",
    "eyJ" + word(17) + ".eyJ" + word(30) + "." + word(43),
    base64.b64encode(PEM.encode()).decode(),
    base64.b64encode(PEM.replace("RSA ", "").encode()).decode(),
    base64.b64encode(PEM.replace("RSA", "EC").encode()).decode(),
]


@pytest.mark.parametrize("name", KEYS)
def test_a_keys_body_goes_and_all_around_it_stays(name):
    text = masked(KEYS[name])
    assert not any(line in text for line in BODY)
    assert shape(text, []) == shape(KEYS[name], BODY)
    assert masked(text) == text


@pytest.mark.parametrize("escape", [urllib.parse.quote, urllib.parse.quote_plus])
def test_a_key_in_a_url_is_masked(escape):
    assert shape(masked(escape(PEM)), []) == shape(escape(PEM), map(escape, BODY))


def test_a_short_key_is_masked_too():
    assert shape(masked(f"{BEGIN}\n{word(24)}\n{END}\n"), []) == f"{BEGIN}\n?\n{END}\n"


@pytest.mark.parametrize("form", ['key = "{}"', "KEY={}", 'say("é\\n{}\\n")', "https://me:{}@host/", "?q=Bearer%20{}"])
def test_tokens_go(form):
    for token in TOKENS:
        assert shape(masked(form.format(token)), []) == form.format("?"), token


@pytest.mark.parametrize(
    "form",
    [
        "aws_secret_access_key = {}",
        '"SecretAccessKey": "{}"',
        "AWS_SECRET_ACCESS_KEY={}",
        'AWS_SECRET_ACCESS_KEY: str = "{}"',
        'os.getenv("AWS_SECRET_ACCESS_KEY", "{}")',
        "AWS_SECRET_ACCESS_KEY ?= {}",
        'aws_secret_key = "{}"',
        r"\"SecretAccessKey\": \"{}\"",
        "aws-secret-access-key: {}",
    ],
)
def test_the_secret_half_of_an_aws_key_goes(form):
    assert shape(masked(form.format(word(19) + "/" + word(20))), []) == form.format("?")


@pytest.mark.parametrize(
    "text",
    [
        f'HEADER = "{BEGIN}"\nFOOTER = "{END}"\n',
        f'pem.replace("{BEGIN}", "").replace("{END}", "");\nnew PKCS8EncodedKeySpec(decoded);\n',
        f'return f"{BEGIN}\\n{{encoded_key_material}}\\n{END}"\n',
        f"A key starts with `{BEGIN}`; see host/questions/11410770/loadrsapublickeyfromfile\n{'/' * 60}\n",
        f"{BEGIN}\n...\n{END}\n",
        PEM.replace("RSA PRIVATE KEY", "CERTIFICATE"),
        'if token.startswith("ghp_"): task-AbstractSingletonProxyFactoryBean; hf_ip_checksum_calculated_status\n',
        '"al-ProductListItemContainer", "pa-IN-Chirp3-HD-Achernar", .sk-fading-circleFadeDelayAnimation\n',
        "def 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(): pass\n",
        '<div class="sk-fading-circle-with-a-long-name">\n',
    ],
)
def test_text_that_only_speaks_of_secrets_stays(text):
    assert masked(text) == text


def test_nothing_is_shown_stored_or_sent(own_world, voyage):
    token = TOKENS[1]
    client_source = f'def connect():\n    """Uses {token}."""\n    return send("{token}")\n\n\ndef send(x):\n    pass\n'
    files = KEYS | {"client.py": client_source, "wide.py": client_source.encode("utf-16"), "left.out": token}
    root = own_world.repository(files | {"secrets.py": f'def is_key(text):\n    return "{BEGIN}" in text\n'})
    git(root, "add", "-A")
    git(root, "commit", "-qm", f"Use {token}")
    env = voyage.env | {"SATORI_RERANKER_PROVIDER": "voyage", "SATORI_MEMORY": "1"}
    assert own_world.run("index", "--yes", cwd=root, **env).returncode == 0
    client = own_world.client(root, **env)
    write(root, {"client.py": client_source.replace("send(", "send(1, ", 1)})
    replies = [client.call("read_file", file=name) for name in (*KEYS, "client.py", "wide.py")]
    assert all(codes(reply) == ["SECRET_MASKED"] for reply in replies)
    replies += [client.search(query) for query in ("connect to the server", f"must:{MASK}", "private key")]
    replies += [client.call("get_context", query="connect"), client.call("file_outline", file="client.py")]
    replies += [client.call("call_graph", symbol="client.py::send"), client.call("change_impact")]
    replies += [client.call("workspace_brief")]
    assert {reply["status"] for reply in replies} == {"ok"} and voyage.paid
    stored = b"".join(contents_under(own_world.state).values())
    everything = f"{replies}{voyage.requests}{stored.decode(errors='replace')}".lower()
    assert not [secret for secret in (*BODY, token[4:]) if secret.lower() in everything]

    found = client.search(f"must:{token}")
    assert ids(found) == [] and found["unindexed"]["matchCount"] == 0 and "masked" in str(found["warnings"])
    assert ids(client.search(f'must:"{BEGIN}" path:secrets.py')) == ["secrets.py::is_key"]
    line = KEYS["a.py"].split("\n").index("def after():") + 1
    assert client.call("read_file", symbol="a.py::after")["startLine"] == line


def test_a_new_token_is_a_change_and_an_old_one_is_none(world):
    source = 'def connect():\n    return "{}"\n\n\ndef other():\n    return {}\n'
    root = world.repository({"a.py": source.format(TOKENS[0], 1), "key.py": KEYS["a.py"]})
    commit_all(root)
    client = world.client(root)
    for token, number, changed in ((TOKENS[0], 2, "a.py::other"), (TOKENS[1], 1, "a.py::connect")):
        write(root, {"a.py": source.format(token, number), "key.py": KEYS["a.py"] + "\n"})
        assert [each["symbolId"] for each in client.call("change_impact")["changed"]] == [changed]
