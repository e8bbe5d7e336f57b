"""A URL finds its route, whose name has every prefix and follows edits."""

import shutil
from pathlib import Path

import pytest
from harness import commit_all, git, ids, write
from msgspec.structs import replace

from satori.extract.code import CodeExtractor
from satori.graph.routes.patterns import Pattern
from satori.languages.python.syntax import EXTRACTOR, RULES

FIXTURES = Path(__file__).with_name("fixtures")
SHOW = "app/users.py::GET /users/{user_id}"


@pytest.fixture
def root(tmp_path):
    root = shutil.copytree(FIXTURES / "fastapi", tmp_path / "shop")
    git(root, "init")
    return root


def names(reply):
    return [result["name"] for result in reply["results"]]


def test_a_url_finds_its_route_and_then_the_handler(host, root):
    client = host.client(root)
    for query in (
        "/api/v2/users/42",
        "GET /api/v2/users/42?x=1",
        "get /api/v2/users/42",
        "https://example.invalid:8443/api/v2/users/42/#top",
        "localhost:8000/api/v2/users/42",
        "api/v2/users/42",
        "/api/v2/users/:id",
        "/api/v2/users/<int:pk>/",
        "/api/v2/users/${user.id}",
        '10.0.0.1 - - [01/Jan/2026:00:00:00 +0000] "GET /api/v2/users/42 HTTP/1.1" 500 12',
        "what serves /api/v2/users/42?",
    ):
        reply = client.search(query)
        assert ids(reply)[:2] == [SHOW, "app/users.py::show"], query
        assert names(reply)[0] == "GET /api/v2/users/{user_id}", query
    assert ids(client.search("/users/42"))[0] == SHOW
    assert names(client.search("/api/v1/users/me"))[:3] == ["GET /api/v1/users/me", "me", "GET /api/v1/users/{user_id}"]
    assert names(client.search("PUT /api/v1/users"))[0] == "PUT /api/v1/users/"
    assert names(client.search("/files/a/b/c.txt"))[0] == "GET /files/{name:path}"
    assert "GET /admin/health" in names(client.search("/admin"))[:2]
    for path in ("app/users.py", "/app/users.py", f"{root}/app/users.py"):
        assert ids(client.search(path))[0] == "app/users.py"
    assert names(client.search("kind:route admin")) == ["GET /admin/health"]
    assert "GET /api/v1/users/{user_id}" in client.text("search_codebase", query="/api/v1/users/1")
    assert "GET /api/v1/users/{user_id}" in client.text("get_context", query="/api/v1/users/1")
    listed = client.search("kind:route", limit=100, disclosureLimit=100)
    assert len(listed["results"]) == len((FIXTURES / "fastapi.routes").read_text().splitlines())


def test_a_route_with_several_methods_is_named_by_the_one_that_is_asked_for(host, tmp_path):
    root = shutil.copytree(FIXTURES / "flask", tmp_path / "blog")
    git(root, "init")
    reply = host.client(root).search("DELETE /articles/1/comments/2")
    assert names(reply)[:2] == ["DELETE /articles/<int:post>/comments/<number>", "delete"]


def test_an_edit_of_another_file_renames_routes_at_once(host, root):
    client = host.client(root)
    assert ids(client.search("/api/v1/users/1"))[0] == SHOW
    write(root, {"app/config.py": (root / "app/config.py").read_text().replace("/api", "/rest")})
    outline = client.call("file_outline", file="app/users.py")["symbols"]
    assert [each["name"] for each in outline if each["symbolId"] == SHOW] == [
        "GET /rest/v1/users/{user_id}",
        "GET /rest/v2/users/{user_id}",
    ]
    write(root, {"app/config.py": "settings = load()\n"})
    assert names(client.search("/any/where/v1/users/1"))[0] == "GET /{?settings.API_PREFIX}/v1/users/{user_id}"


def test_the_impact_of_deep_code_lists_its_routes(host, root):
    commit_all(root)
    write(root, {"app/store.py": "def load(key):\n    return None\n"})
    client = host.client(root)
    assert "GET /api/v1/users/{user_id}" in client.text("change_impact")
    write(root, {"app/config.py": (root / "app/config.py").read_text().replace("/api", "/rest")})
    assert "GET /rest/items has moved from GET /api/items" in client.text("change_impact")


