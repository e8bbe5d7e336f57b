import pytest
from harness import NO_MODEL, codes, ids

SHOP = {
    "shop/cart.py": '''
MAX_ITEMS = 99
CURRENCY = "EUR"


class Cart:
    """What a visitor is about to buy."""

    owner = None

    def total(self):
        """Add up the prices, less any discount."""
        return sum(self.prices) - self.discount

    def empty(self):
        self.prices = []
''',
    "shop/invoice.py": "class Invoice:\n    def total(self):\n        return self.cart.total() + MAX_ITEMS\n",
    "shop/session.py": '''
def rotate_token(request):
    """Replace the secret after a login."""
    request.secret = new_secret()


def parse_url(text):
    return text.split("/")
''',
    "shop/upload.py": 'def finish(code, path):\n    log("Upload failed, code: {0}, path: {1}", code, path)\n',
    "shop/noise.py": 'def upload_failed_code_path(dry, run):\n    """Dry run: parse the url, then upload."""\n',
    "web/client.ts": "export class HTTPServer {\n  listenForUploads() {}\n}\nexport function total() {}\n",
    "scripts/deploy.sh": "#!/bin/sh\nrsync --dry-run site host:\n",
    "tests/test_session.py": "def test_rotate_token():\n    rotate_token(request)\n    rotate_token(request)\n",
    "docs/guide.md": "# Guide\n\n## Token rotation\n\nThe token is rotated at login.\n\n## Shell\n\n>>> cart\n",
}


@pytest.fixture
def client(world):
    return world.client(world.repository(SHOP))


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("where is the token rotated", "shop/session.py::rotate_token"),
        ("replacing secrets after logging in", "shop/session.py::rotate_token"),
        ("http server", "web/client.ts::HTTPServer"),
        ("listen for uploads", "web/client.ts::HTTPServer.listenForUploads"),
        ("rotate_token", "shop/session.py::rotate_token"),
        ("rotateToken", "shop/session.py::rotate_token"),
        ("Invoice.total", "shop/invoice.py::Invoice.total"),
        ("Cart::total", "shop/cart.py::Cart.total"),
        ("shop.session.parse_url", "shop/session.py::parse_url"),
        ("MAX_ITEMS", "shop/cart.py::MAX_ITEMS"),
        ("shop/invoice.py", "shop/invoice.py"),
        ("deploy.sh", "scripts/deploy.sh"),
        ("shop/cart.py:16", "shop/cart.py::Cart.empty"),
        ("shop/invoice.py::Invoice.total", "shop/invoice.py::Invoice.total"),
        ("Upload failed, code: {0}, path: {1}", "shop/upload.py::finish"),
        ("ailed, code: {0}, pa", "shop/upload.py::finish"),
        ("UploadError: Upload failed, code: 507, path: /tmp/x", "shop/upload.py::finish"),
        ("acme.shop.invoice.Invoice.total", "shop/invoice.py::Invoice.total"),
        ("s.parse_url", "shop/session.py::parse_url"),
        ("parse_url(", "shop/session.py::parse_url"),
        ("--dry-run", "scripts/deploy.sh"),
        (">>>", "docs/guide.md::Guide.Shell"),
        ("ew_secre", "shop/session.py::rotate_token"),
        ('Traceback:\n  File "/srv/app/shop/cart.py", line 16, in empty\nTypeError: no', "shop/cart.py::Cart.empty"),
    ],
)
def test_the_owner_comes_first(client, query, first):
    assert ids(client.search(query))[0] == first


def test_a_lone_quote_finds_the_files_that_hold_one(world):
    client = world.client(world.repository({"a.py": "x = 'a'\n", "b.py": 'y = "b"\n'}))
    assert ids(client.search('"')) == ["b.py"]


def test_a_preview_has_the_signature_and_the_matching_line(client):
    (result, *_) = client.search("less any discount")["results"]
    assert result == {
        "file": "shop/cart.py",
        "startLine": 11,
        "endLine": 13,
        "symbolId": "shop/cart.py::Cart.total",
        "name": "total",
        "kind": "method",
        "language": "python",
        "score": result["score"],
        "source": result["source"],
        "preview": '11: def total(self)\n12: """Add up the prices, less any discount."""\n'
        "13: return sum(self.prices) - self.discount",
    }


