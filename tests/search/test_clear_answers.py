import pytest

SETTLE = '''\
    @logged
    def settle_invoice(self, invoice):
        """Settle an overdue invoice with the customer's credit."""
        amount = invoice.amount

        def rounded(value):
            return round(value, 2)

        return rounded(amount)'''
FILES = {
    "shop/billing.py": f"class Billing:\n    rate = 1\n\n    # Called each night.\n{SETTLE}\n    last = 2\n",
    "shop/windows.py": "def from_windows():\r\n    first = 1\r\n    return first\r\n",
    "shop/a.py": "def twin():\n    return 1\n",
    "shop/b.py": "def twin():\n    return 2\n",
    "shop/long.py": "def lengthy():\n" + "    step()\n" * 100,
    "shop/caller.py": "def night(billing):\n    billing.settle_invoice(None)\n    lengthy()\n",
}


@pytest.fixture
def client(world):
    return world.client(world.repository(FILES))


@pytest.mark.parametrize("query", ["settle_invoice", "settle an overdue invoice using credit of the customer"])
def test_a_clear_first_result_comes_with_its_source(client, query):
    first, *rest = client.search(query)["results"]
    assert first["source"] == SETTLE
    assert rest and not any("source" in result for result in rest)
    text = client.text("search_codebase", query=query)
    assert "(method, 5-13), in full:\n   5:     @logged\n" in text
    assert "\n   13:         return rounded(amount)\n2. " in text


def test_the_source_is_what_read_file_gives(client):
    assert (
        client.search("from_windows")["results"][0]["source"] == client.call("read_file", symbol="from_windows")["text"]
    )


@pytest.mark.parametrize(
    "arguments",
    [
        {"query": "twin"},
        {"query": "twin", "limit": 1},
        {"query": "lengthy"},
        {"query": "shop/billing.py"},
        {"query": "settle_invoices_later"},
        {"query": "must:overdue"},
        {"query": "settle_invoice", "groupBy": "file"},
    ],
    ids=str,
)
def test_no_source_comes_with_a_tie_a_long_symbol_a_file_a_weak_match_or_a_list_of_places(client, arguments):
    results = client.search(**arguments)["results"]
    assert results and not any("source" in result for result in results)