@pytest.mark.parametrize(
    ("pattern", "fitting", "other"),
    [
        ("/a/{id}", "/a/1", "/a/1/2"),
        ("/a/{id:int}", "/a/1", "/a/b"),
        ("/a/{id:[0-9]+}/b", "/a/1/b", "/a/x/b"),
        ("/a/{rest...}", "/a/b/c", "/b"),
        ("/a/{*rest}", "/a/b/c", "/b"),
        ("/a/{id?}", "/a", "/a/1/2"),
        ("/a/<int:id>/", "/a/1", "/a/b"),
        ("/a/<path:rest>", "/a/b/c", "/a"),
        ("/a/:id?", "/a", "/ab"),
        ("/a/:id(\\d+)", "/a/1", "/a/b"),
        ("/a/:from-:to", "/a/1-2", "/a/1"),
        ("/a/*", "/a/b/c", "/b/c"),
        ("/a{/:id}", "/a/1", "/a/1/2"),
        ("/a/[id]", "/a/word", "/a"),
        ("/a/[...rest]", "/a/b/c", "/a"),
        ("/a/[[...rest]]", "/a", "/b"),
        ("/a(/:id)(.:format)", "/a/1.json", "/a/1/2"),
        ("/a/(?P<year>[0-9]{4})/", "/a/2026", "/a/26"),
        ("/a/(?:page-(\\d+)/)?", "/a", "/a/b"),
        ("/a/(?P<name>(?!new)[^/]+)/", "/a/old", "/a/b/c"),
        ("/robots\\.txt", "/robots.txt", "/robotsxtxt"),
        ("/(a+)+b", "/aab", "/" + "a" * 100),
        ("/{?PREFIX}/a", "/a", "/ba"),
    ],
)
def test_each_spelling_of_a_pattern(pattern, fitting, other):
    assert Pattern(pattern).accepts(Pattern(fitting).shape)
    assert not Pattern(pattern).accepts(Pattern(other).shape)


def test_a_route_is_a_symbol(host, root):
    client = host.client(root)
    for written in (SHOW, "GET /users/{user_id}", "GET /api/v1/users/{user_id}", "GET /api/v2/users/7"):
        reply = client.call("read_file", symbol=written)
        assert reply["symbolId"] == SHOW
        assert "return load(user_id)" in reply["text"]
    assert client.call("read_file", symbol="app/users.py:8")["symbolId"] == "app/users.py::show"
    assert client.call("read_file", symbol="GET /nowhere")["status"] == "not_found"
    edges = client.call("call_graph", symbol="load", direction="callers", depth=2)["edges"]
    assert (SHOW, "app/users.py::show", "route") in [(edge["from"], edge["to"], edge["kind"]) for edge in edges]
    assert "GET /api/v2/users/{user_id}" in client.text("call_graph", symbol="app/users.py::show")


def test_references_name_routes_in_full_and_never_say_that_a_route_has_none(host, repository):
    files = {
        "main.py": "from django.urls import include, path\nurlpatterns = [path('polls/', include('urls'))]\n",
        "urls.py": "from django.urls import path\ndef vote(): pass\nurlpatterns = [path('<pk>/cast/', vote)]\n",
        "page.js": "fetch(`/polls/${id}/cast/`)\n",
    }
    client = host.client(repository(files))
    references = client.call("find_references", symbol="vote")["references"]
    assert [each.get("route") for each in references] == [None, "ANY /polls/<pk>/cast/"]
    assert "read in ANY /polls/<pk>/cast/" in client.text("find_references", symbol="vote")
    refused = client.call("find_references", symbol="GET /polls/1/cast/")
    assert refused["status"] == "invalid"
    step = refused["recommendedNextAction"]
    assert "page.js" in [match["file"] for match in client.call(step["tool"], **step["args"])["matches"]]


def test_a_url_with_a_format_finds_its_route_in_rails(host, repository):
    routes = "Rails.application.routes.draw do\n  resources :photos do\n    get :top, on: :collection\n  end\nend\n"
    client = host.client(repository({"config/routes.rb": routes}))
    for path, route in (
        ("/photos.json", "/photos"),
        ("/photos/top.csv", "/photos/top"),
        ("/photos/1.js", "/photos/:id"),
    ):
        assert names(client.search(f"GET {path}"))[0] == f"GET {route}"


def test_a_decorated_handler_is_extracted_as_it_would_be_without_its_route():
    text = (FIXTURES / "fastapi/app/users.py").read_bytes()
    with_routes = EXTRACTOR.extract(text, "users.py").facts
    without = CodeExtractor(replace(RULES, routes=())).extract(text, "users.py").facts
    assert len(with_routes.symbols) > len(without.symbols)
    assert [symbol for symbol in with_routes.symbols if symbol.kind != "route"] == without.symbols
    assert list(with_routes.chunk_texts(text)) == list(without.chunk_texts(text))
