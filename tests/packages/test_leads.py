"""The ways into a package without `package`: a name, a path, an outside callee and a traceback's frame."""

import json
import shutil
import time
import zipfile

import pytest
from harness import NO_MODEL, codes, git, write
from package_installs import SITE, make_venv, make_wheel

CLIENT = """import wire
from wire import Pool

class Base(Pool):
    def build(self): ...

class Client(Base):
    def send(self):
        wire.connect()

class AsyncClient(Base):
    def send(self): ...

def get(): ...
def create_client() -> Client: ...
"""
WHEELS = {
    "Py-Fetch": {
        "fetch/__init__.py": "from ._client import *\n",
        "fetch/_client.py": CLIENT,
        "fetch/private.py": "",
    },
    "wire": {"wire/__init__.py": "def connect(): ...\nclass Pool:\n    def close(self): ...\n"},
    "shop": {"shop/__init__.py": "def removed(): ...\n", "shop/old.py": ""},
}
APP = """import json, fetch, absent, unheard
import fetch as f

class Client:
    def send(self): ...

def run():
    with fetch.Client() as client:
        client.send()
        client.close()
    fetch.create_client().build()
    absent.go(unheard.of(json.dumps(len(""))))
"""
PYTHON = {
    "pyproject.toml": '[project]\nname = "shop"\ndependencies = ["py-fetch", "absent"]\n',
    ".satoriignore": "private.py\n",
    "shop/__init__.py": "",
    "shop/app.py": APP,
    "shop/fetch/views.py": "def get(): ...\n",
    "shop/wire/__init__.py": "def connect(): ...\n",
}


def npm(folder, version, main, **manifest):
    name = folder.rpartition("node_modules/")[2]
    return {
        f"{folder}/package.json": json.dumps({"name": name, "version": version, **manifest}),
        f"{folder}/index.js": main,
    }


OTHERS = {
    "package.json": json.dumps({"dependencies": {"web.io": "1", "deep": "2"}}),
    **npm("node_modules/deep", "2.0.0", "exports.dig = function dig() {};\n"),
    **npm("node_modules/web.io/node_modules/deep", "1.0.0", "exports.dig = function dig() {};\n"),
    **npm(
        "node_modules/web.io",
        "1.0.0",
        'const deep = require("deep");\nfunction serve() { deep.dig(); }\nmodule.exports = serve;\n'
        "serve.dig = deep.dig;\n",
        dependencies={"deep": "1"},
    ),
    **npm(
        "node_modules/shape",
        "3.0.0",
        "function none() {}\nfunction text() {}\nvar s = Object.freeze({ string: text, 'void': none });\n"
        "export { s as default, none as void, s };\n",
    ),
    "app.js": 'const w = require("web.io");\nfunction run() { w(); w.dig(); }\n',
    "go.mod": "module example.com/app\ngo 1.21\nrequire example.com/gin v1.2.0\n",
    "main.go": 'package main\nimport "example.com/gin"\nfunc run(c *gin.Context) { c.JSON(); gin.New().JSON() }\n',
    "Cargo.toml": '[package]\nname = "app"\nedition = "2021"\n'
    '[dependencies]\njson = { package = "ser_json", version = "1" }\n',
    "Cargo.lock": '[[package]]\nname = "app"\nversion = "0.0.0"\ndependencies = ["ser_json"]\n'
    '[[package]]\nname = "ser_json"\nversion = "1.0.0"\nsource = "registry+https://example.com/index"\n',
    "src/main.rs": "fn run() { json::from_str(); json::json!(); }\n",
    "pom.xml": "<project><groupId>a</groupId><artifactId>app</artifactId><version>1</version><dependencies><dependency>"
    "<groupId>org.lib</groupId><artifactId>gson</artifactId><version>2.0</version></dependency></dependencies></project>",
    "java/App.java": "import org.lib.Gson;\nclass App { void run(Gson gson) { gson.toJson(1); } }\n",
    "composer.json": '{"require": {"acme/log": "*"}}',
    "vendor/composer/installed.json": json.dumps(
        {"packages": [{"name": "acme/log", "version": "3.0.0", "autoload": {"psr-4": {"Acme\\": "src/"}}}]}
    ),
    "vendor/autoload.php": "<?php\n",
    "vendor/acme/log/composer.json": '{"name": "acme/log"}',
    "vendor/acme/log/src/Log.php": "<?php\nnamespace Acme;\nclass Log { function info() {} }\n",
    "app.php": "<?php\nuse Acme\\Log;\nfunction run(Log $log) { $log->info(); }\n",
}
CRATE = ".cargo/registry/src/index-0123456789abcdef/ser_json-1.0.0"
IN_HOME = {
    "go/pkg/mod/example.com/gin@v1.2.0/go.mod": "module example.com/gin\n",
    "go/pkg/mod/example.com/gin@v1.2.0/context.go": "package gin\ntype Context struct{}\n"
    "func (c *Context) JSON() {}\nfunc New() *Context { return nil }\n",
    f"{CRATE}/Cargo.toml": '[package]\nname = "ser_json"\nversion = "1.0.0"\nedition = "2021"\n',
    f"{CRATE}/build.rs": "fn main() {}\n",
    f"{CRATE}/src/lib.rs": "mod de;\npub use de::from_str;\n#[macro_export]\nmacro_rules! json { () => {} }\n",
    f"{CRATE}/src/de.rs": "pub fn from_str() {}\n",
}
GSON = "package org.lib;\npublic class Gson {\n  void toJson(int a) {}\n  void toJson(String a) {}\n}\n"


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    folder = tmp_path_factory.mktemp("leads").resolve()
    root = write(folder / "app", PYTHON)
    git(root, "init", "-q")
    make_venv(root / ".venv", *(make_wheel(folder, name, "1.0", files) for name, files in WHEELS.items()))
    return root


