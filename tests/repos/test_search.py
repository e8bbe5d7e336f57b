"""Search and context over several repositories, through a real host."""

import json
import re
import shlex

import pytest
from committing import commit
from harness import NO_MODEL, World, codes, git, write

SHARED = {
    "app/main.py": "def start():\n    return 1  # TODO everywhere\n",
    "app/deep/main.py": "def deep():\n    pass\n",
}
WEB = 'from flask import Flask\n\napp = Flask(__name__)\n\n\n@app.get("{}")\ndef {}(id):\n    return id\n'
SHOP = {
    "pyproject.toml": '[project]\nname = "shop"\ndependencies = ["ledger"]\n',
    "README.md": "# Shop\n\nIt keeps the carts of customers.\n",
    "cart.py": "from ledger.tax import add_tax\n\n\ndef cart_total(items):\n    return add_tax(sum(items))\n",
    "tests/test_cart.py": "from ledger.tax import add_tax\n\n\ndef test_taxed():\n    assert add_tax(1)\n",
    "web.py": WEB.format("/carts/<id>", "show_cart"),
}
LEDGER = {
    "pyproject.toml": '[project]\nname = "ledger"\n',
    "README.md": "# Ledger\n\nIt writes the invoices.\n",
    "ledger/__init__.py": "",
    "ledger/tax.py": 'def add_tax(amount):\n    """Add the sales tax to an invoice amount."""\n    return amount * 2\n',
    "web.py": WEB.format("/invoices/<id>", "show_invoice"),
    "yarn.lock": "TODO everywhere\n",
    ".env": "TODO everywhere\n",
}
MAIL = {
    "README.md": "# Mail\n\nIt sends letters. `add_tax` is not its own.\n",
    "smtp.py": 'def deliver_letter(letter):\n    """Retry the delivery of a bounced letter."""\n    add_tax(letter)\n',
    "satori.toml": '[index]\nexclude = ["private.py"]\n',
    "private.py": "def hidden():\n    pass  # TODO everywhere\n",
}


class Services:
    """Two have the same name, and lie under folders that would hold them back if those were their own."""

    def __init__(self, world):
        self.world = world
        folders = {"work/shop": SHOP, "work/tests/legacy/api": LEDGER, "work/internal/vendor/api": MAIL}
        for folder, files in folders.items():
            root = write(world.folder / folder, SHARED)
            git(root, "init", "-q")
            commit(root, "Start", time="2024-01-01T12:00:00Z")
            commit(root, f"Add the {files['README.md'].split()[1]} service", files)
        self.shop, self.ledger, self.mail = self.roots = [str(world.folder / folder) for folder in folders]
        commit(world.folder / self.ledger, "Round the sales tax", {"ledger/round.py": "def nearest():\n    pass\n"})
        commit(world.folder / self.shop, "Show the tax", time="2024-06-01T12:00:00Z")
        self.client = world.client(self.shop, **NO_MODEL)
        for root in self.roots:
            self.client.call("index_codebase", path=root)

    def ask(self, query, tool="search_codebase", **arguments):
        reply = self.client.call(tool, query=query, **{"repos": [self.ledger, self.mail]} | arguments)
        assert reply["status"] == "ok", reply
        return reply

    def text(self, query, tool="search_codebase", **arguments):
        return self.client.text(tool, query=query, repos=[self.ledger, self.mail], **arguments)


@pytest.fixture(scope="module")
def services(tmp_path_factory):
    world = World(tmp_path_factory.mktemp("services"))
    yield Services(world)
    world.close()


def found(reply, key="results"):
    return [(each["root"], each["symbolId"]) for each in reply[key]]


def test_the_repository_that_a_query_is_about_comes_first(services):
    assert found(services.ask("sales tax of an invoice"))[0] == (services.ledger, "ledger/tax.py::add_tax")
    assert found(services.ask("retry a bounced letter"))[0] == (services.mail, "smtp.py::deliver_letter")
    assert found(services.ask("total of a cart"))[0] == (services.shop, "cart.py::cart_total")