def test_a_long_function_is_one_result_and_its_preview_is_from_the_matching_part(world):
    body = "".join(f"    step_{n} = advance(state, {n})\n" for n in range(400))
    client = world.client(world.repository({"a.py": f"def long():\n{body}    advance(zeppelin)\n"}))
    (result,) = client.search("advance zeppelin")["results"]
    assert (result["startLine"], result["endLine"]) == (1, 402)
    assert "402: advance(zeppelin)" in result["preview"]


def test_a_long_line_is_cut_around_the_match(world):
    client = world.client(
        world.repository({"a.json": '{"a": "' + "é " * 900 + 'zeppelin", "b": "' + "y " * 900 + '"}'})
    )
    (result,) = client.search("zeppelin")["results"]
    assert "zeppelin" in result["preview"] and len(result["preview"]) < 200


def test_scopes(client):
    runtime = ids(client.search("rotate token"))
    assert runtime[0] == "shop/session.py::rotate_token"
    assert {"tests/test_session.py::test_rotate_token", "docs/guide.md::Guide.Token rotation"} < set(runtime)
    assert ids(client.search("rotate token", scope="docs")) == ["docs/guide.md::Guide.Token rotation"]
    roles = {
        r["file"]: r["signals"]["role"] for r in client.search("rotate token", scope="mixed", debug=True)["results"]
    }
    assert set(roles.values()) == {0} and len(roles) == 3


def test_a_short_owner_beats_a_long_neighbour_that_only_mentions_it(world):
    check = "def check_token(request):\n    # The csrf token may be new after rotate_token().\n"
    check += "    csrf_token = compare(request.csrf_token, csrf_secret)\n" * 12
    files = {"csrf.py": f"def rotate_token(request):\n    renew(request.csrf)\n\n\n{check}"} | SHOP
    del files["shop/session.py"]
    assert (
        ids(world.client(world.repository(files)).search("where is the CSRF token rotated"))[0]
        == "csrf.py::rotate_token"
    )


def test_many_tests_do_not_crowd_out_the_code(world):
    tests = "".join(f"def test_{n}():\n    check(zeppelin, zeppelin)\n" for n in range(600))
    client = world.client(world.repository({"tests/test_a.py": tests, "a.py": "def fly():\n    go(zeppelin)\n"}))
    assert ids(client.search("a zeppelin"))[0] == "a.py::fly"


def test_grouping_by_file(client):
    files = [result["file"] for result in client.search("cart total prices", groupBy="file")["results"]]
    assert files[0] == "shop/cart.py" and len(files) == len(set(files)) > 1


def test_no_match_is_ok_and_empty(client):
    assert ids(client.search("zeppelin")) == []
    assert client.text("search_codebase", query="zeppelin") == "No matches."


def test_a_name_that_nothing_has_is_a_weak_match(client):
    reply = client.search("rotate_cart_token")
    assert codes(reply) == ["WEAK_MATCH"] and "shop/session.py::rotate_token" in ids(reply)


def test_an_exact_name_is_previewed_by_its_doc(client):
    preview = client.search("rotate_token")["results"][0]["preview"]
    assert preview == "2: def rotate_token(request) — Replace the secret after a login."


def test_words_of_other_scripts(world):
    files = {
        "a.py": "def f():\n    # 買い物かごの合計を計算する\n    pass\n",
        "b.py": "def g():\n    # Vérifier les données\n    pass\n",
    }
    client = world.client(world.repository(files))
    assert ids(client.search("合計 計算")) == ["a.py::f"]
    assert ids(client.search("donnees")) == ["b.py::g"]


def test_the_model_finds_what_shares_no_word_with_the_query(world):
    root = world.repository({"a.py": "def f():\n    purchase(automobile)\n", "b.py": "def g():\n    feed(hound)\n"})
    assert ids(world.client(root, **NO_MODEL).search("buy a car")) == []
    reply = world.client(root).search("buy a car")
    assert ids(reply) == ["a.py::f"] and codes(reply) == ["WEAK_MATCH"]


def test_a_name_means_a_method_before_a_local_function_and_a_first_definition_before_a_repeat(world):
    files = {
        "a.py": "def outer():\n    def wrap():\n        return wrap, wrap\n",
        "b.py": "class Box:\n    def wrap(self):\n        pass\n",
        "c.py": "def twice():\n    pass\n\n\ndef twice():\n    first()\n    return twice\n",
    }
    client = world.client(world.repository(files))
    assert ids(client.search("wrap"))[0] == "b.py::Box.wrap"
    assert ids(client.search("twice"))[0] == "c.py::twice"