@pytest.fixture
def client(host, root):
    return host.client(root, **NO_MODEL)


def source_of(reply):
    """Say which package and symbol a reply is from."""
    assert reply["status"] == "ok", reply
    package = reply.get("package")
    read = reply.get("symbolId") or reply["file"]
    return f"{package['name']} {package['version']} {read}" if package else read


def opened(client, records):
    return [source_of(client.call(each["call"]["tool"], **each["call"]["args"])) for each in records if "call" in each]


def outside(client, symbol, **arguments):
    reply = client.call("call_graph", symbol=symbol, direction="callees", **arguments)
    assert "outside" in reply, reply
    return reply["outside"]


def test_a_name_or_a_path_leads_into_its_package(client, root):
    send = "Py-Fetch 1.0 fetch/_client.py::Client.send"
    expected = {
        "fetch.Client.send": send,
        "f.Client.send": send,
        "fetch/_client.py::Client.send": send,
        f".venv/{SITE}/fetch/_client.py::Client.send": send,
        f"{root}/.venv/{SITE}/fetch/_client.py:9": send,
        "/elsewhere/site-packages/fetch/_client.py:3 in send": send,
        "fetch.get": "Py-Fetch 1.0 fetch/_client.py::get",
        "fetch.Client.build": "Py-Fetch 1.0 fetch/_client.py::Base.build",
        "fetch.Client.close": "wire 1.0 wire/__init__.py::Pool.close",
        "fetch._client": "Py-Fetch 1.0 fetch/_client.py",
        "Client.send": "shop/app.py::Client.send",
        "views.get": "shop/fetch/views.py::get",
    }
    assert {name: source_of(client.call("read_file", symbol=name)) for name in expected} == expected
    assert source_of(client.call("read_file", symbol="os.path.join")).endswith("posixpath.py::join")
    assert client.call("file_outline", file=f".venv/{SITE}/fetch/_client.py")["file"] == "fetch/_client.py"
    assert source_of(client.call("call_graph", symbol="fetch.Client.send", direction="callees")) == send


def test_what_does_not_lead_into_a_package(client, tmp_path):
    def refusal(**arguments):
        reply = client.call("read_file", **arguments)
        assert "package" not in reply
        return reply["status"], reply["message"]

    assert refusal(symbol="shop.removed")[0] == "not_found"  # The project is that package.
    assert refusal(file="shop/old.py")[0] == "not_found"
    assert refusal(file="types.py")[0] == "not_found"
    assert refusal(file=f".venv/{SITE}/fetch/private.py")[0] == "denied"
    write(tmp_path, {f"{SITE}/fetch/_client.py": "another = 'version'\n"})
    assert refusal(file=f"{tmp_path}/{SITE}/fetch/_client.py")[0] == "denied"
    assert "absent is not installed" in refusal(symbol="absent.go")[1]
    elsewhere = client.call("call_graph", symbol="fetch.Client.send")
    assert elsewhere["status"] == "not_found"
    offered = opened(client, [{"call": elsewhere["recommendedNextAction"]}])
    assert offered == ["Py-Fetch 1.0 fetch/_client.py::Client.send"]

    slip = client.call("read_file", symbol="fetch.Client.sned")
    assert slip["candidates"] == ["fetch/_client.py::Client.send"]
    assert opened(client, [{"call": slip["recommendedNextAction"]}]) == ["Py-Fetch 1.0 fetch/_client.py::Client"]