def test_neither_the_order_nor_the_folders_above_count(services):
    def scored(reply):
        return [(each["root"], each["symbolId"], each["score"]) for each in reply["results"]]

    reply = services.ask("sales tax", debug=True)
    assert scored(reply) == scored(services.ask("sales tax", path=services.mail, repos=services.roots[::-1]))
    signals = reply["results"][0]["signals"]
    assert [signals[name] for name in ("role", "legacy", "private", "folder", "repository")] == [0] * 5
    assert min(each["signals"]["repository"] for each in reply["results"]) < 0
    assert services.ask("legacy vendor internal")["results"] == []


def test_a_path_starts_at_each_root_and_an_address_names_one_file(services):
    assert set(found(services.ask("app/main.py"))[:3]) == {(root, "app/main.py") for root in services.roots}
    first, second = services.ask(f"{services.mail}/app/main.py::start")["results"][:2]
    assert (first["root"], first["symbolId"]) == (services.mail, "app/main.py::start") and second["score"] < 4
    frame = f'Traceback (most recent call last):\n  File "{services.ledger}/app/main.py", line 2, in start\nOops'
    assert found(services.ask(frame))[0] == (services.ledger, "app/main.py::start")
    assert found(services.ask("ledger.tax.add_tax"))[0] == (services.ledger, "ledger/tax.py::add_tax")


def test_filters_apply_from_each_root_and_a_folder_narrows_only_its_own(services):
    def files(query, **arguments):
        return {(each["root"], each["file"]) for each in services.ask(query, groupBy="file", **arguments)["results"]}

    deep = {(root, "app/deep/main.py") for root in services.roots}
    assert files("path:app/deep") == deep
    assert files(f"path:{services.mail}/app/deep") == {(services.mail, "app/deep/main.py")}
    assert files(f"path:app/deep -path:{services.mail}") == deep - {(services.mail, "app/deep/main.py")}
    narrowed = files("path:app", path="app/deep", repos=[f"{services.ledger}/app/deep", services.mail])
    assert narrowed == deep | {(services.mail, "app/main.py")}


def test_a_url_finds_its_route_in_any(services):
    best = services.ask("GET /invoices/7")["results"][0]
    assert (best["root"], best["kind"]) == (services.ledger, "route")
    assert found(services.ask("GET /carts/7"))[1] == (services.shop, "web.py::show_cart")


def test_exact_text_is_sought_by_each_repositorys_own_rules(services):
    reply = services.ask('must:"TODO everywhere"')
    assert set(found(reply)) == {(root, "app/main.py::start") for root in services.roots}
    assert [(each["root"], each["file"]) for each in reply["unindexed"]["matches"]] == [(services.ledger, "yarn.lock")]
    (warning,) = reply["warnings"]
    assert f"{services.ledger}/.env" in warning["message"] and f"{services.mail}/private.py" in warning["message"]
    rule = json.loads(warning["message"].partition("manage_index ")[2])
    assert (rule["path"], rule["file"]) == (services.mail, "private.py")


def test_lines_are_paged_across_repositories(services):
    query = "regex:TODO.every"
    pages = [services.ask(query, groupBy="line", limit=3)]
    following = pages[0]["recommendedNextAction"]
    pages.append(services.client.call(following["tool"], **following["args"]))
    lines = [(each["root"], each["file"]) for page in pages for each in page["matches"]]
    assert sorted(lines) == sorted(
        [(services.ledger, "yarn.lock"), *((root, "app/main.py") for root in services.roots)]
    )
    assert f"\n{services.mail}/app/main.py::start\n" in services.text(query, groupBy="line")


def test_later_pages_keep_their_roots_and_notice_an_edit_in_another(services):
    whole = services.ask("start", includeResultIndex=True)
    assert found(whole, "resultIndex") == found(whole)
    handle = services.ask("start", disclosureLimit=1)["continuation"]["handle"]
    write(services.ledger, {"app/main.py": SHARED["app/main.py"] + "\n"})
    page = services.client.call("continue_search", handle=handle, offset=0)
    assert found(page) == found(whole) and page["repos"] == whole["repos"]
    assert [each["root"] for each in page["results"] if each.get("stale")] == [services.ledger]
    assert set(found(services.ask("start"))) == set(found(whole))