def test_an_outside_callee_names_its_package_and_the_call_that_opens_it(client):
    callees = outside(client, "run")
    text = client.text("call_graph", symbol="run")
    assert client.session.workspace._packages is None, "a package was indexed"
    assert [(each["name"], each["line"], each.get("package", {}).get("name")) for each in callees] == [
        ("fetch.Client", 8, "Py-Fetch"),
        ("fetch.Client.send", 9, "Py-Fetch"),
        ("fetch.Client.close", 10, "Py-Fetch"),
        ("fetch.create_client", 11, "Py-Fetch"),
        ("fetch.create_client().build", 11, "Py-Fetch"),
        ("absent.go", 12, "absent"),
        ("unheard.of", 12, None),
        ("json.dumps", 12, None),
    ]
    assert [each.rpartition("::")[2] for each in opened(client, callees)] == [
        "Client", "Client.send", "Pool.close", "create_client", "Base.build",
    ]  # fmt: skip
    assert 'In Py-Fetch 1.0, each opened like read_file {"symbol": "fetch.Client", "package": "Py-Fetch"}' in text
    assert "absent is not installed" in text and "Standard library: json.dumps" in text
    assert "outside" not in client.call("call_graph", symbol="run", direction="callers")

    further = outside(client, "fetch.Client.send", package="Py-Fetch")
    assert opened(client, further) == ["wire 1.0 wire/__init__.py::connect"]


def test_an_install_is_noticed_and_another_repository_makes_an_edge(host, tmp_path):
    root = write(tmp_path / "app", {"app.py": "import wire\ndef run(): wire.connect()\n"})
    library = write(tmp_path / "wire", WHEELS["wire"] | {"pyproject.toml": '[project]\nname = "wire"\n'})
    for folder in (root, library):
        git(folder, "init", "-q")
    make_venv(root / ".venv")
    client = host.client(root, **NO_MODEL)
    assert "package" not in outside(client, "run")[0]
    for version in ("1.0", "1.1"):
        with zipfile.ZipFile(make_wheel(tmp_path, "wire", version, WHEELS["wire"])) as wheel:
            wheel.extractall(root / ".venv" / SITE)
        time.sleep(0.05)  # Nothing is kept of a folder that has only just changed.
        assert [outside(client, "run")[0]["package"]["version"] for _ in range(2)] == [version] * 2
        for folder in (root / ".venv" / SITE).glob("wire*"):
            shutil.rmtree(folder)
    assert "package" not in outside(client, "run")[0]
    with zipfile.ZipFile(make_wheel(tmp_path, "wire", "2.0", WHEELS["wire"])) as wheel:
        wheel.extractall(root / ".venv" / SITE)
    assert outside(client, "run")[0]["package"] == {"name": "wire", "version": "2.0", "ecosystem": "python"}
    client.call("index_codebase", path=str(library))
    both = client.call("call_graph", symbol="run", direction="callees", repos=[str(library)])
    assert [edge["to"] for edge in both["edges"]] == ["wire/__init__.py::connect"] and "outside" not in both, both


def test_a_tracebacks_frames_lead_into_their_packages(client):
    site = r"C:\Users\a\venv\Lib\site-packages"
    frames = [
        (rf"{site}\gone\core.py", 5, "main"),
        (rf"{site}\fetch\_client.py", 1, "<module>"),
        (rf"{site}\fetch\_client.py", 40, "get"),  # It has moved since.
        (rf"{site}\wire\__init__.py", 1, "connect"),  # The project has a file and a function like it.
    ]
    lines = "".join(f'  File "{path}", line {line}, in {name}\n' for path, line, name in frames)
    traceback = f"Traceback (most recent call last):\n{lines}OSError: refused"
    reply = client.search(traceback, debug=True)
    assert client.session.workspace._packages is None, "a package was indexed"
    assert not any(each["signals"].get("frame") for each in reply["results"])
    assert opened(client, reply["packageFrames"]) == [
        "wire 1.0 wire/__init__.py::connect",
        "Py-Fetch 1.0 fetch/_client.py::get",
        "Py-Fetch 1.0 fetch/_client.py",
    ]
    assert reply["packageFrames"][-1]["file"] == "gone/core.py" and reply["packageFrames"][-1]["problem"]
    innermost = 'wire 1.0: read_file {"symbol": "wire/__init__.py:1 in connect", "package": "wire"}'
    assert innermost in client.text("search_codebase", query=traceback)
    assert innermost in client.text("get_context", query=traceback, maxTokens=200)
    for tokens in (50, 200, 400):
        assert client.call("get_context", query=traceback, maxTokens=tokens)["tokens"] <= tokens
    assert "packageFrames" not in client.search("fetch.Client.send")


def test_the_other_ecosystems(own_world):
    home = write(own_world.home, IN_HOME)
    jars = write(home / ".m2/repository/org/lib/gson/2.0", {"gson-2.0.pom": "<project/>"})
    for jar, entry, text in [("gson-2.0.jar", "Gson.class", ""), ("gson-2.0-sources.jar", "Gson.java", GSON)]:
        with zipfile.ZipFile(jars / jar, "w") as archive:
            archive.writestr(f"org/lib/{entry}", text)
    client = own_world.client(own_world.repository(OTHERS), **NO_MODEL)

    dig = "deep 1.0.0 deep/index.js::dig"  # The package's own copy, and not the project's.
    go = "example.com/gin v1.2.0 example.com/gin/context.go::"
    from_str = "ser_json 1.0.0 ser_json/src/de.rs::from_str"
    to_json = "org.lib:gson 2.0 org/lib/Gson.java::Gson.toJson"
    info = "acme/log 3.0.0 acme/log/src/Log.php::Log.info"
    callees = {
        "app.js::run": ["web.io 1.0.0 web.io/index.js::serve", dig],
        "main.go::run": [f"{go}Context.JSON", f"{go}New", f"{go}Context.JSON"],
        "src/main.rs::run": [from_str, "ser_json 1.0.0 ser_json/src/lib.rs::json"],
        "App.run": [to_json],
        "app.php::run": [info],
    }
    assert {symbol: opened(client, outside(client, symbol)) for symbol in callees} == callees
    assert opened(client, outside(client, "serve", package="web.io")) == [dig]

    names = {
        "web.io.dig": dig,
        "w.dig": dig,
        "shape.s.string": "shape 3.0.0 shape/index.js::text",
        "shape.void": "shape 3.0.0 shape/index.js::none",
        "deep.dig": dig.replace("1.0.0", "2.0.0"),
        "node_modules/web.io/node_modules/deep/index.js::dig": dig,
        "gin.Context.JSON": f"{go}Context.JSON",
        "example.com/gin/context.go::New": f"{go}New",
        "ser_json::from_str": from_str,
        "org.lib.Gson.toJson": to_json,
        "Acme\\Log::info": info,
    }
    assert {name: source_of(client.call("read_file", symbol=name)) for name in names} == names
    assert codes(client.call("read_file", symbol="Gson.toJson")) == ["OVERLOADED"]

    frames = {
        "    at dig (/srv/node_modules/web.io/node_modules/deep/index.js:1:3)": dig,
        "    at dig.<anonymous> (/srv/node_modules/deep/index.js:1:3)": "deep 2.0.0 deep/index.js",
        "example.com/gin.(*Context).JSON(0xc01)\n\t/go/pkg/mod/example.com/gin@v1.2.0/context.go:9 +0x1": (
            f"{go}Context.JSON"
        ),
        f"   0: ser_json::de::from_str\n      at /root/{CRATE}/src/de.rs:1:5": from_str,
        "\tat org.lib.Gson.toJson(Gson.java:4)": f"{to_json}#2",
        "#0 /www/vendor/acme/log/src/Log.php(3): fail()": "acme/log 3.0.0 acme/log/src/Log.php",
    }
    assert {frame: opened(client, client.search(frame)["packageFrames"])[0] for frame in frames} == frames