def test_text_gives_addresses_that_can_be_read(services):
    addresses = re.findall(r"^\d+\. (\S+)", services.text("start"), re.MULTILINE)
    assert {services.client.call("read_file", symbol=each)["root"] for each in addresses} == set(services.roots)
    assert "app/main.py::start" in addresses

    shown = services.world.run(
        "search", "start", "--limit", "1", "--repo", services.mail, cwd=services.shop, **NO_MODEL
    )
    wider = shlex.split(shown.stdout.splitlines()[-1].partition("`limit`: ")[2])
    assert f"{services.mail}/app/main.py" in services.world.run(*wider[1:], cwd=services.shop, **NO_MODEL).stdout


def test_commits_are_merged_by_their_words_and_then_by_date(services, tmp_path):
    def commits(query, **arguments):
        return [
            (each["root"], each["subject"]) for each in services.ask(query, scope="history", **arguments)["commits"]
        ]

    rounding, showing = (services.ledger, "Round the sales tax"), (services.shop, "Show the tax")
    assert (commits("sales tax"), commits("tax")) == ([rounding, showing], [showing, rounding])
    assert services.ask("tax", scope="history", limit=1)["hasMore"]
    assert commits("service path:smtp.py") == [(services.mail, "Add the Mail service")]
    assert f"{services.ledger}/ledger/round.py::nearest" in services.text("round", scope="history")

    plain = write(tmp_path / "plain", SHARED)
    services.world.run("index", plain, **NO_MODEL)
    reply = services.ask("tax", scope="history", repos=[str(plain)])
    assert len(reply["commits"]) == 1 and f"{plain} is not in this answer" in reply["warnings"][0]["message"]


def test_a_bundle_has_callers_and_tests_from_the_repositories_that_use_it(services):
    items = services.ask("add_tax", "get_context")["items"]
    assert (items[0]["root"], items[0]["file"]) == (services.ledger, "ledger/tax.py")
    related = {(each["root"], each["symbolId"]) for each in items if re.search("(calls|tests|names) add", each["why"])}
    assert related == {(services.shop, "cart.py::cart_total"), (services.shop, "tests/test_cart.py::test_taxed")}
    assert services.text("add_tax", "get_context").startswith(f"{services.ledger}/ledger/tax.py::add_tax (1-3)")


def test_a_map_has_each_repository(services):
    reply = services.ask("", "get_context")
    purposes = [(each["root"], each["file"]) for each in reply["items"] if each["file"] == "README.md"]
    assert purposes == [(root, "README.md") for root in services.roots]
    assert {each["root"] for each in reply["folders"]} == set(services.roots)
    assert re.findall(r"^Map of (\S+):", services.text("", "get_context"), re.MULTILINE) == services.roots


@pytest.mark.parametrize("query", ["", "add_tax"])
@pytest.mark.parametrize("tokens", [50, 120, 300])
def test_context_keeps_to_its_budget(services, query, tokens):
    assert services.ask(query, "get_context", maxTokens=tokens)["tokens"] <= tokens


def test_one_that_is_missing_or_empty_is_named_on_every_page(services, tmp_path):
    reply = services.ask("start", repos=[str(tmp_path / "gone"), services.mail])
    assert codes(reply) == ["REPO_UNAVAILABLE"] and len(found(reply)) == 2
    page = services.client.call("continue_search", handle=reply["continuation"]["handle"], offset=1)
    assert page["warnings"] == reply["warnings"]

    git(tmp_path, "init", "-q")
    services.client.call("index_codebase", path=str(tmp_path))
    for arguments in ({}, {"groupBy": "line"}):
        (warning,) = services.ask("must:start", repos=[str(tmp_path)], **arguments)["warnings"]
        assert warning["code"] == "NO_FILES" and str(tmp_path) in warning["message"]


def test_the_clones_in_a_folder_are_weighed_as_repositories(services):
    folder = services.world.folder / "work"
    services.world.run("index", folder / "tests", **NO_MODEL)  # One clone is one repository.
    assert (
        "repository"
        not in services.ask("tax", path=str(folder / "tests"), repos=[], debug=True)["results"][0]["signals"]
    )
    services.world.run("index", folder, **NO_MODEL)
    results = services.ask("sales tax of an invoice", path=str(folder), repos=[], debug=True)["results"]
    by_clone = {each["file"].partition("/")[0]: each["signals"]["repository"] for each in results}
    assert by_clone["tests"] == 0 != by_clone["shop"]
